#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/ir/module.h"
#include "core/support/result.h"

namespace hloscope {

struct EvalOptions {
  int64_t maxLoopIterations = -1;       // of any one while; negative for no limit
  bool elidedConstantsAreZero = false;  // otherwise meeting one is an error
};

struct EvalError : Error {
  bool loopLimitReached = false;
};

template <typename T>
using EvalResult = tl::expected<T, EvalError>;

// Runs the entry computation of a verified module, with one argument for each parameter. An op
// that is not implemented is refused by name, at its span.
EvalResult<Literal> evaluate(const Module& module, std::vector<Literal> arguments,
                             const EvalOptions& options = {});

// Evaluates one instruction whose operands are all constants or broadcasts of constants. The
// result has the instruction's shape and layout. Works under an Editor too.
EvalResult<Literal> evaluateConstant(const Module& module, const Instruction& instruction,
                                     const EvalOptions& options = {});

}  // namespace hloscope
