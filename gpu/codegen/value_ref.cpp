#include "gpu/codegen/value_ref.h"

namespace hloscope::gpu {

const Shape& leafOf(const Module& module, ValueRef value) {
  const Shape& shape = module[value.id].shape;
  return shape.isTuple() ? *leaves(shape)[value.leaf] : shape;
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

}  // namespace hloscope::gpu
