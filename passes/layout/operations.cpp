#include "passes/layout/operations.h"

#include <algorithm>

#include "core/analysis/kernel_shape.h"

namespace hloscope::layout {

bool preservesLayout(const Module& module, const Instruction& instruction) {
  switch (instruction.op) {
    case Op::Copy:
    case Op::Fusion: return false;
    case Op::Concatenate:
    case Op::Slice:
    case Op::DynamicSlice:
    case Op::DynamicUpdateSlice:
    case Op::Pad:
    case Op::Reverse:
    case Op::ReduceWindow:
    case Op::SelectAndScatter:
    case Op::Scatter:
    case Op::Sort:
    case Op::Fft:
    case Op::Cholesky:
    case Op::TriangularSolve:
    case Op::AllGather:
    case Op::AllReduce:
    case Op::AllToAll:
    case Op::CollectiveBroadcast:
    case Op::CollectivePermute:
    case Op::ReduceScatter: return true;
    default: return isElementwise(module, instruction);
  }
}

int64_t forwardedLeaves(const Module& module, const Instruction& instruction) {
  const auto data = [](const Shape& shape) {
    return shape.isTuple() && !shape.elements.empty() ? &shape.elements[0] : nullptr;
  };
  const Shape* from =
      instruction.operands.empty() ? nullptr : &module.operand(instruction, 0).shape;
  const Shape* to = &instruction.shape;
  if (from == nullptr) return 0;
  switch (instruction.op) {
    case Op::RecvDone: from = data(*from); [[fallthrough]];
    case Op::Send: to = data(*to); break;
    case Op::OptBarrier:
    case Op::Domain:
    case Op::AddDependency: break;
    default: return 0;
  }
  return from != nullptr && to != nullptr && compatible(*from, *to) ? leafCount(*to) : 0;
}

Shape forwardedShape(const Module& module, const Instruction& instruction) {
  Shape shape = instruction.shape;
  std::vector<const Shape*> sources;
  if (instruction.op == Op::GetTupleElement) {
    sources = leaves(module.operand(instruction, 0).shape.elements[instruction.attrs.number]);
  } else if (instruction.op == Op::Tuple) {
    for (const InstrId operand : instruction.operands)
      std::ranges::copy(leaves(module[operand].shape), std::back_inserter(sources));
  } else if (const int64_t count = forwardedLeaves(module, instruction); count > 0) {
    sources = leaves(module.operand(instruction, 0).shape);
    sources.resize(count);
  }
  const std::vector<Shape*> arrays = mutableLeaves(shape);
  for (size_t leaf = 0; leaf < sources.size(); ++leaf) arrays[leaf]->layout = sources[leaf]->layout;
  return shape;
}

Layout operandLayoutOfTranspose(const Instruction& transpose, Layout result) {
  for (int64_t& dim : result) dim = transpose.attrs.dimensions[dim];
  return result;
}

Layout resultLayoutOfTranspose(const Instruction& transpose, Layout operand) {
  const Dims& permutation = transpose.attrs.dimensions;
  for (int64_t& dim : operand) dim = std::ranges::find(permutation, dim) - permutation.begin();
  return operand;
}

Layout broadcastOperandLayout(const Instruction& broadcast, const Layout& result) {
  const Dims& dimensions = broadcast.attrs.dimensions;
  Layout layout;
  for (const int64_t dim : result)
    if (const auto found = std::ranges::find(dimensions, dim); found != dimensions.end())
      layout.push_back(found - dimensions.begin());
  return layout;
}

}  // namespace hloscope::layout
