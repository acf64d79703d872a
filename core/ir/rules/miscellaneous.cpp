#include "core/ir/rules/site.h"

namespace hloscope::rules {
namespace {

Status checkConstant(const Site& site) {
  const auto& literal = site.attrs.literal;
  if (!literal && site.attrs.verbatim.empty()) return fail("has no value");
  if (!literal || compatible(literal->shape(), site.result)) return {};
  return fail("has the shape {}, but a value of {}", show(site.result), show(literal->shape()));
}

Status checkOneDimension(const Site& site, const Shape& shape) {
  if (site.attrs.dimensions.size() != 1) return fail("needs exactly one entry in dimensions=");
  return checkDimensions("dimensions", site.attrs.dimensions, shape);
}

Status checkSort(const Site& site) {
  HLO_CHECK(site.atLeastOperands(1));
  HLO_CHECK(site.operandsAreArrays());
  HLO_CHECK(checkOneDimension(site, site.operand(0)));
  std::vector<Shape> arrays, compared;
  for (size_t i = 0; i < site.operandCount(); ++i) {
    HLO_CHECK(site.operandIs(i, site.operand(0).withType(site.operand(i).type)));
    arrays.push_back(site.operand(i));
    compared.insert(compared.end(), 2, Shape::scalar(site.operand(i).type));
  }
  const Shape pred = Shape::scalar(ElementType::Pred);
  HLO_CHECK(site.calleeIs(0, pointersTo(compared), &pred));
  return site.resultIs(arrays.size() == 1 ? arrays[0] : Shape::tuple(arrays));
}

// Each operand has a result of its own rank, and any dimension named is one of theirs.
Status checkSynchronousCollective(const Site& site) {
  HLO_CHECK(site.atLeastOperands(1));
  const Op op = site.instruction.op;
  const std::vector<const Shape*> results = leaves(site.result);
  if (results.size() != site.operandCount())
    return fail("has the shape {}, but needs a result for each of its {} operands",
                show(site.result), site.operandCount());
  HLO_CHECK(site.operandsAreArrays());
  for (size_t i = 0; i < results.size(); ++i) {
    if (op == Op::AllGather || op == Op::ReduceScatter || !site.attrs.dimensions.empty())
      HLO_CHECK(checkOneDimension(site, site.operand(i)));
    if (!results[i]->isArray() || results[i]->rank() != site.operand(i).rank())
      return fail("has a result of the shape {}, but {}", show(*results[i]),
                  site.describeOperand(i));
  }
  return {};
}

Status checkMatrices(const Site& site) {
  HLO_CHECK(site.allAreArrays());
  for (size_t i = 0; i < site.operandCount(); ++i)
    if (site.operand(i).rank() < 2)
      return fail("works on matrices, but {}", site.describeOperand(i));
  return site.resultIs(site.operand(site.operandCount() - 1));
}

Status checkFft(const Site& site) {
  HLO_CHECK(site.allAreArrays());
  if (site.result.rank() == site.operand(0).rank()) return {};
  return fail("has the shape {} of another rank than its operand: {}", show(site.result),
              site.describeOperand(0));
}

// The shape is ((operands), result, ...).
Status checkAsyncStart(const Site& site) {
  const std::vector<Shape>& parts = site.result.elements;
  if (parts.size() < 2 || !parts[0].isTuple() || parts[0].elements.size() != site.operandCount())
    return fail("has the shape {}, but needs ((operands), result, ...)", show(site.result));
  for (size_t i = 0; i < site.operandCount(); ++i)
    HLO_CHECK(site.operandIs(i, parts[0].elements[i]));
  return site.calleeIs(0, pointersTo(parts[0].elements), &parts[1]);
}

Status checkAfterAll(const Site& site) {
  const Shape token{.type = ElementType::Token};
  for (size_t i = 0; i < site.operandCount(); ++i) HLO_CHECK(site.operandIs(i, token));
  return site.resultIs(token);
}

// These carry their data as the first element of a tuple.
Status checkCarriesData(const Shape& tuple) {
  if (!tuple.elements.empty()) return {};
  return fail("needs a tuple that starts with the data, not the shape {}", show(tuple));
}

}  // namespace

Status checkMiscellaneous(const Site& site) {
  switch (site.instruction.op) {
    case Op::Constant: return checkConstant(site);
    case Op::Iota: return checkDimensions("iota_dimension", {site.attrs.number}, site.result);
    case Op::Sort: return checkSort(site);
    case Op::AllGather:
    case Op::AllReduce:
    case Op::AllToAll:
    case Op::CollectiveBroadcast:
    case Op::ReduceScatter: return checkSynchronousCollective(site);
    case Op::Cholesky:
    case Op::TriangularSolve: return checkMatrices(site);
    case Op::Fft: return checkFft(site);
    case Op::AsyncStart: return checkAsyncStart(site);
    case Op::AfterAll: return checkAfterAll(site);
    case Op::AddDependency:
    case Op::AsyncUpdate:
    case Op::Domain:
    case Op::OptBarrier: return site.resultIs(site.operand(0));
    case Op::GetDimensionSize:
      HLO_CHECK(checkOneDimension(site, site.operand(0)));
      return site.resultIs(ElementType::S32, {});
    case Op::SetDimensionSize:
      HLO_CHECK(checkOneDimension(site, site.operand(0)));
      return site.resultIs(site.operand(0));
    case Op::Infeed:
    case Op::Recv:
    case Op::RecvDone:
    case Op::Send: return checkCarriesData(site.result);
    default: return {};
  }
}

}  // namespace hloscope::rules
