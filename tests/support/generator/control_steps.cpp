#include <algorithm>

#include "core/eval/box.h"
#include "tests/support/generator/steps.h"

namespace hloscope::test::generator {
namespace {

using enum ElementType;
using enum Step::Group;

// Of `terms` elements, each from one of the two.
Estimate combined(const Combiner& combiner, const Value& x, const Value& y, int64_t terms) {
  Value any = either(x, y);
  any.shape = x.shape;
  return combiner.of(any, terms);
}

Value call(WideWriter& w, const Value& x) {
  const Value y = w.partnerOf(x);
  const Combiner combiner = w.combinerFor(x.type());
  const std::string callee = w.defineBinary(x.shape, combiner.op);
  return w.exactly(x.type(), x.dims(), operation("call", {x, y}, ", to_apply=" + callee),
                   combined(combiner, x, y, 2));
}

// XLA:CPU does not expect a fusion before its own passes, which must be kept from rewriting it.
Value fusion(WideWriter& w, const Value& x) {
  const Value y = w.partnerOf(x);
  const Combiner combiner = w.combinerFor(x.type());
  const std::string callee = w.defineBinary(x.shape, combiner.op);
  const auto barrier = [&](const Value& value) {
    return w.add(rowMajorOf(x), operation("opt-barrier", {value}));
  };
  const Value both = w.add(rowMajorOf(x), operation("fusion", {barrier(x), barrier(y)},
                                                    ", kind=kLoop, calls=" + callee));
  return w.exactly(x.type(), x.dims(), operation("opt-barrier", {both}),
                   combined(combiner, x, y, 2));
}

// Folds another array into this one, a few times or never.
Value loop(WideWriter& w, const Value& x) {
  const Value y = w.partnerOf(x);
  const Combiner combiner = w.combinerFor(x.type());
  const int64_t trips = w.below(4);
  const Shape state = Shape::tuple({Shape::scalar(S32), rowMajorOf(x), rowMajorOf(x)});
  const std::string counter = "i = s32[] get-tuple-element(a), index=0", array = shapeText(x);
  const std::string condition =
      w.define({state}, {counter, fmt::format("n = s32[] constant({})", trips),
                         "r = pred[] compare(i, n), direction=LT"});
  const std::string body =
      w.define({state}, {counter, fmt::format("x = {} get-tuple-element(a), index=1", array),
                         fmt::format("y = {} get-tuple-element(a), index=2", array),
                         "one = s32[] constant(1)", "next = s32[] add(i, one)",
                         fmt::format("z = {} {}(x, y)", array, combiner.op),
                         fmt::format("r = {} tuple(next, y, z)", toString(state, false))});
  const Value start = w.add(state, operation("tuple", {w.scalar(S32, 0), x, y}));
  const Value end = w.add(
      state, operation("while", {start}, fmt::format(", condition={}, body={}", condition, body)));
  return w.element(end, 2, combined(combiner, x, y, 5));
}

Value branch(WideWriter& w, const Value& x) {
  const Value y = w.partnerOf(x);
  const auto applying = [&](std::string_view op) {
    return w.define({x.shape}, {fmt::format("r = {} {}(a)", shapeText(x), op)});
  };
  const char* flip = x.type() == Pred ? "not" : "negate";
  const std::string first = applying(flip), second = applying("copy");
  if (w.oneIn(2))
    return w.add(
        rowMajorOf(x),
        operation("conditional", {w.parameter(Pred, {}), x, y},
                  fmt::format(", true_computation={}, false_computation={}", first, second)),
        either(x, y));
  const Value any = w.parameter(S32, {});
  const Value index = w.add(S32, {}, operation("remainder", {any, w.scalar(S32, 4)}));
  const std::string third = applying(flip);
  return w.add(rowMajorOf(x),
               operation("conditional", {index, x, x, y},
                         fmt::format(", branch_computations={{{}, {}, {}}}", first, second, third)),
               either(x, y));
}

Value throughTuple(WideWriter& w, const Value& x) {
  const Value y = w.partnerOf(x);
  Value pair = w.add(Shape::tuple({y.shape, x.shape}), operation("tuple", {y, x}));
  if (w.oneIn(2)) pair = w.add(pair.shape, operation("opt-barrier", {pair}));
  return w.add(x.shape, operation("get-tuple-element", {pair}, ", index=1"), x);
}

Value scan(WideWriter& w, const Value& x) {
  const int64_t dim = w.below(x.shape.rank());
  const Value carry = w.parameter(x.type(), eval::pick(x.dims(), otherDims(x.shape.rank(), {dim})));
  const Combiner combiner = w.combinerFor(x.type());
  const std::string callee = w.define(
      {carry.shape, carry.shape}, {fmt::format("s = {} {}(a, b)", shapeText(carry), combiner.op),
                                   fmt::format("r = ({0}, {0}) tuple(b, s)", shapeText(carry))});
  const Value both =
      w.add(Shape::tuple({rowMajorOf(x), rowMajorOf(carry)}),
            operation("scan", {x, carry},
                      fmt::format(", dimensions={{{}}}, num_carries=1, is_reverse={}, to_apply={}",
                                  dim, w.oneIn(2), callee)));
  const Estimate estimate = combined(combiner, x, carry, x.dims()[dim] + 1);
  w.keep(w.element(both, 1, estimate));
  return w.element(both, 0, estimate);
}

Value annotate(WideWriter& w, const Value& x) {
  switch (w.below(3)) {
    case 0:
      return w.apply("custom-call", x, x.dims(),
                     R"(, custom_call_target="Sharding", sharding={replicated})");
    case 1:
      return w.apply(
          "domain", x, x.dims(),
          R"(, domain={kind="sharding", entry={maximal device=0}, exit={maximal device=0}})");
    default:
      return w.add(x.shape, operation("add-dependency", {x, w.add({.type = Token}, "after-all()")}),
                   x);
  }
}

// Along another dimension they ask for a layout that XLA:CPU then passes to an fft, and fails.
Value collective(WideWriter& w, const Value& x) {
  const std::string groups = ", replica_groups={{0}}", along = ", dimensions={0}";
  const auto reducer = [&] { return ", to_apply=" + w.defineBinary(scalarOf(x), "add"); };
  const auto run = [&](const std::string& op, const std::string& attributes, const Shape& bundle) {
    if (w.oneIn(2)) return w.add(x.shape, operation(op, {x}, attributes), x);
    return w.add(
        x.shape,
        operation(op + "-done", {w.add(bundle, operation(op + "-start", {x}, attributes))}), x);
  };
  const Shape pair = Shape::tuple({x.shape, x.shape});
  switch (w.below(6)) {
    case 0: return run("all-reduce", groups + reducer(), x.shape);
    case 1: return run("all-gather", groups + along, pair);
    case 2:
      return run("reduce-scatter", groups + along + reducer(),
                 Shape::tuple({Shape::tuple({x.shape}), x.shape}));
    case 3:
      return run("collective-permute",
                 w.choose({", source_target_pairs={{0,0}}", ", source_target_pairs={}"}), pair);
    case 4: return w.add(x.shape, operation("all-to-all", {x}, groups + along), x);
    default: return w.add(U32, {}, w.choose({"partition-id()", "replica-id()"}));
  }
}

Value randomBits(WideWriter& w, const Value& x) {
  const std::string_view algorithm = w.choose({"three_fry", "philox", "default"});
  const Value small = w.parameter(U64, {algorithm == "three_fry" ? 2 : 2 + w.below(2)});
  const Value state = w.oneIn(2) ? small : w.apply("negate", small, small.dims());  // about to wrap
  const Shape bits = Shape::array(w.choose({U8, U16, U32, U32, U64}), x.dims());
  const Value both =
      w.add(Shape::tuple({state.shape, bits}),
            operation("rng-bit-generator", {state}, fmt::format(", algorithm=rng_{}", algorithm)));
  w.keep(w.element(both, 0, {}));
  return w.element(both, 1, {});
}

// XLA does not say which numbers rng draws, so it is given no choice. Each of XLA:CPU's
// instructions has a counter of its own, so only one is read.
Value randomWithState(WideWriter& w, const Value& x) {
  if (w.oneIn(3) && !w.hasWritten("rng-get-and-update-state"))
    return w.add(U64, {2}, "rng-get-and-update-state(), delta=3");
  if (w.oneIn(2))
    return w.add(
        S32, x.dims(),
        operation("rng", {w.scalar(S32, 5), w.scalar(S32, 6)}, ", distribution=rng_uniform"));
  return w.add(
      F32, x.dims(),
      operation("rng", {w.parameter(F32, {}), w.scalar(F32, 0)}, ", distribution=rng_normal"));
}

// Reduces over a dimension whose size is known only in the run.
Value dynamicSize(WideWriter& w, const Value& x) {
  const int64_t dim = w.below(x.shape.rank());
  const bool reshapes = dim == 0 && w.oneIn(2);
  const Value size = w.add(S32, {},
                           operation("clamp", {w.scalar(S32, 1), w.parameter(S32, {}),
                                               w.scalar(S32, static_cast<double>(x.dims()[dim]))}));
  Shape shape = rowMajorOf(x);
  shape.dynamicDims = uint64_t{1} << dim;
  const std::string along = fmt::format(", dimensions={{{}}}", dim);
  Value array = w.add(shape, operation("set-dimension-size", {x, size}, along));
  if (reshapes) {
    std::string sizes = size.name;
    for (const int64_t other : std::span(x.dims()).subspan(1))
      sizes += ", " + w.scalar(S32, static_cast<double>(other)).name;
    array = w.add(shape, fmt::format("dynamic-reshape({}, {})", array.name, sizes));
  }
  array = w.add(shape, operation("negate", {array}));
  w.keep(w.add(S32, {}, operation("get-dimension-size", {array}, along)));
  const Combiner combiner = w.combinerFor(x.type());
  const Value start = w.scalar(x.type(), combiner.identity);
  return w.exactly(x.type(), eval::pick(x.dims(), otherDims(x.shape.rank(), {dim})),
                   operation("reduce", {array, start},
                             along + ", to_apply=" + w.defineBinary(scalarOf(x), combiner.op)),
                   combiner.of(x, x.dims()[dim]));
}

constexpr Step kSteps[] = {{call, isOrdinary, 0, 2},
                           {fusion, isOrdinary, 0, 1, Rare},
                           {loop, isOrdinary, 0, 2},
                           {branch, anyType, 0, 2},
                           {throughTuple, anyType},
                           {scan, isOrdinary, 1, 1, Rare},
                           {annotate, anyType, 0, 1, Rare},
                           {collective, isNumber, 1, 3, Rare},
                           {randomBits, anyType, 0, 1, Rare},
                           {randomWithState, anyType, 0, 1, Rare},
                           {dynamicSize, isNumber, 1, 2, Rare}};

}  // namespace

std::span<const Step> controlSteps() { return kSteps; }

}  // namespace hloscope::test::generator
