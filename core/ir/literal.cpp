#include "core/ir/literal.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "core/ir/float_format.h"

namespace hloscope {
namespace {

static_assert(std::endian::native == std::endian::little);

// f16 and bf16 differ only in how they divide their 15 bits.
struct HalfFormat {
  int mantissaBits;

  explicit HalfFormat(ElementType type) : mantissaBits(hloscope::mantissaBits(type)) {}
  int bias() const { return (1 << (14 - mantissaBits)) - 1; }
  int infinity() const { return 0x7fff >> mantissaBits << mantissaBits; }

  double decode(uint16_t bits) const {
    const int magnitude = bits & 0x7fff;
    const int exponent = magnitude >> mantissaBits;
    const int mantissa = magnitude - (exponent << mantissaBits);
    double value = std::numeric_limits<double>::quiet_NaN();
    if (magnitude == infinity()) value = std::numeric_limits<double>::infinity();
    if (magnitude < infinity())
      value = std::ldexp(mantissa + (exponent > 0 ? 1 << mantissaBits : 0),
                         std::max(exponent, 1) - bias() - mantissaBits);
    return std::copysign(value, bits == magnitude ? 1.0 : -1.0);
  }

  // Straight from the double: going through f32 would round twice.
  uint16_t encode(double value) const {
    const int sign = std::signbit(value) ? 0x8000 : 0;
    if (std::isnan(value)) return sign | infinity() | 1 << (mantissaBits - 1);
    const int exponent = std::max(std::ilogb(value), 1 - bias());
    if (exponent > bias()) return sign | infinity();
    // The leading one, and any carry out of the mantissa, add into the exponent field.
    const auto steps = std::lrint(std::ldexp(std::abs(value), mantissaBits - exponent));
    return sign | (((exponent + bias() - 1) << mantissaBits) + steps);
  }
};

template <typename T>
T load(std::span<const std::byte> bytes, int64_t index) {
  T value{};
  std::memcpy(&value, &bytes[index * sizeof(T)], sizeof(T));
  return value;
}

template <typename T>
void store(std::span<std::byte> bytes, int64_t index, T value) {
  std::memcpy(&bytes[index * sizeof(T)], &value, sizeof(T));
}

// Calls copy(logical byte offset, byte offset in memory, bytes) over the whole array.
template <typename Copy>
void forEachRun(const Shape& shape, Copy copy) {
  const int64_t count = shape.elementCount();
  const int64_t width = byteWidth(shape.type);
  if (count == 0) return;
  if (shape.isRowMajor()) return copy(0, 0, count * width);
  const Dims strides = shape.strides();
  Dims index(shape.rank());
  for (int64_t logical = 0, position = 0; logical < count; ++logical) {
    copy(logical * width, position * width, width);
    for (int64_t dim = shape.rank() - 1; dim >= 0; --dim) {
      position += strides[dim];
      if (++index[dim] < shape.dims[dim]) break;
      position -= std::exchange(index[dim], 0) * strides[dim];
    }
  }
}

void collectLeaves(const Literal& literal, std::vector<const Literal*>& out) {
  if (!literal.shape().isTuple()) out.push_back(&literal);
  for (const Literal& element : literal.elements()) collectLeaves(element, out);
}

}  // namespace

Literal::Literal(Shape shape) : shape_(std::move(shape)) {
  assert(!shape_.isArray() || isComputable(shape_.type));
  if (shape_.isArray()) bytes_.resize(shape_.byteSize());
  for (const Shape& element : shape_.elements) elements_.emplace_back(element);
}

Literal Literal::tuple(std::vector<Literal> elements) {
  Literal result;
  for (const Literal& element : elements) result.shape_.elements.push_back(element.shape());
  result.elements_ = std::move(elements);
  return result;
}

Literal Literal::scalar(ElementType type, double value) {
  Literal result(Shape::scalar(type));
  result.setNumber(0, value);
  return result;
}

Literal Literal::fromMemory(Shape shape, std::span<const std::byte> memory) {
  Literal result(std::move(shape));
  assert(memory.size() == result.bytes_.size());
  forEachRun(result.shape_, [&](int64_t logical, int64_t position, int64_t size) {
    std::memcpy(&result.bytes_[logical], &memory[position], size);
  });
  return result;
}

void Literal::setLayouts(const Shape& compatibleShape) {
  assert(compatible(shape_, compatibleShape));
  shape_ = compatibleShape;
  for (size_t i = 0; i < elements_.size(); ++i) elements_[i].setLayouts(shape_.elements[i]);
}

void Literal::toMemory(std::span<std::byte> memory) const {
  assert(memory.size() == bytes_.size());
  forEachRun(shape_, [&](int64_t logical, int64_t position, int64_t size) {
    std::memcpy(&memory[position], &bytes_[logical], size);
  });
}

double Literal::number(int64_t index) const {
  switch (shape_.type) {
    case ElementType::F16:
    case ElementType::BF16: return HalfFormat(shape_.type).decode(load<uint16_t>(bytes_, index));
    case ElementType::F32: return load<float>(bytes_, index);
    case ElementType::F64: return load<double>(bytes_, index);
    case ElementType::U64: return static_cast<double>(load<uint64_t>(bytes_, index));
    default: return static_cast<double>(integer(index));
  }
}

int64_t Literal::integer(int64_t index) const {
  assert(!isFloat(shape_.type));
  const int width = byteWidth(shape_.type);
  uint64_t bits = 0;
  std::memcpy(&bits, &bytes_[index * width], width);
  const int unused = isSigned(shape_.type) ? 64 - 8 * width : 0;
  return static_cast<int64_t>(bits << unused) >> unused;
}

void Literal::setNumber(int64_t index, double value) {
  switch (shape_.type) {
    case ElementType::F16:
    case ElementType::BF16: return store(bytes_, index, HalfFormat(shape_.type).encode(value));
    case ElementType::F32: return store(bytes_, index, static_cast<float>(value));
    case ElementType::F64: return store(bytes_, index, value);
    case ElementType::U64: return store(bytes_, index, static_cast<uint64_t>(value));
    default: return setInteger(index, static_cast<int64_t>(value));
  }
}

void Literal::setInteger(int64_t index, int64_t value) {
  assert(!isFloat(shape_.type));
  if (shape_.type == ElementType::Pred) value = value != 0 ? 1 : 0;
  const int width = byteWidth(shape_.type);
  std::memcpy(&bytes_[index * width], &value, width);
}

bool Literal::isUniform() const {
  return !bytes_.empty() &&
         std::equal(bytes_.begin() + byteWidth(shape_.type), bytes_.end(), bytes_.begin());
}

std::vector<const Literal*> leaves(const Literal& literal) {
  std::vector<const Literal*> out;
  collectLeaves(literal, out);
  return out;
}

}  // namespace hloscope
