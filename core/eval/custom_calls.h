#pragma once

#include <optional>

#include "core/eval/arrays.h"

// The custom calls whose meaning we know. The verifier knows none, so their shapes are checked
// here.

namespace hloscope::eval {

enum class CallKind : uint8_t {
  Annotation,  // returns its operands
  Allocation,
  Gemm,
  Convolve,
  TopK,
  ApproximateTopK,
  Threefry,
  RadixSort,
  Cholesky,
  TriangularSolve,
  PadToStatic,
  SliceToDynamic,
};

std::optional<CallKind> callKindOf(const Instruction& call);  // by its target alone
// Whether its operands, result and settings are as that kind needs them.
bool fitsKind(CallKind kind, const Module& module, const Instruction& call);
bool sortsDescending(const Instruction& radixSort);

// The leaves of the result, of any kind but Annotation. Only ApproximateTopK has a comparator.
Arrays runCustomCall(CallKind kind, const Module& module, const Instruction& call,
                     Operands operands, ScalarFunction* comparator);

// library_calls.cpp: these two leave out the scratch space.
Arrays runGemm(const Module& module, const Instruction& call, Operands operands);
Arrays runConvolution(const Module& module, const Instruction& call, Operands operands);

}  // namespace hloscope::eval
