#include <array>

#include "core/ir/rules/site.h"

namespace hloscope::rules {
namespace {

// XLA lets a reduction accumulate in another floating-point type than that of its operands.
bool accumulatesAs(ElementType operand, ElementType accumulator) {
  return operand == accumulator || (isFloat(operand) && isFloat(accumulator));
}

// The first `count` operands are combined by callee 0. Gives the scalars that it accumulates.
Result<std::vector<Shape>> checkReducer(const Site& site, size_t count) {
  const Shape& returned = site.module.root(site.instruction.callees[0]).shape;
  std::vector<Shape> scalars;
  for (size_t i = 0; i < count; ++i) {
    HLO_CHECK(site.operandIs(i, site.operand(i).type, site.operand(0).dims));
    const ElementType own = site.operand(i).type;
    const ElementType used = (i < returned.elements.size() ? returned.elements[i] : returned).type;
    scalars.push_back(Shape::scalar(accumulatesAs(own, used) ? used : own));
  }
  std::vector<const Shape*> parameters;
  parameters.reserve(2 * count);
  for (size_t i = 0; i < 2 * count; ++i) parameters.push_back(&scalars[i % count]);
  const Shape returns = oneOrTuple(scalars);
  HLO_CHECK(site.calleeIs(0, parameters, &returns));
  return scalars;
}

Status checkResults(const Site& site, std::vector<Shape> scalars, const Dims& dims) {
  for (Shape& shape : scalars) shape = Shape::array(shape.type, dims);
  return site.resultIs(oneOrTuple(std::move(scalars)));
}

// For reduce and reduce-window, which take some arrays and then an initial value for each.
Result<std::vector<Shape>> checkArraysAndInits(const Site& site) {
  if (site.operandCount() % 2 != 0) return fail("needs one initial value for each array");
  const size_t count = site.operandCount() / 2;
  std::vector<Shape> scalars = HLO_TRY(checkReducer(site, count));
  for (size_t i = 0; i < count; ++i)
    if (const Shape& init = site.operand(count + i);
        !init.isScalar() || !accumulatesAs(init.type, scalars[i].type))
      HLO_CHECK(site.operandIs(count + i, scalars[i]));
  return scalars;
}

Status checkReduce(const Site& site) {
  std::vector<Shape> scalars = HLO_TRY(checkArraysAndInits(site));
  const Shape& from = site.operand(0);
  HLO_CHECK(checkDimensions("dimensions", site.attrs.dimensions, from));
  return checkResults(site, std::move(scalars),
                      sizesOf(from, otherDims(from.rank(), site.attrs.dimensions)));
}

Status checkReduceWindow(const Site& site) {
  std::vector<Shape> scalars = HLO_TRY(checkArraysAndInits(site));
  return checkResults(site, std::move(scalars), HLO_TRY(windowedDims(site)));
}

Status checkScatter(const Site& site) {
  if (site.operandCount() % 2 != 1)
    return fail("needs some arrays, their indices, and one update for each array");
  const size_t count = site.operandCount() / 2;
  HLO_CHECK(checkScatterIndexing(site));
  HLO_CHECK(checkReducer(site, count));
  std::vector<Shape> arrays = site.operandShapes();
  arrays.resize(count);
  return site.resultIs(oneOrTuple(std::move(arrays)));
}

// (operand, one value to scatter for each window, initial value)
Status checkSelectAndScatter(const Site& site) {
  const Shape scalar = Shape::scalar(site.operand(0).type), pred = Shape::scalar(ElementType::Pred);
  HLO_CHECK(site.operandIs(1, scalar.type, HLO_TRY(windowedDims(site))));
  HLO_CHECK(site.operandIs(2, scalar));
  HLO_CHECK(site.calleeIs(0, std::array{&scalar, &scalar}, &pred));
  HLO_CHECK(site.calleeIs(1, std::array{&scalar, &scalar}, &scalar));
  return site.resultIs(site.operand(0));
}

}  // namespace

Status checkReduction(const Site& site) {
  HLO_CHECK(site.atLeastOperands(2));
  HLO_CHECK(site.operandsAreArrays());
  switch (site.instruction.op) {
    case Op::Reduce: return checkReduce(site);
    case Op::ReduceWindow: return checkReduceWindow(site);
    case Op::Scatter: return checkScatter(site);
    default: return checkSelectAndScatter(site);
  }
}

}  // namespace hloscope::rules
