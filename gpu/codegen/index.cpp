#include "gpu/codegen/index.h"

#include <algorithm>
#include <numeric>

namespace hloscope::gpu {
namespace {

int64_t floorDivide(int64_t a, int64_t divisor) { return a / divisor - (a % divisor < 0 ? 1 : 0); }

Index single(int atom) {
  Index index;
  index.terms.push_back({atom, 1});
  return index;
}

// index == divisor * quotient + remainder, with all that is plainly divisible in the quotient.
IndexAlgebra::Division split(const Index& index, int64_t divisor) {
  const int64_t whole = floorDivide(index.constant, divisor);
  IndexAlgebra::Division parts{whole, index.constant - whole * divisor};
  for (const Index::Term& term : index.terms) {
    if (term.factor % divisor == 0)
      parts.quotient.terms.push_back({term.atom, term.factor / divisor});
    else
      parts.remainder.terms.push_back(term);
  }
  return parts;
}

}  // namespace

int64_t Index::commonDivisor() const {
  int64_t divisor = std::abs(constant);
  for (const Term& term : terms) divisor = std::gcd(divisor, term.factor);
  return divisor;
}

Index operator+(const Index& a, const Index& b) {
  Index sum(a.constant + b.constant);
  std::vector<Index::Term> all;
  std::ranges::merge(a.terms, b.terms, std::back_inserter(all));
  for (const Index::Term& term : all) {
    if (sum.terms.empty() || sum.terms.back().atom != term.atom)
      sum.terms.push_back({term.atom, 0});
    sum.terms.back().factor += term.factor;
    if (sum.terms.back().factor == 0) sum.terms.pop_back();
  }
  return sum;
}

Index operator-(const Index& a, const Index& b) { return a + b * -1; }

Index operator*(Index index, int64_t factor) {
  if (factor == 0) return 0;
  index.constant *= factor;
  for (Index::Term& term : index.terms) term.factor *= factor;
  return index;
}

Index IndexAlgebra::variable(Range range, bool varies) {
  if (range.min == range.max) return range.min;
  atoms_.push_back({.range = range, .varies = varies});
  return single(static_cast<int>(atoms_.size()) - 1);
}

Index IndexAlgebra::lane(int64_t lanes) {
  if (lanes == 1) return 0;
  return intern({Atom::Kind::Lane, {0, lanes - 1}, true, 0, lanes});
}

Index IndexAlgebra::intern(const Atom& atom) {
  const auto [found, isNew] =
      known_.try_emplace({atom.kind, atom.dividend, atom.divisor}, static_cast<int>(atoms_.size()));
  if (isNew) atoms_.push_back(atom);
  return single(found->second);
}

Range IndexAlgebra::range(const Index& index) const {
  Range result{index.constant, index.constant};
  for (const auto& [id, factor] : index.terms) {
    const Range& own = atoms_[id].range;
    result.min += factor * (factor > 0 ? own.min : own.max);
    result.max += factor * (factor > 0 ? own.max : own.min);
  }
  return result;
}

bool IndexAlgebra::varies(const Index& index) const {
  return std::ranges::any_of(index.terms,
                             [&](const Index::Term& term) { return atoms_[term.atom].varies; });
}

IndexAlgebra::Division IndexAlgebra::divide(const Index& dividend, int64_t divisor) {
  const auto [whole, rest] = split(dividend, divisor);
  const Range bounds = range(rest);
  const Range quotients{floorDivide(bounds.min, divisor), floorDivide(bounds.max, divisor)};
  if (quotients.min == quotients.max)
    return {whole + quotients.min, rest - quotients.min * divisor};

  // In (4 * thread + lane) / 64 the lane never decides the quotient: it is thread / 16.
  for (const Index::Term& term : rest.terms) {
    const int64_t unit = std::gcd(term.factor, divisor);
    if (unit == 1) continue;
    const auto [coarse, fine] = split(rest, unit);
    if (!range(fine).within(unit)) continue;
    const Division inner = divide(coarse, divisor / unit);
    return {whole + inner.quotient, inner.remainder * unit + fine};
  }
  return {whole + intern({Atom::Kind::Quotient, quotients, varies(rest), rest, divisor}),
          intern({Atom::Kind::Remainder, {0, divisor - 1}, varies(rest), rest, divisor})};
}

// Replaces one d * (x / d) + x % d by x.
bool IndexAlgebra::recombineOnce(Index& index) const {
  for (const Index::Term term : index.terms) {
    const Atom& remainder = atoms_[term.atom];
    if (remainder.kind != Atom::Kind::Remainder) continue;
    const int quotient = known_.at({Atom::Kind::Quotient, remainder.dividend, remainder.divisor});
    if (std::ranges::count(index.terms, Index::Term{quotient, term.factor * remainder.divisor}) ==
        0)
      continue;
    const Index pair = single(quotient) * remainder.divisor + single(term.atom);
    index = index + (remainder.dividend - pair) * term.factor;
    return true;
  }
  return false;
}

Index IndexAlgebra::position(const Shape& shape, const Indices& index) const {
  const Dims strides = shape.strides();
  Index sum;
  for (size_t dim = 0; dim < index.size(); ++dim) sum = sum + index[dim] * strides[dim];
  while (recombineOnce(sum)) {
  }
  return sum;
}

Indices IndexAlgebra::indexAt(const Shape& shape, Index position) {
  Indices index(shape.rank());
  Layout wide = shape.layout;
  std::erase_if(wide, [&](int64_t dim) { return shape.dims[dim] <= 1; });
  if (wide.empty()) return index;
  for (size_t i = 0; i + 1 < wide.size(); ++i) {
    Division parts = divide(position, shape.dims[wide[i]]);
    index[wide[i]] = std::move(parts.remainder);
    position = std::move(parts.quotient);
  }
  index[wide.back()] = std::move(position);
  return index;
}

void place(Indices& index, const Dims& dims, std::span<const Index> parts) {
  for (size_t i = 0; i < dims.size(); ++i) index[dims[i]] = parts[i];
}

Shape subspace(const Shape& shape, const Dims& dims) {
  Dims sizes;
  for (const int64_t dim : dims) sizes.push_back(shape.dims[dim]);
  return Shape::array(shape.type, std::move(sizes));
}

}  // namespace hloscope::gpu
