#include <algorithm>

#include "core/ir/op_attributes.h"
#include "core/ir/rules/site.h"

namespace hloscope::rules {
namespace {

Status checkPaired(const Site& site, std::string_view what, const Dims& left, const Dims& right) {
  if (sizesOf(site.operand(0), left) == sizesOf(site.operand(1), right)) return {};
  return fail("pairs the {} dimensions {} and {}, whose sizes differ: {} and {}", what, show(left),
              show(right), site.describeOperand(0), site.describeOperand(1));
}

// The result's dimensions. `groups` are dimensions of the right side that it does not have.
Result<Dims> productDims(const Site& site, const Dims& groups = {}) {
  const Shape &left = site.operand(0), &right = site.operand(1);
  const DotSide &lhs = site.attrs.lhs, &rhs = site.attrs.rhs;
  const Dims leftUsed = joined(lhs.batch, lhs.contracting);
  const Dims rightUsed = joined(joined(rhs.batch, rhs.contracting), groups);
  HLO_CHECK(checkDimensions("left dimensions", leftUsed, left));
  HLO_CHECK(checkDimensions("right dimensions", rightUsed, right));
  HLO_CHECK(checkPaired(site, "batch", lhs.batch, rhs.batch));
  HLO_CHECK(checkPaired(site, "contracting", lhs.contracting, rhs.contracting));
  return joined(sizesOf(left, joined(lhs.batch, otherDims(left.rank(), leftUsed))),
                sizesOf(right, otherDims(right.rank(), rightUsed)));
}

// One dimension of the left side is cut into groups, whose sizes are the third operand. Groups of
// rows each meet their own matrix on the right; groups of terms each give their own result.
Status checkRaggedDot(const Site& site) {
  const Shape &left = site.operand(0), &sizes = site.operand(2);
  const Dims ragged = HLO_TRY(decoded(listAttribute(site.attrs, "lhs_ragged_dims")));
  const Dims groups = HLO_TRY(decoded(listAttribute(site.attrs, "rhs_group_dims")));
  if (ragged.size() != 1) return fail("needs exactly one entry in lhs_ragged_dims=");
  HLO_CHECK(checkDimensions("lhs_ragged_dims", ragged, left));
  Dims dims = HLO_TRY(productDims(site, groups));
  if (!isInteger(sizes.type) || sizes.rank() == 0)
    return fail("needs a list of integers as its group sizes, but {}", site.describeOperand(2));
  const DotSide& lhs = site.attrs.lhs;
  const bool splitsTerms = std::ranges::count(lhs.contracting, ragged[0]) > 0;
  const bool splitsRows = !splitsTerms && std::ranges::count(lhs.batch, ragged[0]) == 0;
  const Dims count{sizes.dims.back()};
  if (sizesOf(site.operand(1), groups) != (splitsRows ? count : Dims()))
    return fail("needs {} in rhs_group_dims=",
                splitsRows ? fmt::format("one dimension of size {}", count[0]) : "nothing");
  Dims outer = joined(lhs.batch, splitsTerms ? lhs.contracting : lhs.free(left.rank()));
  outer.erase(std::ranges::find(outer, ragged[0]), outer.end());
  if (sizes.rank() > 1)
    HLO_CHECK(site.operandIs(2, sizes.type, joined(sizesOf(left, outer), count)));
  return site.resultIs(site.result.type, splitsTerms ? joined(count, dims) : dims);
}

// Each scale covers a block of its operand, or the whole of it if it is a scalar.
Status checkScales(const Site& site) {
  const auto divides = [](int64_t blocks, int64_t size) {
    return blocks == size || (blocks > 0 && size % blocks == 0);
  };
  for (size_t side = 0; side < 2; ++side)
    if (const Shape& scales = site.operand(side + 2);
        !scales.isScalar() && !std::ranges::equal(scales.dims, site.operand(side).dims, divides))
      return fail("needs scales for whole blocks, but {} and {}", site.describeOperand(side),
                  site.describeOperand(side + 2));
  return {};
}

}  // namespace

// The element types are free: XLA converts the operands to the type of the result.
Status checkContraction(const Site& site) {
  HLO_CHECK(site.allAreArrays());
  if (site.instruction.op == Op::Convolution) return checkConvolution(site);
  if (site.instruction.op == Op::RaggedDot) return checkRaggedDot(site);
  if (site.instruction.op == Op::ScaledDot) HLO_CHECK(checkScales(site));
  return site.resultIs(site.result.type, HLO_TRY(productDims(site)));
}

}  // namespace hloscope::rules
