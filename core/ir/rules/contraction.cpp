#include <algorithm>

#include "core/ir/rules/site.h"

namespace hloscope::rules {
namespace {

Dims sizesOf(const Shape& shape, const Dims& dims) {
  Dims sizes;
  for (const int64_t dim : dims) sizes.push_back(shape.dims[dim]);
  return sizes;
}

Dims joined(Dims first, const Dims& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Status checkPaired(const Site& site, std::string_view what, const Dims& left, const Dims& right) {
  if (sizesOf(site.operand(0), left) == sizesOf(site.operand(1), right)) return {};
  return fail("pairs the {} dimensions {} and {}, whose sizes differ: {} and {}", what, show(left),
              show(right), site.describeOperand(0), site.describeOperand(1));
}

// The element types are free: XLA converts the operands to the type of the result.
Status checkDot(const Site& site) {
  const Shape &left = site.operand(0), &right = site.operand(1);
  const DotSide &lhs = site.attrs.lhs, &rhs = site.attrs.rhs;
  HLO_CHECK(checkPaired(site, "batch", lhs.batch, rhs.batch));
  HLO_CHECK(checkPaired(site, "contracting", lhs.contracting, rhs.contracting));
  return site.resultIs(site.result.type,
                       joined(sizesOf(left, joined(lhs.batch, lhs.free(left.rank()))),
                              sizesOf(right, rhs.free(right.rank()))));
}

// Whether `labels` has the two `letters` and the digits of the spatial dimensions, each once.
bool labelsFit(std::string_view labels, std::string_view letters, const Shape& shape) {
  std::string wanted(letters);
  for (int64_t spatial = 0; spatial < shape.rank() - 2; ++spatial)
    wanted += static_cast<char>('0' + spatial);
  return std::ssize(wanted) == shape.rank() && std::ranges::is_permutation(labels, wanted);
}

// dim_labels=b01f_01io->b01f. The window is kept as text, so the sizes are taken on trust.
Status checkConvolution(const Site& site) {
  const std::string_view labels = site.attrs.find("dim_labels").value_or("");
  const size_t underscore = labels.find('_'), arrow = labels.find("->", underscore);
  if (arrow == labels.npos) return fail("needs an attribute such as dim_labels=b01f_01io->b01f");
  if (site.operand(0).rank() == site.result.rank() &&
      site.operand(1).rank() == site.result.rank() &&
      labelsFit(labels.substr(0, underscore), "bf", site.operand(0)) &&
      labelsFit(labels.substr(underscore + 1, arrow - underscore - 1), "io", site.operand(1)) &&
      labelsFit(labels.substr(arrow + 2), "bf", site.result))
    return {};
  return fail("has dim_labels={}, which do not fit the shapes {}, {} and {}", labels,
              show(site.operand(0)), show(site.operand(1)), show(site.result));
}

}  // namespace

Status checkContraction(const Site& site) {
  HLO_CHECK(site.allAreArrays());
  if (site.instruction.op == Op::Convolution) return checkConvolution(site);
  const DotSide &lhs = site.attrs.lhs, &rhs = site.attrs.rhs;
  HLO_CHECK(
      checkDimensions("left dimensions", joined(lhs.batch, lhs.contracting), site.operand(0)));
  HLO_CHECK(
      checkDimensions("right dimensions", joined(rhs.batch, rhs.contracting), site.operand(1)));
  return site.instruction.op == Op::Dot ? checkDot(site) : Status();
}

}  // namespace hloscope::rules
