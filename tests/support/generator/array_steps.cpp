#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/eval/box.h"
#include "core/ir/op_attributes.h"
#include "tests/support/generator/steps.h"

namespace hloscope::test::generator {
namespace {

using enum ElementType;
using eval::pick;

constexpr int64_t kMaxElements = 1200;

Value rearrange(WideWriter& w, const Value& x) {
  const bool canGrow = x.shape.elementCount() * 3 <= kMaxElements;
  switch (x.dims().empty() ? 6 : w.below(canGrow ? 7 : 4)) {
    case 0: return w.reshape(x);
    case 1: return w.transpose(x);
    case 2: return w.slice(x);
    case 3: return w.reverse(x);
    case 4:
      return w.pad(x);
      // XLA:CPU crashes on joining arrays of 2-bit integers.
    case 5: return bitWidth(x.type()) == 2 ? w.pad(x) : w.concatenate(x, w.partnerOf(x));
    default: return x.shape.rank() < 4 ? w.broadcast(x) : w.reshape(x);
  }
}

Value emptyPart(WideWriter& w, const Value& x) {
  const int64_t dim = w.below(x.shape.rank());
  const Value nothing = w.cut(x, dim, {1, 1, 1});
  w.output(nothing);
  return w.add(x.type(), x.dims(),
               operation("concatenate", {nothing, x}, ", dimensions=" + braced({dim})), x);
}

Dims partOf(WideWriter& w, Dims dims) {
  for (int64_t& size : dims) size = w.oneIn(3) ? size : 1 + w.below(size);
  return dims;
}

Value dynamicSlice(WideWriter& w, const Value& x) {
  const Dims box = partOf(w, x.dims());
  const Value first = w.indices({});
  std::string starts = first.name;
  for (size_t dim = 1; dim < box.size(); ++dim)
    starts += ", " + (w.oneIn(2) ? w.parameter(first.type(), {}) : w.scalar(first.type(), 1)).name;
  if (w.oneIn(2))
    return w.add(
        x.type(), box,
        fmt::format("dynamic-slice({}, {}), dynamic_slice_sizes={}", x.name, starts, braced(box)),
        x);
  const Value update = w.parameter(x.type(), box);
  return w.add(x.type(), x.dims(),
               fmt::format("dynamic-update-slice({}, {}, {})", x.name, update.name, starts),
               either(x, update));
}

// The dimension numbers of a gather or a scatter, and its other two arrays.
struct Slices {
  Indexing numbers;
  Dims indices, stack;
  int64_t count = 1;

  std::string attributes(const std::array<std::string_view, 5>& keys) const {
    std::string text;
    const auto& [window, collapsed, start, operandBatching, indexBatching, vectorDim, sizes] =
        numbers;
    const std::array lists{window, collapsed, start, operandBatching, indexBatching};
    for (size_t i = 0; i < (operandBatching.empty() ? 3 : 5); ++i)
      text += fmt::format(", {}={}", keys[i], braced(lists[i]));
    return text + fmt::format(", index_vector_dim={}", vectorDim);
  }
};

void chooseIndices(WideWriter& w, const Dims& operand, Slices& slices) {
  Indexing& numbers = slices.numbers;
  Dims& dims = slices.indices;
  dims = pick(operand, numbers.operandBatching);
  numbers.indexBatching.resize(dims.size());  // there is at most one
  const auto insert = [&](int64_t size) {
    const int64_t at = w.below(std::ssize(dims) + 1);
    dims.insert(dims.begin() + at, size);
    for (int64_t& dim : numbers.indexBatching) dim += dim >= at ? 1 : 0;
    return at;
  };
  for (int64_t extra = w.below(operand.size() > 2 ? 2 : 3); extra > 0; --extra)
    insert(1 + w.below(4));
  slices.count = product(dims);
  const int64_t length = std::ssize(numbers.startDims);
  numbers.indexVectorDim = length == 1 && w.oneIn(3) ? std::ssize(dims) : insert(length);
}

Slices randomSlices(WideWriter& w, const Dims& operand) {
  Slices slices{{.sliceSizes = partOf(w, operand)}};
  Indexing& numbers = slices.numbers;
  const Dims order = w.shuffled(rowMajor(std::ssize(operand)));
  for (const int64_t dim : order) {
    const bool batches = dim == order.back() && order.size() > 1 && w.oneIn(3);
    if (!batches && (numbers.startDims.empty() || w.oneIn(2))) numbers.startDims.push_back(dim);
    if (!batches && w.oneIn(2)) continue;
    (batches ? numbers.operandBatching : numbers.collapsedDims).push_back(dim);
    numbers.sliceSizes[dim] = 1;
  }
  std::ranges::sort(numbers.collapsedDims);
  chooseIndices(w, operand, slices);

  slices.stack =
      pick(slices.indices, otherDims(std::ssize(slices.indices), {numbers.indexVectorDim}));
  int64_t next = 0;
  for (const int64_t dim : otherDims(
           std::ssize(operand), eval::joined(numbers.collapsedDims, numbers.operandBatching))) {
    next += w.below(std::ssize(slices.stack) - next + 1);
    slices.stack.insert(slices.stack.begin() + next, numbers.sliceSizes[dim]);
    numbers.windowDims.push_back(next++);
  }
  return slices;
}

Value gather(WideWriter& w, const Value& x) {
  const Slices slices = randomSlices(w, x.dims());
  if (product(slices.stack) > kMaxElements) return x;
  const std::string attributes =
      slices.attributes({"offset_dims", "collapsed_slice_dims", "start_index_map",
                         "operand_batching_dims", "start_indices_batching_dims"});
  const Value indices = w.indices(slices.indices);
  return w.add(x.type(), slices.stack,
               operation("gather", {x, indices},
                         attributes + ", slice_sizes=" + braced(slices.numbers.sliceSizes)),
               x);
}

// Indices may repeat, so only combiners whose order does not matter have one right answer.
Value scatter(WideWriter& w, const Value& x) {
  const Slices slices = randomSlices(w, x.dims());
  const std::string attributes = slices.attributes(
      {"update_window_dims", "inserted_window_dims", "scatter_dims_to_operand_dims",
       "input_batching_dims", "scatter_indices_batching_dims"});
  const Combiner combiner = w.combinerFor(x.type());
  const Value indices = w.indices(slices.indices), updates = w.parameter(x.type(), slices.stack);
  Value terms = either(x, updates);
  terms.shape = x.shape;
  return w.exactly(x.type(), x.dims(),
                   operation("scatter", {x, indices, updates},
                             attributes + ", to_apply=" + w.defineBinary(scalarOf(x), combiner.op)),
                   combiner.of(terms, slices.count + 1));
}

// `op` is reduce or reduce-window.
Value fold(WideWriter& w, std::string_view op, const Value& x, const Dims& dims, int64_t terms,
           const std::string& attributes) {
  const Combiner combiner = w.combinerFor(x.type());
  const Value start = w.scalar(x.type(), combiner.identity);
  return w.exactly(x.type(), dims,
                   operation(op, {x, start},
                             attributes + ", to_apply=" + w.defineBinary(scalarOf(x), combiner.op)),
                   combiner.of(x, terms));
}

Value reduce(WideWriter& w, const Value& x) {
  const Dims reduced = w.randomSubset(x.shape.rank());
  return fold(w, "reduce", x, pick(x.dims(), otherDims(x.shape.rank(), reduced)),
              product(pick(x.dims(), reduced)), ", dimensions=" + braced(reduced));
}

// The largest element, and of equal ones the first.
Value argMax(WideWriter& w, const Value& x) {
  const int64_t dim = w.below(x.shape.rank());
  const Value positions = w.add(S32, x.dims(), fmt::format("iota(), iota_dimension={}", dim));
  const Value lowest = w.scalar(x.type(), -HUGE_VAL), none = w.scalar(S32, 1000);
  const std::string type = toString(scalarOf(x));
  const std::string callee = w.define(
      {scalarOf(x), Shape::scalar(S32), scalarOf(x), Shape::scalar(S32)},
      {"above = pred[] compare(a, c), direction=GT", "same = pred[] compare(a, c), direction=EQ",
       "before = pred[] compare(b, d), direction=LT", "tie = pred[] and(same, before)",
       "keep = pred[] or(above, tie)", fmt::format("value = {} select(keep, a, c)", type),
       "index = s32[] select(keep, b, d)",
       fmt::format("r = ({}, s32[]) tuple(value, index)", type)});
  const Dims dims = pick(x.dims(), otherDims(x.shape.rank(), {dim}));
  const Value both = w.add(Shape::tuple({Shape::array(x.type(), dims), Shape::array(S32, dims)}),
                           operation("reduce", {x, positions, lowest, none},
                                     fmt::format(", dimensions={{{}}}, to_apply={}", dim, callee)));
  w.keep(w.element(both, 1, {.error = acrossJumps(x)}));
  return w.element(both, 0, asIs(x));
}

// Every place of it covers some element, unless it is dilated.
Window randomWindow(WideWriter& w, const Dims& input, bool mayDilate, Dims& places) {
  Window window;
  for (const int64_t size : input) {
    WindowDim dim;
    if (!w.oneIn(3)) {
      dim = {1 + w.below(std::min<int64_t>(size + 1, 3)), 1 + w.below(2)};
      dim.padLow = w.below(dim.size);
      dim.padHigh = dim.size > size ? 1 : w.below(dim.size);
    }
    if (mayDilate && w.oneIn(4)) dim.baseDilation = 2;
    if (mayDilate && size > 4 && w.oneIn(3)) dim.windowDilation = 2;
    window.push_back(dim);
    places.push_back(dim.positions(size));
  }
  return window;
}

int64_t volumeOf(const Window& window) {
  return std::accumulate(window.begin(), window.end(), int64_t{1},
                         [](int64_t volume, const WindowDim& dim) { return volume * dim.size; });
}

// A window on nothing but holes gives the initial value, which for a maximum is infinite.
Value reduceWindow(WideWriter& w, const Value& x) {
  Dims places;
  const bool dilates = w.oneIn(2);
  const Window window = randomWindow(w, x.dims(), dilates, places);
  Value result =
      fold(w, "reduce-window", x, places, volumeOf(window), ", window=" + toString(window));
  if (!dilates && product(places) <= kMaxElements) return result;
  w.output(result);
  return x;
}

// Which of equal elements is selected depends on the order in which a window's dimensions are
// walked, and that is left open. So only distinct elements get a window of several dimensions.
Value selectAndScatter(WideWriter& w, const Value& given) {
  Dims places;
  Window window = randomWindow(w, given.dims(), false, places);
  int64_t extents = 0;
  for (size_t dim = 0; dim < window.size(); ++dim) {
    if (window[dim].size > 1 && ++extents > 1 && !isPrecise(given.type())) window[dim] = {};
    places[dim] = window[dim].positions(given.dims()[dim]);
  }
  const Value x = extents > 1 && isPrecise(given.type()) ? w.fresh(given) : given;
  const Value source = w.parameter(x.type(), places), zero = w.scalar(x.type(), 0);
  const std::string select =
      w.define({scalarOf(x), scalarOf(x)},
               {fmt::format("r = pred[] compare(a, b), direction={}", w.choose({"GE", "LE"}))});
  Estimate sums = Combiner{"add"}.of(source, volumeOf(window));
  sums.error += acrossJumps(x);
  return w.exactly(x.type(), x.dims(),
                   operation("select-and-scatter", {x, source, zero},
                             fmt::format(", window={}, select={}, scatter={}", toString(window),
                                         select, w.defineBinary(scalarOf(x), "add"))),
                   sums);
}

// Sorting is continuous in the keys, but not in what travels with them.
Value sort(WideWriter& w, const Value& x) {
  const std::string comparison =
      fmt::format("r = pred[] compare(a, b), direction={}", w.choose({"LT", "GT"}));
  const std::string attributes =
      fmt::format(", dimensions={{{}}}, is_stable=true, to_apply=", w.below(x.shape.rank()));
  if (!x.isExact() || w.oneIn(3))
    return w.apply("sort", x, x.dims(),
                   attributes + w.define({scalarOf(x), scalarOf(x)}, {comparison}));
  const Value payload = w.parameter(w.choose({S32, F32, U8, BF16}), x.dims());
  const std::string callee =
      w.define({scalarOf(x), scalarOf(x), scalarOf(payload), scalarOf(payload)}, {comparison});
  const Value both = w.add(Shape::tuple({rowMajorOf(x), rowMajorOf(payload)}),
                           operation("sort", {x, payload}, attributes + callee));
  w.keep(w.element(both, 1, asIs(payload)));
  return w.element(both, 0, asIs(x));
}

// The total order shows the sign of a zero, which XLA's simplifications do not keep.
Value topK(WideWriter& w, const Value& x) {
  const Value source = isFloat(x.type()) ? w.fresh(x) : x;
  Dims dims = x.dims();
  dims.back() = 1 + w.below(dims.back());
  const Value both = w.add(
      Shape::tuple({Shape::array(x.type(), dims), Shape::array(S32, dims)}),
      operation("topk", {source}, fmt::format(", k={}, largest={}", dims.back(), !w.oneIn(3))));
  w.keep(w.element(both, 1, {}));
  return w.element(both, 0, asIs(source));
}

bool isOrdinaryReal(ElementType type) { return isNumber(type) && !isComplex(type); }

constexpr Step kSteps[] = {{rearrange, anyType, 0, 14},
                           {emptyPart, isOrdinary, 1},
                           {dynamicSlice, anyType, 1, 3},
                           {gather, anyType, 1, 3},
                           {scatter, isOrdinary, 1, 3},
                           {reduce, isOrdinary, 1, 5},
                           {argMax, isOrdinaryFloat, 1, 2},
                           {reduceWindow, isOrdinary, 1, 3},
                           {selectAndScatter, isOrdinaryReal, 1, 2},
                           {sort, isMachineType, 1, 2},
                           {topK, isOrdinaryReal, 1}};

}  // namespace

std::span<const Step> arraySteps() { return kSteps; }

}  // namespace hloscope::test::generator
