#include "gpu/codegen/value_ref.h"

namespace hloscope::gpu {

const Shape& leafOf(const Module& module, ValueRef value) {
  const Shape& shape = module[value.id].shape;
  if (value.leaf < kBeforeEpilogue)
    return module.operand(module[value.id], value.leaf == kFilters ? 1 : 0).shape;
  return shape.isTuple() ? *leaves(shape)[std::max<int64_t>(value.leaf, 0)] : shape;
}

ValueRef forwardedFrom(const Module& module, ValueRef value) {
  const Instruction& instruction = module[value.id];
  ValueRef source{instruction.operands[0], value.leaf};
  if (instruction.op == Op::GetTupleElement)
    source.leaf += firstLeafOf(module[source.id].shape, instruction.attrs.number);
  for (size_t next = 1; source.leaf >= leafCount(module[source.id].shape); ++next)
    source = {instruction.operands[next], source.leaf - leafCount(module[source.id].shape)};
  return source;
}

ValueRef behindTuples(const Module& module, ValueRef value) {
  while (facts(module[value.id].op).kind == OpKind::Tuple) value = forwardedFrom(module, value);
  return value;
}

std::vector<ValueRef> valuesOf(const Module& module, InstrId id) {
  std::vector<ValueRef> values(leafCount(module[id].shape), {id});
  for (int64_t leaf = 0; leaf < std::ssize(values); ++leaf) values[leaf].leaf = leaf;
  return values;
}

}  // namespace hloscope::gpu
