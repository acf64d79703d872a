#include "core/ir/rules/site.h"

#include <algorithm>

#include "core/support/units.h"

namespace hloscope::rules {

std::string show(const Shape& shape) {
  constexpr size_t kLongest = 2000;  // the state of a loop can have thousands of arrays
  const std::string text = toString(shape, false);
  return text.size() > kLongest ? text.substr(0, kLongest) + "..." : text;
}

std::string show(const Dims& dims) { return fmt::format("{{{}}}", fmt::join(dims, ",")); }

std::vector<const Shape*> pointersTo(const std::vector<Shape>& shapes) {
  std::vector<const Shape*> pointers;
  pointers.reserve(shapes.size());
  for (const Shape& shape : shapes) pointers.push_back(&shape);
  return pointers;
}

Shape oneOrTuple(std::vector<Shape> shapes) {
  return shapes.size() == 1 ? std::move(shapes[0]) : Shape::tuple(std::move(shapes));
}

Dims sizesOf(const Shape& shape, const Dims& dims) {
  Dims sizes;
  sizes.reserve(dims.size());
  for (const int64_t dim : dims) sizes.push_back(shape.dims[dim]);
  return sizes;
}

Dims joined(Dims first, const Dims& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::vector<Shape> Site::operandShapes() const {
  std::vector<Shape> shapes;
  shapes.reserve(operandCount());
  for (size_t i = 0; i < operandCount(); ++i) shapes.push_back(operand(i));
  return shapes;
}

std::vector<const Shape*> Site::operandPointers() const {
  std::vector<const Shape*> shapes;
  shapes.reserve(operandCount());
  for (size_t i = 0; i < operandCount(); ++i) shapes.push_back(&operand(i));
  return shapes;
}

std::string Site::describeOperand(size_t number) const {
  return fmt::format("'{}' is {}", module.operand(instruction, number).name, show(operand(number)));
}

Status Site::atLeastOperands(size_t count) const {
  if (operandCount() >= count) return {};
  return fail("needs at least {}", countOf(count, "operand"));
}

Status Site::operandsAreArrays() const {
  for (size_t i = 0; i < operandCount(); ++i)
    if (!operand(i).isArray()) return fail("works on arrays, but {}", describeOperand(i));
  return {};
}

Status Site::allAreArrays() const {
  HLO_CHECK(operandsAreArrays());
  if (!result.isArray()) return fail("gives an array, but has the shape {}", show(result));
  return {};
}

Status Site::operandIs(size_t number, const Shape& wanted) const {
  if (compatible(operand(number), wanted)) return {};
  return fail("needs the shape {} for operand {}, but {}", show(wanted), number,
              describeOperand(number));
}

Status Site::operandIs(size_t number, ElementType type, const Dims& dims) const {
  if (operand(number).type == type && operand(number).dims == dims) return {};
  return operandIs(number, Shape::array(type, dims));
}

Status Site::resultIs(const Shape& wanted) const {
  if (inferred != nullptr) *inferred = wanted;
  if (inferred != nullptr || compatible(result, wanted)) return {};
  return fail("has the shape {}, but its operands give {}", show(result), show(wanted));
}

Status Site::resultIs(ElementType type, const Dims& dims) const {
  if (result.type == type && result.dims == dims) return {};
  return resultIs(Shape::array(type, dims));
}

Status Site::calleeIs(size_t number, std::span<const Shape* const> parameters,
                      const Shape* returns) const {
  const Computation& callee = module[instruction.callees[number]];
  if (callee.parameters.size() != parameters.size())
    return fail("passes {} values to '{}', which takes {}", parameters.size(), callee.name,
                callee.parameters.size());
  for (size_t i = 0; i < parameters.size(); ++i)
    if (const Shape& taken = module[callee.parameters[i]].shape; !compatible(taken, *parameters[i]))
      return fail("passes the shape {} as parameter {} of '{}', which takes {}",
                  show(*parameters[i]), i, callee.name, show(taken));
  if (const Shape& root = module[callee.root].shape;
      returns != nullptr && !compatible(root, *returns))
    return fail("needs the shape {} from '{}', which returns {}", show(*returns), callee.name,
                show(root));
  return {};
}

Status checkDimensions(std::string_view what, const Dims& dims, const Shape& shape) {
  for (auto entry = dims.begin(); entry != dims.end(); ++entry) {
    const int64_t dim = *entry;
    if (dim < 0 || dim >= shape.rank())
      return fail("has {} in its {}, but the shape {} has no such dimension", dim, what,
                  show(shape));
    if (std::find(dims.begin(), entry, dim) != entry)
      return fail("has {} twice in its {}", dim, what);
  }
  return {};
}

Result<int64_t> onlyDimension(const Site& site, const Shape& shape) {
  if (site.attrs.dimensions.size() != 1) return fail("needs exactly one entry in dimensions=");
  HLO_CHECK(checkDimensions("dimensions", site.attrs.dimensions, shape));
  return site.attrs.dimensions[0];
}

Status checkWindowFits(const Site& site, const Dims& sizes) {
  const auto fits = [](int64_t size, int64_t whole) { return size >= 0 && size <= whole; };
  if (std::ranges::equal(sizes, site.operand(0).dims, fits)) return {};
  return fail("has a window of the shape {} that does not fit: {}", show(sizes),
              site.describeOperand(0));
}

}  // namespace hloscope::rules
