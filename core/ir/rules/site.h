#pragma once

#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/ir/module.h"
#include "core/ir/other_dims.h"
#include "core/support/result.h"

// The verifier's shape rules, by family of ops.

namespace hloscope::rules {

// An instruction under test, whose operands and callees exist. A fault is worded to follow the
// instruction's opcode and name.
class Site {
 public:
  Site(const Module& module, const Instruction& instruction)
      : module(module),
        instruction(instruction),
        attrs(instruction.attrs),
        result(instruction.shape) {}

  const Module& module;
  const Instruction& instruction;
  const Attributes& attrs;
  const Shape& result;
  Shape* inferred = nullptr;  // if set, resultIs() leaves the shape here and finds no fault

  size_t operandCount() const { return instruction.operands.size(); }
  const Shape& operand(size_t number) const { return module.operand(instruction, number).shape; }
  std::vector<Shape> operandShapes() const;
  std::vector<const Shape*> operandPointers() const;
  std::string describeOperand(size_t number) const;  // "'x' is f32[2,3]"

  Status atLeastOperands(size_t count) const;
  Status operandsAreArrays() const;
  Status allAreArrays() const;  // the result too
  Status operandIs(size_t number, const Shape& wanted) const;
  Status operandIs(size_t number, ElementType type, const Dims& dims) const;
  Status resultIs(const Shape& wanted) const;
  Status resultIs(ElementType type, const Dims& dims) const;

  // Whether a callee takes `parameters` and, unless it is null, returns `returns`.
  Status calleeIs(size_t number, std::span<const Shape* const> parameters,
                  const Shape* returns) const;
};

// Far above any real padding or dilation, and low enough that sums of these cannot overflow.
inline constexpr int64_t kLargestExtent = std::numeric_limits<int64_t>::max() / 4;

// Words the error of one of op_attributes.h's decoders as a fault.
template <typename T>
Result<T> decoded(Result<T> value) {
  if (!value) value.error().message.insert(0, "has a faulty attribute: ");
  return value;
}

std::string show(const Shape& shape);  // without layouts, which the rules ignore
std::string show(const Dims& dims);
std::vector<const Shape*> pointersTo(const std::vector<Shape>& shapes);
Shape oneOrTuple(std::vector<Shape> shapes);
Dims sizesOf(const Shape& shape, const Dims& dims);
Dims joined(Dims first, const Dims& second);

// Whether each entry is a dimension of `shape`, and none is there twice.
Status checkDimensions(std::string_view what, const Dims& dims, const Shape& shape);
// The one entry of dimensions=, which must be a dimension of `shape`.
Result<int64_t> onlyDimension(const Site& site, const Shape& shape);
Status checkWindowFits(const Site& site, const Dims& sizes);  // inside operand 0
Result<Dims> windowedDims(const Site& site);  // the places that window= takes in operand 0
Status checkGivesElement(const Site& site, size_t index);  // of the pair that operand 0 starts with
// `{output}: (input, {within})` for each result that is written over an input.
Status checkAliases(std::string_view text, const Shape& result,
                    std::span<const Shape* const> inputs);

// Applies the rule of the instruction's op. A fault names the instruction and has its position.
Status check(const Site& site);
tl::unexpected<Error> faultOf(const Instruction& instruction, const Error& fault);

Status checkElementwise(const Site& site);
Status checkMovement(const Site& site);  // broadcast, and the ops of kind Reindex
Status checkReduction(const Site& site);
Status checkContraction(const Site& site);
Status checkControl(const Site& site);  // tuples, fusions, calls, loops and branches
Status checkCollective(const Site& site);
Status checkTransfer(const Site& site);
Status checkMiscellaneous(const Site& site);

Status checkGather(const Site& site);
Status checkScatterIndexing(const Site& site);
Status checkConvolution(const Site& site);
Status checkCholesky(const Site& site);
Status checkTriangularSolve(const Site& site);
Status checkFft(const Site& site);
Status checkBatchNorm(const Site& site);
Status checkRng(const Site& site);
Status checkRngBitGenerator(const Site& site);
Status checkOrdering(const Site& site);  // after-all and add-dependency
Status checkAsync(const Site& site);     // copy-start and copy-done too

}  // namespace hloscope::rules
