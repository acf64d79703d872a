#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "core/ir/other_dims.h"
#include "core/ir/shape.h"

// Symbolic indices. Working out reshapes here, before any code exists, is what lets a kernel know
// that its lanes read neighbours in memory, how they are aligned, and whether they can go astray.

namespace hloscope::gpu {

// constant + the sum of factor * atom.
struct Index {
  struct Term {
    int atom;
    int64_t factor;
    auto operator<=>(const Term&) const = default;
  };

  std::vector<Term> terms;  // by atom; no factor is 0
  int64_t constant = 0;

  Index(int64_t value = 0) : constant(value) {}  // implicit, so that formulas read as such
  auto operator<=>(const Index&) const = default;

  // The largest number that divides it whatever its atoms are; 0 if it is 0.
  int64_t commonDivisor() const;
};

Index operator+(const Index& a, const Index& b);
Index operator-(const Index& a, const Index& b);
Index operator*(Index index, int64_t factor);

using Indices = std::vector<Index>;  // one for each dimension

struct Range {
  int64_t min = 0, max = 0;
  bool within(int64_t size) const { return min >= 0 && max < size; }
};

struct Atom {
  enum class Kind { Variable, Lane, Quotient, Remainder };
  Kind kind = Kind::Variable;
  Range range;
  bool varies = false;  // from lane to lane
  Index dividend;
  int64_t divisor = 1;
};

class IndexAlgebra {
 public:
  Index variable(Range range, bool varies = false);  // a new unknown
  Index lane(int64_t lanes);                         // 0, 1, ... lanes - 1

  const Atom& atom(int id) const { return atoms_[id]; }
  Range range(const Index& index) const;
  bool varies(const Index& index) const;

  struct Division {
    Index quotient, remainder;
  };
  Division divide(const Index& dividend, int64_t divisor);  // rounding down

  // Between an element's index and its distance from the array's start, by the shape's layout.
  Index position(const Shape& shape, const Indices& index) const;
  Indices indexAt(const Shape& shape, Index position);

 private:
  Index intern(const Atom& atom);
  bool recombineOnce(Index& index) const;

  std::vector<Atom> atoms_;
  std::map<std::tuple<Atom::Kind, Index, int64_t>, int> known_;
};

// Writes `parts` into the listed dimensions of `index`.
void place(Indices& index, const Dims& dims, std::span<const Index> parts);

// A row-major array of just these dimensions, for counting through them.
Shape subspace(const Shape& shape, const Dims& dims);

}  // namespace hloscope::gpu
