#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/ir/shape.h"

namespace hloscope {

// A value: an array of a computable type, a token, or a tuple of literals. An array's elements
// are stored in logical row-major order, whatever the layout of its shape.
class Literal {
 public:
  Literal() = default;            // the empty tuple
  explicit Literal(Shape shape);  // all zeros
  static Literal tuple(std::vector<Literal> elements);
  static Literal scalar(ElementType type, double value);
  // From an array's bytes in the order of the shape's layout.
  static Literal fromMemory(Shape shape, std::span<const std::byte> memory);

  const Shape& shape() const { return shape_; }
  // Changes the layouts that the shape names. The values stay as they are.
  void setLayouts(const Shape& compatibleShape);
  const std::vector<Literal>& elements() const { return elements_; }

  std::span<const std::byte> bytes() const { return bytes_; }
  std::span<std::byte> bytes() { return bytes_; }
  // Writes an array's bytes in the order of the shape's layout.
  void toMemory(std::span<std::byte> memory) const;

  // Any element as a double. A 64-bit integer may lose its low bits.
  double number(int64_t index) const;
  // An integer or pred element. A u64 keeps its bits.
  int64_t integer(int64_t index) const;
  // Rounds to the nearest value of a floating-point type, ties to even. For any other type the
  // value must be a whole number in its range.
  void setNumber(int64_t index, double value);
  // Sets an integer element, wrapping at its width, or a pred.
  void setInteger(int64_t index, int64_t value);

  // Whether it is an array that has elements, all with the same bits.
  bool isUniform() const;

  bool operator==(const Literal&) const = default;  // bit for bit, layouts included

 private:
  Shape shape_;
  std::vector<std::byte> bytes_;
  std::vector<Literal> elements_;
};

std::vector<const Literal*> leaves(const Literal& literal);  // depth first

}  // namespace hloscope
