#pragma once

#include "core/ir/module.h"

// How single operations relate the layouts of their operands and results.

namespace hloscope::layout {

// Whether its result and its operands of the same rank must share one layout.
bool preservesLayout(const Module& module, const Instruction& instruction);

// How many of the first leaves of its result are only those of its first operand, for the
// instructions besides tuple and get-tuple-element that pass buffers on.
int64_t forwardedLeaves(const Module& module, const Instruction& instruction);

// Its shape, with the layouts of the operands' buffers wherever it only passes those on.
Shape forwardedShape(const Module& module, const Instruction& instruction);

// The layout of an operand and that of a transposed result which keep each element in its place.
Layout operandLayoutOfTranspose(const Instruction& transpose, Layout result);
Layout resultLayoutOfTranspose(const Instruction& transpose, Layout operand);

// Orders the operand's dimensions as the result does.
Layout broadcastOperandLayout(const Instruction& broadcast, const Layout& result);

}  // namespace hloscope::layout
