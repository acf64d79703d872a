#pragma once

#include <algorithm>
#include <cstdint>

#include "core/ir/literal.h"
#include "core/ir/other_dims.h"

// Walks over boxes of elements, which is what most ops that move data come down to.

namespace hloscope::eval {

// Where the elements of a box lie in an array: at `offset` plus index times `strides`.
struct Placement {
  int64_t offset = 0;
  Dims strides;
};

Placement whole(const Dims& dims);  // a row-major array as its own box

// The entries of `values` at `positions`.
Dims pick(const Dims& values, const Dims& positions);
Dims joined(Dims first, const Dims& second, const Dims& third = {});

namespace detail {

// Only dimensions longer than 1 recurse, and an array has fewer than 64 of those.
template <typename Visit>
void walk(std::span<const int64_t> box, const int64_t* stridesA, int64_t a, const int64_t* stridesB,
          int64_t b, Visit& visit) {
  for (; box.size() > 1 && box[0] == 1; box = box.subspan(1)) ++stridesA, ++stridesB;
  const int64_t stepA = *stridesA, stepB = *stridesB;
  if (box.size() == 1)
    for (int64_t i = 0, count = box[0]; i < count; ++i) visit(a + i * stepA, b + i * stepB);
  else
    for (int64_t i = 0; i < box[0]; ++i)
      walk(box.subspan(1), stridesA + 1, a + i * stepA, stridesB + 1, b + i * stepB, visit);
}

}  // namespace detail

// Calls visit(place in a, place in b) for each element of the box, in row-major order.
template <typename Visit>
void forEachInBox(std::span<const int64_t> box, const Placement& a, const Placement& b,
                  Visit visit) {
  if (box.empty())
    visit(a.offset, b.offset);
  else if (std::ranges::count(box, 0) == 0)
    detail::walk(box, a.strides.data(), a.offset, b.strides.data(), b.offset, visit);
}

// Steps `index` to the next place in the box, in row-major order. False once it has wrapped around.
bool advance(Dims& index, const Dims& box);

// These copy between arrays of one type.
void copyBox(const Dims& box, Literal& to, const Placement& target, const Literal& from,
             const Placement& source);
Literal extract(const Literal& from, const Placement& source, const Dims& box);
void copyElement(Literal& to, int64_t toIndex, const Literal& from, int64_t fromIndex);

// An integer element used as an index. A u64 beyond the range of int64_t stays huge.
int64_t indexAt(const Literal& array, int64_t index);

}  // namespace hloscope::eval
