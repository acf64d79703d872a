#include <algorithm>
#include <cmath>

#include "core/eval/arrays.h"
#include "core/eval/scalar_math.h"
#include "core/ir/number_attribute.h"

namespace hloscope::eval {
namespace {

// An operand, whose one element stands at every index if it is a scalar.
class Input {
 public:
  explicit Input(const Literal& array) : array_(array), step_(array.shape().dims.empty() ? 0 : 1) {}

  double number(int64_t index) const { return array_.number(index * step_); }
  int64_t integer(int64_t index) const { return array_.integer(index * step_); }
  void copyTo(Literal& result, int64_t index) const {
    copyElements(result, index, array_, index * step_, 1);
  }

 private:
  const Literal& array_;
  int64_t step_;
};

template <typename Compute>
Literal floats(const Shape& shape, Compute compute) {
  Literal result(shape);
  for (int64_t i = 0, count = shape.elementCount(); i < count; ++i) result.setNumber(i, compute(i));
  return result;
}

template <typename Compute>
Literal integers(const Shape& shape, Compute compute) {
  Literal result(shape);
  for (int64_t i = 0, count = shape.elementCount(); i < count; ++i)
    result.setInteger(i, compute(i));
  return result;
}

Literal select(const Shape& shape, Operands operands) {
  const Input condition(*operands[0]), onTrue(*operands[1]), onFalse(*operands[2]);
  Literal result(shape);
  for (int64_t i = 0, count = shape.elementCount(); i < count; ++i)
    (condition.integer(i) != 0 ? onTrue : onFalse).copyTo(result, i);
  return result;
}

Literal clamp(const Shape& shape, Operands operands) {
  const Input low(*operands[0]), value(*operands[1]), high(*operands[2]);
  if (isFloat(shape.type))
    return floats(shape, [&](int64_t i) {
      const double raised = applyToFloats(Op::Maximum, low.number(i), value.number(i));
      return applyToFloats(Op::Minimum, raised, high.number(i));
    });
  return integers(shape, [&](int64_t i) {
    const int64_t raised =
        applyToIntegers(Op::Maximum, shape.type, low.integer(i), value.integer(i));
    return applyToIntegers(Op::Minimum, shape.type, raised, high.integer(i));
  });
}

// The pieces of a wide element are its bytes in order, so nothing moves.
Literal bitcastConvert(const Instruction& instruction, const Literal& array) {
  const Shape& from = array.shape();
  const bool sameWidth = byteWidth(from.type) == byteWidth(instruction.shape.type);
  return Literal::fromMemory(
      Shape::array(instruction.shape.type, sameWidth ? from.dims : instruction.shape.dims),
      array.bytes());
}

Literal onFloats(const Instruction& instruction, const Shape& shape, Input a, Input b) {
  const Attributes& attrs = instruction.attrs;
  switch (instruction.op) {
    case Op::IsFinite:
      return integers(shape, [&](int64_t i) { return std::isfinite(a.number(i)); });
    case Op::Compare:
      return integers(shape,
                      [&](int64_t i) { return compareFloats(attrs, a.number(i), b.number(i)); });
    case Op::ReducePrecision: {
      const int64_t exponent = numberAttribute(attrs, "exponent_bits").value_or(1);
      const int64_t mantissa = numberAttribute(attrs, "mantissa_bits").value_or(0);
      return floats(shape, [&](int64_t i) {
        return reducePrecision(a.number(i), shape.type, exponent, mantissa);
      });
    }
    default:
      return floats(shape, [&](int64_t i) {
        return applyToFloats(instruction.op, a.number(i), b.number(i));
      });
  }
}

}  // namespace

Literal convert(const Literal& array, ElementType type) {
  const ElementType from = array.shape().type;
  if (from == type) return array;
  const Shape shape = array.shape().withType(type);
  if (isFloat(from) && isFloat(type))
    return floats(shape, [&](int64_t i) { return array.number(i); });
  if (isFloat(from))
    return integers(shape, [&](int64_t i) { return floatToInteger(array.number(i), type); });
  if (isFloat(type))
    return floats(shape, [&](int64_t i) { return integerToFloat(array.integer(i), from, type); });
  return integers(shape, [&](int64_t i) { return array.integer(i); });
}

Literal elementwise(const Instruction& instruction, Operands operands) {
  const Literal& widest =
      **std::ranges::max_element(operands, {}, [](const Literal* x) { return x->shape().rank(); });
  const Shape shape = Shape::array(instruction.shape.type, widest.shape().dims);
  const Op op = instruction.op;
  if (op == Op::Convert) return convert(*operands[0], shape.type);
  if (op == Op::BitcastConvert) return bitcastConvert(instruction, *operands[0]);
  if (op == Op::Select) return select(shape, operands);
  if (op == Op::Clamp) return clamp(shape, operands);

  const ElementType type = operands[0]->shape().type;
  const Input a(*operands.front()), b(*operands.back());
  if (isFloat(type)) return onFloats(instruction, shape, a, b);
  if (op == Op::Compare)
    return integers(shape, [&](int64_t i) {
      return compareIntegers(instruction.attrs.direction, type, a.integer(i), b.integer(i));
    });
  return integers(shape,
                  [&](int64_t i) { return applyToIntegers(op, type, a.integer(i), b.integer(i)); });
}

}  // namespace hloscope::eval
