#pragma once

#include "core/ir/module.h"
#include "core/support/result.h"

namespace hloscope {

// Whether the op's shape follows from its operands, attributes and callees.
bool canInferShape(Op op);

// For such an op, whose operands and callees exist. The instruction's own shape is not looked at.
Result<Shape> inferShape(const Module& module, Instruction instruction);

}  // namespace hloscope
