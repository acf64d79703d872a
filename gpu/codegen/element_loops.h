#pragma once

#include "core/ir/op_attributes.h"
#include "gpu/codegen/element_emitter.h"

// Elements that take a loop of their own. Each lane works through its own terms.

namespace hloscope::gpu {

llvm::Value* reduceInLoop(ElementEmitter& elements, ValueRef value, const Indices& index);
llvm::Value* reduceWindowInLoop(ElementEmitter& elements, ValueRef value, const Indices& index);
llvm::Value* selectAndScatterInLoop(ElementEmitter& elements, const Instruction& instruction,
                                    const Indices& index);

// For the products and convolutions that no library takes. They work on the instruction's first two
// operands, and give a sum of the result's computeType().
llvm::Value* dotInLoop(ElementEmitter& elements, const Instruction& dot, const DotSide& lhs,
                       const DotSide& rhs, const Indices& index);
llvm::Value* convolutionInLoop(ElementEmitter& elements, const Instruction& instruction,
                               const Convolution& convolution, const Indices& index);

// An element of kWindows and of kFilters.
llvm::Value* windowTerm(ElementEmitter& elements, const Instruction& instruction,
                        const Convolution& convolution, const Indices& index);
llvm::Value* filterTerm(ElementEmitter& elements, const Instruction& instruction,
                        const Convolution& convolution, const Indices& index);

}  // namespace hloscope::gpu
