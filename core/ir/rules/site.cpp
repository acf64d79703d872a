#include "core/ir/rules/site.h"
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
  std::vector<bool> seen(shape.rank());
  for (const int64_t dim : dims) {
    if (dim < 0 || dim >= shape.rank())
      return fail("has {} in its {}, but the shape {} has no such dimension", dim, what,
                  show(shape));
    if (seen[dim]) return fail("has {} twice in its {}", dim, what);
    seen[dim] = true;
  }
  return {};
}

}  // namespace hloscope::rules
