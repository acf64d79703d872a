#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/ir/module.h"

// The interpreter's operations on whole arrays. They take verified instructions, and ignore the
// layouts of their operands.

namespace hloscope::eval {

using Operands = std::span<const Literal* const>;

// Any elementwise op but map. The result has the dimensions of the operands, and scalars among
// them are repeated, so an instruction on scalars can be applied to many elements at once.
Literal elementwise(const Instruction& instruction, Operands operands);
Literal convert(const Literal& array, ElementType type);

// An iota, a broadcast, or an op of kind Reindex that only moves elements by a fixed rule.
Literal moveElements(const Module& module, const Instruction& instruction, Operands operands);
Literal broadcast(const Literal& array, const Dims& dims, const Dims& mapped);
Literal transpose(const Literal& array, const Dims& permutation);
// Copies `count` elements between arrays of one type.
void copyElements(Literal& to, int64_t toIndex, const Literal& from, int64_t fromIndex,
                  int64_t count);

Literal dot(const Instruction& instruction, const Literal& lhs, const Literal& rhs);

// The op of a reducer that only combines its two parameters, in an order that does not matter.
std::optional<Op> simpleReducer(const Module& module, CompId reducer);
// Folds the rows of `array`, which has as many as the result has elements.
Literal reduceRows(Op op, const Literal& array, const Literal& init, const Shape& shape);

}  // namespace hloscope::eval
