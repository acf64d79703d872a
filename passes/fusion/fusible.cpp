#include "passes/fusion/fusible.h"

#include "core/analysis/kernel_shape.h"

namespace hloscope {

bool isLoopFusible(const Module& module, const Instruction& instruction) {
  if (instruction.op == Op::Fusion) return instruction.attrs.fusionKind == FusionKind::Loop;
  if (!instruction.shape.isArray()) return false;
  switch (instruction.op) {
    case Op::Bitcast:
      return bitWidth(instruction.shape.type) ==
             bitWidth(module.operand(instruction, 0).shape.type);
    case Op::Reduce: return !isParallelReduction(module, instruction);
    case Op::Broadcast:
    case Op::Concatenate:
    case Op::DynamicSlice:
    case Op::DynamicUpdateSlice:
    case Op::Gather:
    case Op::Iota:
    case Op::Pad:
    case Op::ReduceWindow:
    case Op::Reshape:
    case Op::Reverse:
    case Op::Slice:
    case Op::Transpose: return true;
    default: return !instruction.operands.empty() && isElementwise(module, instruction);
  }
}

bool dictatesLoop(const Module& module, const Instruction& instruction) {
  return isParallelReduction(module, instruction) || isTiledTranspose(module, instruction);
}

}  // namespace hloscope
