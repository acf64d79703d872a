#include "passes/layout/check.h"

#include <algorithm>

#include "passes/layout/operations.h"
#include "passes/rewriting.h"

namespace hloscope {
namespace {

bool neighboursAgree(const Module& module, const Instruction& instruction) {
  const std::vector<const Shape*> results = leaves(instruction.shape);
  for (const InstrId operand : instruction.operands) {
    const Shape& shape = module[operand].shape;
    const auto peer = std::ranges::find(results, shape.rank(), &Shape::rank);
    if (peer != results.end() && (*peer)->layout != shape.layout) return false;
  }
  return true;
}

bool matchesCallees(const Module& module, const Instruction& caller) {
  for (size_t i = 0; i < caller.callees.size(); ++i) {
    const Computation& callee = module[caller.callees[i]];
    size_t operand = caller.op == Op::Conditional ? i + 1 : 0;
    for (const InstrId parameter : callee.parameters)
      if (!sameLayouts(module[parameter].shape, module.operand(caller, operand++).shape))
        return false;
    const bool isCondition = caller.op == Op::While && i == 0;
    if (!isCondition && !sameLayouts(module[callee.root].shape, caller.shape)) return false;
  }
  return true;
}

std::string_view findProblem(const Module& module, const Instruction& instruction) {
  const Shape& shape = instruction.shape;
  if (layout::preservesLayout(module, instruction) && !neighboursAgree(module, instruction))
    return "has an operand in another layout than its result";
  if (facts(instruction.op).kind == OpKind::Control && !matchesCallees(module, instruction))
    return "does not match the layouts of its callee";
  if (instruction.op == Op::Broadcast &&
      layout::broadcastOperandLayout(instruction, shape.layout) !=
          module.operand(instruction, 0).shape.layout)
    return "orders its operand's dimensions differently from its result's";
  if (instruction.attrs.literal && !sameLayouts(instruction.attrs.literal->shape(), shape))
    return "has another layout than its data";
  if (!sameLayouts(shape, layout::forwardedShape(module, instruction)))
    return "shows another layout than the buffer that it passes on";
  return {};
}

}  // namespace

std::optional<LayoutFault> checkLayouts(const Module& module, CompId computation) {
  for (const InstrId id : postOrder(module, computation))
    if (const std::string_view problem = findProblem(module, module[id]); !problem.empty())
      return LayoutFault{id, problem};
  return std::nullopt;
}

}  // namespace hloscope
