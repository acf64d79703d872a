#include <algorithm>
#include <type_traits>
#include <vector>

#include "core/eval/arrays.h"
#include "core/eval/scalar_math.h"

// Matrix products and simple reductions. Both accumulate in double or in 64-bit integers and round
// once, so the reference is at least as exact as any order of summation that a kernel may pick.

namespace hloscope::eval {
namespace {

int64_t countAlong(const Shape& shape, const Dims& dims) {
  int64_t count = 1;
  for (const int64_t dim : dims) count *= shape.dims[dim];
  return count;
}

// The elements of `array`, with its dimensions in the order of the three groups.
template <typename T>
std::vector<T> arranged(const Literal& array, Dims order, const Dims& middle, const Dims& minor) {
  order.insert(order.end(), middle.begin(), middle.end());
  order.insert(order.end(), minor.begin(), minor.end());
  const Literal moved = transpose(array, order);
  std::vector<T> values(moved.shape().elementCount());
  for (int64_t i = 0; i < std::ssize(values); ++i)
    values[i] =
        std::is_integral_v<T> ? static_cast<T>(moved.integer(i)) : static_cast<T>(moved.number(i));
  return values;
}

template <typename T>
Literal multiply(const Instruction& instruction, const Literal& lhs, const Literal& rhs) {
  Literal result(instruction.shape);
  if (instruction.shape.elementCount() == 0) return result;
  const DotSide &left = instruction.attrs.lhs, &right = instruction.attrs.rhs;
  const Dims leftFree = left.free(lhs.shape().rank()), rightFree = right.free(rhs.shape().rank());
  const std::vector<T> a = arranged<T>(lhs, left.batch, leftFree, left.contracting);
  const std::vector<T> b = arranged<T>(rhs, right.batch, right.contracting, rightFree);
  const int64_t rows = countAlong(lhs.shape(), leftFree);
  const int64_t depth = countAlong(lhs.shape(), left.contracting);
  const int64_t columns = countAlong(rhs.shape(), rightFree);
  const int64_t allRows = countAlong(lhs.shape(), left.batch) * rows;

  std::vector<T> sums(columns);
  for (int64_t row = 0; row < allRows; ++row) {
    std::ranges::fill(sums, 0);
    for (int64_t k = 0; k < depth; ++k) {
      const T factor = a[row * depth + k];
      const T* line = &b[(row / rows * depth + k) * columns];
      for (int64_t j = 0; j < columns; ++j) sums[j] += factor * line[j];
    }
    for (int64_t j = 0; j < columns; ++j) {
      if constexpr (std::is_integral_v<T>)
        result.setInteger(row * columns + j, static_cast<int64_t>(sums[j]));
      else
        result.setNumber(row * columns + j, sums[j]);
    }
  }
  return result;
}

}  // namespace

Literal dot(const Instruction& instruction, const Literal& lhs, const Literal& rhs) {
  const ElementType type = instruction.shape.type;
  if (isFloat(type)) return multiply<double>(instruction, lhs, rhs);
  return multiply<uint64_t>(instruction, convert(lhs, type), convert(rhs, type));
}

std::optional<Op> simpleReducer(const Module& module, CompId reducer) {
  constexpr Op kCommutative[] = {Op::Add, Op::Multiply, Op::Maximum, Op::Minimum,
                                 Op::And, Op::Or,       Op::Xor};
  const Instruction& root = module.root(reducer);
  if (std::ranges::count(kCommutative, root.op) == 0 ||
      !std::ranges::is_permutation(root.operands, module[reducer].parameters))
    return std::nullopt;
  return root.op;
}

Literal reduceRows(Op op, const Literal& array, const Literal& init, const Shape& shape) {
  Literal result(shape);
  const int64_t rows = shape.elementCount();
  const int64_t length = rows == 0 ? 0 : array.shape().elementCount() / rows;
  for (int64_t row = 0; row < rows; ++row) {
    const int64_t begin = row * length, end = begin + length;
    if (isFloat(shape.type)) {
      double total = init.number(0);
      for (int64_t i = begin; i < end; ++i) total = applyToFloats(op, total, array.number(i));
      result.setNumber(row, total);
    } else {
      int64_t total = init.integer(0);
      for (int64_t i = begin; i < end; ++i)
        total = applyToIntegers(op, shape.type, total, array.integer(i));
      result.setInteger(row, total);
    }
  }
  return result;
}

}  // namespace hloscope::eval
