#include "tests/support/random_module.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "core/ir/instruction.h"

namespace hloscope::test {
namespace {

using enum ElementType;

constexpr int64_t kMaxElements = 6000;
constexpr double kMaxMagnitude = 16;

struct Value {
  std::string name;
  Shape shape;
  double bound = 2;   // on the magnitude of a float
  bool exact = true;  // the same bits however it is evaluated

  ElementType type() const { return shape.type; }
  const Dims& dims() const { return shape.dims; }
};

std::string braced(const Dims& dims) { return fmt::format("{{{}}}", fmt::join(dims, ",")); }

class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {}

  std::string run() {
    const Dims dims = randomDims();
    for (int64_t i = below(3); i >= 0; --i) pool_.push_back(parameter(F32, dims));
    for (int64_t i = 6 + below(20); i > 0; --i) {
      const Value source = pickRecent();
      read_.push_back(source.name);
      pool_.push_back(tame(step(source)));
    }
    std::vector<std::string> names, shapes;
    for (const Value& value : pool_) {
      if (std::ranges::count(read_, value.name) > 0 && !oneIn(6)) continue;
      names.push_back(value.name);
      shapes.push_back(toString(value.shape));
    }
    return fmt::format("HloModule random\n\n{}ENTRY main {{\n{}  ROOT out = ({}) tuple({})\n}}\n",
                       callees_, body_, fmt::join(shapes, ", "), fmt::join(names, ", "));
  }

 private:
  // The distributions of <random> differ between standard libraries; its engines do not.
  int64_t below(int64_t limit) { return static_cast<int64_t>(random_() % limit); }
  bool oneIn(int64_t count) { return below(count) == 0; }
  template <typename T>
  T choose(std::initializer_list<T> options) {
    return options.begin()[below(std::ssize(options))];
  }

  Dims shuffled(Dims dims) {
    for (int64_t i = std::ssize(dims); i > 1; --i) std::swap(dims[i - 1], dims[below(i)]);
    return dims;
  }

  Dims randomDims() {
    switch (below(4)) {
      case 0: return {choose({1, 3, 7, 17}), choose({32, 33, 64, 100, 257})};
      case 1: return {choose({32, 65, 130}), choose({8, 33, 40})};
      case 2: return {choose({2, 3}), choose({1, 5, 16}), choose({4, 19, 48})};
      default: return {choose({1, 6, 96, 1031})};
    }
  }

  Value pickRecent() {
    return pool_[pool_.size() - 1 - below(std::min<int64_t>(std::ssize(pool_), oneIn(2) ? 2 : 99))];
  }

  // `like` gives the bound and exactness of the result.
  Value add(ElementType type, const Dims& dims, const std::string& operation, Value like = {}) {
    like.name = fmt::format("v{}", names_++);
    like.shape = Shape::array(type, dims);
    if (oneIn(8)) like.shape.layout = shuffled(like.shape.layout);
    body_ += fmt::format("  {} = {} {}\n", like.name, toString(like.shape), operation);
    return like;
  }

  Value apply(std::string_view op, const Value& x, const Dims& dims, std::string_view rest = "") {
    return add(x.type(), dims, fmt::format("{}({}){}", op, x.name, rest), x);
  }

  Value combine(std::string_view op, const Value& x, const Value& y, double bound, bool exact) {
    return add(x.type(), x.dims(), fmt::format("{}({}, {})", op, x.name, y.name),
               {.bound = bound, .exact = exact && x.exact && y.exact});
  }

  Value parameter(ElementType type, const Dims& dims) {
    return add(type, dims, fmt::format("parameter({})", parameters_++));
  }

  Value scalar(ElementType type, double number) {
    const std::string text =
        type == Pred ? fmt::format("{}", number != 0) : fmt::format("{}", number);
    return add(type, {}, fmt::format("constant({})", text), {.bound = std::abs(number)});
  }

  Value splat(const Value& like, double number) {
    return apply("broadcast", scalar(like.type(), number), like.dims(), ", dimensions={}");
  }

  Value convert(const Value& x, ElementType type) {
    return add(type, x.dims(), fmt::format("convert({})", x.name), x);
  }

  Value tame(const Value& x) {
    if (!isFloat(x.type()) || x.bound <= kMaxMagnitude) return x;
    const double factor = std::exp2(-std::ceil(std::log2(x.bound / 2)));
    return combine("multiply", x, splat(x, factor), x.bound * factor, true);
  }

  // Another array of the same type and dimensions.
  Value partnerOf(const Value& x) {
    for (int tries = 0; tries < 4; ++tries)
      if (Value other = pickRecent(); compatible(other.shape, x.shape)) return other;
    if (oneIn(3))
      return splat(x, isFloat(x.type()) ? choose({0.0, 1.0, -0.5, 1.5}) : choose({0.0, 1.0}));
    if (x.dims().empty() || oneIn(3)) return parameter(x.type(), x.dims());
    const int64_t dim = below(x.shape.rank());
    if (x.type() == S32 && oneIn(2))
      return add(S32, x.dims(), fmt::format("iota(), iota_dimension={}", dim));
    return apply("broadcast", parameter(x.type(), {x.dims()[dim]}), x.dims(),
                 ", dimensions=" + braced({dim}));
  }

  Value step(const Value& x) {
    const bool canGrow = x.shape.elementCount() * 3 <= kMaxElements;
    switch (x.dims().empty() ? below(8) : below(22)) {
      case 0:
      case 1: return unary(x);
      case 2: return changeType(x);
      case 3: return select(x);
      case 4: return canGrow && x.shape.rank() < 4 ? broadcast(x) : unary(x);
      case 5: return call(x);
      case 8: return reshape(x);
      case 9: return transpose(x);
      case 10: return slice(x);
      case 11: return canGrow ? pad(x) : slice(x);
      case 12: return canGrow ? concatenate(x) : reverse(x);
      case 13: return reverse(x);
      case 14: return windows(x);
      case 15:
      case 16: return reduce(x, randomSubset(x.shape.rank()));
      case 17: return normalize(x);
      case 18: return x.type() == F32 ? dot(x) : changeType(x);
      default: return binary(x, partnerOf(x));
    }
  }

  Value unary(Value x) {
    if (x.type() == Pred) return apply("not", x, x.dims());
    if (x.type() != F32 || oneIn(3)) return apply(choose({"negate", "abs"}), x, x.dims());
    x = {x.name, x.shape, 1, false};
    Value squashed = apply(choose({"tanh", "logistic", "erf", "cosine"}), x, x.dims());
    if (oneIn(2)) return squashed;
    const Value positive = combine("add", squashed, splat(x, 2), 3, false);
    Value result = apply(choose({"exponential", "sqrt", "rsqrt", "log"}), positive, x.dims());
    result.bound = 21;
    return result;
  }

  Value binary(const Value& x, const Value& y) {
    if (x.type() == Pred) return combine(choose({"and", "or", "xor"}), x, y, 1, true);
    switch (below(5)) {
      case 0:
        return combine(choose({"maximum", "minimum"}), x, y, std::max(x.bound, y.bound), true);
      // An f32 product may be contracted with the sum that follows it.
      case 1: return combine("multiply", x, y, x.bound * y.bound, x.type() != F32);
      case 2:
        return combine("divide", x, splat(x, choose({2.0, 3.0, -4.0})), x.bound, x.type() != F32);
      default: return combine(choose({"add", "subtract"}), x, y, x.bound + y.bound, true);
    }
  }

  Value changeType(const Value& x) {
    if (x.type() == S32) return convert(combine("remainder", x, splat(x, 7), 7, true), F32);
    if (x.type() != F32) return convert(x, F32);
    return x.exact ? convert(x, choose({BF16, BF16, S32})) : unary(x);
  }

  Value select(const Value& x) {
    const Value y = partnerOf(x);
    const char* direction = choose({"LT", "GE", "NE"});
    const Value condition =
        x.exact && y.exact
            ? add(Pred, x.dims(),
                  fmt::format("compare({}, {}), direction={}", x.name, y.name, direction))
            : parameter(Pred, x.dims());
    if (oneIn(4)) pool_.push_back(condition);
    return add(x.type(), x.dims(),
               fmt::format("select({}, {}, {})", condition.name, y.name, x.name),
               {.bound = std::max(x.bound, y.bound), .exact = x.exact && y.exact});
  }

  Value broadcast(const Value& x) {
    const int64_t added = below(x.shape.rank() + 1);
    Dims dims = x.dims();
    dims.insert(dims.begin() + added, 1 + below(3));
    return apply("broadcast", x, dims,
                 ", dimensions=" + braced(DotSide{.batch = {added}}.free(std::ssize(dims))));
  }

  Value reshape(const Value& x) {
    Dims dims = x.dims();
    const int64_t at = below(x.shape.rank());
    if (at > 0 && oneIn(2)) {
      dims[at - 1] *= dims[at];
      dims.erase(dims.begin() + at);
    } else if (const int64_t factor = 1 + below(4); dims[at] % factor == 0 && dims.size() < 4) {
      dims[at] /= factor;
      dims.insert(dims.begin() + at + below(2), factor);
    } else {
      dims = shuffled(dims);
    }
    return apply("reshape", x, dims);
  }

  Value transpose(const Value& x) {
    const Dims permutation = shuffled(rowMajor(x.shape.rank()));
    Dims dims;
    for (const int64_t dim : permutation) dims.push_back(x.dims()[dim]);
    return apply("transpose", x, dims, ", dimensions=" + braced(permutation));
  }

  Value cut(const Value& x, int64_t dim, SliceDim window) {
    Dims dims = x.dims();
    dims[dim] = (window.limit - window.start + window.stride - 1) / window.stride;
    std::vector<std::string> bounds;
    for (const int64_t size : x.dims()) bounds.push_back(fmt::format("[0:{}]", size));
    bounds[dim] = fmt::format("[{}:{}:{}]", window.start, window.limit, window.stride);
    return apply("slice", x, dims, fmt::format(", slice={{{}}}", fmt::join(bounds, ", ")));
  }

  Value slice(const Value& x) {
    const int64_t dim = below(x.shape.rank()), size = x.dims()[dim];
    const int64_t start = below((size + 1) / 2);
    return cut(x, dim, {start, size - below((size - start + 1) / 2), choose({1, 1, 2, 3})});
  }

  // The same work on two overlapping windows: a stencil, and a group for slice sinking.
  Value windows(const Value& x) {
    const int64_t dim = below(x.shape.rank()), size = x.dims()[dim];
    if (size < 2) return unary(x);
    const char* op = x.type() == Pred ? "not" : "abs";
    const Value low = cut(x, dim, {0, size - 1, 1}), high = cut(x, dim, {1, size, 1});
    const Value first = apply(op, low, low.dims());
    return binary(first, apply(op, high, high.dims()));
  }

  Value pad(const Value& x) {
    Dims dims = x.dims();
    const int64_t dim = below(x.shape.rank());
    const PadDim padding{below(3) - (dims[dim] > 1 ? 1 : 0), below(3), oneIn(4) ? 1 : 0};
    dims[dim] += padding.low + padding.high + (dims[dim] - 1) * padding.interior;
    std::vector<std::string> parts(dims.size(), "0_0_0");
    parts[dim] = fmt::format("{}_{}_{}", padding.low, padding.high, padding.interior);
    const Value filler = scalar(x.type(), choose({0.0, 1.0}));
    return add(x.type(), dims,
               fmt::format("pad({}, {}), padding={}", x.name, filler.name, fmt::join(parts, "x")),
               {.bound = std::max(x.bound, 1.0), .exact = x.exact});
  }

  Value concatenate(const Value& x) {
    const Value y = partnerOf(x);
    const int64_t dim = below(x.shape.rank());
    Dims dims = x.dims();
    dims[dim] *= 2;
    return add(x.type(), dims,
               fmt::format("concatenate({}, {}), dimensions={{{}}}", x.name, y.name, dim),
               {.bound = std::max(x.bound, y.bound), .exact = x.exact && y.exact});
  }

  Value reverse(const Value& x) {
    return apply("reverse", x, x.dims(), ", dimensions=" + braced(randomSubset(x.shape.rank())));
  }

  Dims randomSubset(int64_t rank) {
    Dims dims = shuffled(rowMajor(rank));
    dims.resize(oneIn(3) ? 1 + below(rank) : 1);
    std::ranges::sort(dims);
    return dims;
  }

  std::string addCallee(const Shape& shape, std::string_view op) {
    const std::string name = fmt::format("f{}", names_++);
    callees_ += fmt::format(
        "{0} {{\n  {0}a = {1} parameter(0)\n  {0}b = {1} parameter(1)\n"
        "  ROOT {0}r = {1} {2}({0}a, {0}b)\n}}\n\n",
        name, toString(shape, false), op);
    return name;
  }

  Value call(const Value& x) {
    const Value y = partnerOf(x);
    const std::string callee = addCallee(x.shape, x.type() == Pred ? "xor" : "subtract");
    return add(x.type(), x.dims(), fmt::format("call({}, {}), to_apply={}", x.name, y.name, callee),
               {.bound = x.bound + y.bound, .exact = x.exact && y.exact});
  }

  Value reduce(const Value& x, const Dims& reduced) {
    Dims dims;
    for (const int64_t dim : DotSide{.batch = reduced}.free(x.shape.rank()))
      dims.push_back(x.dims()[dim]);
    // A sum in bf16 would depend on its order far beyond any tolerance.
    const bool sums = x.type() != Pred && x.type() != BF16 && !oneIn(3);
    const double lowest = x.type() == Pred ? 0 : x.type() == S32 ? -2147483648.0 : -HUGE_VAL;
    const Value start = scalar(x.type(), sums ? 0 : lowest);
    const std::string callee = addCallee(start.shape, sums               ? "add"
                                                      : x.type() == Pred ? "or"
                                                                         : "maximum");
    const int64_t terms = sums ? x.shape.elementCount() / product(dims) : 1;
    return add(x.type(), dims,
               fmt::format("reduce({}, {}), dimensions={}, to_apply={}", x.name, start.name,
                           braced(reduced), callee),
               {.bound = x.bound * static_cast<double>(terms),
                .exact = x.exact && !(sums && x.type() == F32)});
  }

  // Combines an array with a reduction of itself, as a softmax or a normalisation does.
  Value normalize(const Value& x) {
    const Dims reduced = randomSubset(x.shape.rank());
    const Value statistic = unary(tame(reduce(x, reduced)));
    if (oneIn(2)) pool_.push_back(tame(reduce(x, reduced)));
    return binary(x,
                  apply("broadcast", statistic, x.dims(),
                        ", dimensions=" + braced(DotSide{.batch = reduced}.free(x.shape.rank()))));
  }

  Value dot(const Value& x) {
    const Dims order = shuffled(rowMajor(x.shape.rank()));
    DotSide left{.contracting = {order[0]}};
    if (order.size() > 1 && oneIn(2)) left.batch = {order[1]};
    const int64_t depth = x.dims()[order[0]], columns = 1 + below(std::min<int64_t>(2 * depth, 9));
    Dims right, dims;
    for (const int64_t dim : left.batch) right = dims = {x.dims()[dim]};
    const bool depthLast = oneIn(2);
    right.insert(right.end(), {depthLast ? columns : depth, depthLast ? depth : columns});
    for (const int64_t dim : left.free(x.shape.rank())) dims.push_back(x.dims()[dim]);
    dims.push_back(columns);
    const Value weights = parameter(F32, right);
    return add(F32, dims,
               fmt::format("dot({}, {}), lhs_batch_dims={}, lhs_contracting_dims={}, "
                           "rhs_batch_dims={}, rhs_contracting_dims={{{}}}",
                           x.name, weights.name, braced(left.batch), braced(left.contracting),
                           braced(Dims(left.batch.size())), right.size() - (depthLast ? 1 : 2)),
               {.bound = 2 * x.bound * static_cast<double>(depth), .exact = false});
  }

  std::mt19937 random_;
  std::vector<Value> pool_;
  std::vector<std::string> read_;
  std::string callees_, body_;
  int names_ = 0, parameters_ = 0;
};

}  // namespace

std::string randomModule(uint32_t seed) { return Generator(seed).run(); }

}  // namespace hloscope::test
