#include "core/eval/box.h"

#include <cstring>
#include <limits>

#include "core/support/saturating.h"

namespace hloscope::eval {
namespace {

// A copy of a constant size is one instruction, and any other is a call.
template <typename Copy>
void withSize(int64_t bytes, Copy copy) {
  switch (bytes) {
    case 1: return copy(std::integral_constant<size_t, 1>());
    case 2: return copy(std::integral_constant<size_t, 2>());
    case 4: return copy(std::integral_constant<size_t, 4>());
    case 8: return copy(std::integral_constant<size_t, 8>());
    default: return copy(bytes);
  }
}

}  // namespace

Placement whole(const Dims& dims) {
  Placement placement{0, Dims(dims.size(), 1)};
  for (int64_t dim = std::ssize(dims) - 1; dim > 0; --dim)
    placement.strides[dim - 1] = saturatingMultiply(placement.strides[dim], dims[dim]);
  return placement;
}

Dims pick(const Dims& values, const Dims& positions) {
  Dims picked;
  picked.reserve(positions.size());
  for (const int64_t position : positions) picked.push_back(values[position]);
  return picked;
}

Dims joined(Dims first, const Dims& second, const Dims& third) {
  first.insert(first.end(), second.begin(), second.end());
  first.insert(first.end(), third.begin(), third.end());
  return first;
}

bool advance(Dims& index, const Dims& box) {
  for (int64_t dim = std::ssize(box) - 1; dim >= 0; --dim) {
    if (++index[dim] < box[dim]) return true;
    index[dim] = 0;
  }
  return false;
}

void copyBox(const Dims& box, Literal& to, const Placement& target, const Literal& from,
             const Placement& source) {
  if (std::ranges::count(box, 0) > 0) return;
  size_t rank = box.size();
  int64_t run = 1;  // the trailing dimensions that are contiguous on both sides go in one piece
  while (rank > 0 && target.strides[rank - 1] == run && source.strides[rank - 1] == run)
    run *= box[--rank];
  const int64_t width = byteWidth(from.shape().type);
  std::byte* out = to.bytes().data();
  const std::byte* in = from.bytes().data();
  withSize(run * width, [&](auto size) {
    forEachInBox(std::span(box).first(rank), target, source, [=](int64_t put, int64_t take) {
      std::memcpy(out + put * width, in + take * width, size);
    });
  });
}

Literal extract(const Literal& from, const Placement& source, const Dims& box) {
  Literal result(Shape::array(from.shape().type, box));
  copyBox(box, result, whole(box), from, source);
  return result;
}

void copyElement(Literal& to, int64_t toIndex, const Literal& from, int64_t fromIndex) {
  withSize(byteWidth(from.shape().type), [&](auto size) {
    std::memcpy(&to.bytes()[toIndex * size], &from.bytes()[fromIndex * size], size);
  });
}

int64_t indexAt(const Literal& array, int64_t index) {
  const int64_t value = array.integer(index);
  return value < 0 && !isSigned(array.shape().type) ? std::numeric_limits<int64_t>::max() : value;
}

}  // namespace hloscope::eval
