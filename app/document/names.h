#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "views/common/comparison.h"

// How a session file speaks of steps and instructions. Their numbers are this build's own.

namespace hloscope::document {

// "input", "priority-fusion", or "cse#2" for the second run of a pass that repeats. XLA's snapshots
// keep the numbers that XLA gave them.
std::string stepName(std::span<const StepPtr> steps, size_t index, Origin origin);

// Takes those and all else that --step does. Empty while more steps are needed to tell.
Result<std::optional<size_t>> findStepName(std::span<const StepPtr> steps, bool complete,
                                           std::string_view name);
// Computes no more steps than it must.
Result<size_t> findStepName(Timeline& timeline, std::string_view name);

// "exp.1"; where that would mean another, "body/exp.1" with its computation, and "before:exp.1"
// for one that only the side before has.
class InstructionNames {
 public:
  explicit InstructionNames(const views::Comparison& comparison) : comparison_(comparison) {}

  std::vector<std::string> of(std::span<const InstrId> ids) const;  // without unknown ones
  std::vector<InstrId> find(std::span<const std::string> names,
                            std::vector<std::string>& missing) const;

 private:
  using Index = std::unordered_map<std::string, InstrId>;

  InstrId find(std::string_view name) const;
  InstrId findOn(views::Side side, std::string_view name) const;

  const views::Comparison& comparison_;
  mutable std::array<Index, 2> indices_;  // by side, each made when first needed
};

// Changes with a module's instructions, shapes and edges, but not with how they are printed.
std::string fingerprintOf(const Module& module);

}  // namespace hloscope::document
