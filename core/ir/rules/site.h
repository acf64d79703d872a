#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/ir/module.h"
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
  std::string describeOperand(size_t number) const;  // "'x' is f32[2,3]"

  Status atLeastOperands(size_t count) const;
  Status operandsAreArrays() const;
  Status allAreArrays() const;  // the result too
  Status operandIs(size_t number, const Shape& wanted) const;
  Status resultIs(const Shape& wanted) const;
  Status resultIs(ElementType type, const Dims& dims) const;

  // Whether a callee takes `parameters` and, unless it is null, returns `returns`.
  Status calleeIs(size_t number, std::span<const Shape* const> parameters,
                  const Shape* returns) const;
};

std::string show(const Shape& shape);  // without layouts, which the rules ignore
std::string show(const Dims& dims);
std::vector<const Shape*> pointersTo(const std::vector<Shape>& shapes);

// Whether each entry is a dimension of `shape`, and none is there twice.
Status checkDimensions(std::string_view what, const Dims& dims, const Shape& shape);

// Applies the rule of the instruction's op. A fault names the instruction and has its position.
Status check(const Site& site);
tl::unexpected<Error> faultOf(const Instruction& instruction, const Error& fault);

Status checkElementwise(const Site& site);
Status checkMovement(const Site& site);  // broadcast, and the ops of kind Reindex
Status checkReduction(const Site& site);
Status checkContraction(const Site& site);
Status checkControl(const Site& site);  // tuples, fusions, calls, loops and branches
Status checkMiscellaneous(const Site& site);

}  // namespace hloscope::rules
