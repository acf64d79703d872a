#pragma once

#include "views/common/comparison.h"

// Made-up steps that lead from one position to another, so that a view of a step can show both.

namespace hloscope::views {

// Within one branch, in either direction.
StepPtr bridgeSteps(const Position& from, const Position& to);

struct Bridge {
  StepPtr step;     // its `before` is renumbered, so that partners have one id
  ModuleDiff diff;  // in which a new name is no change
};

// Branches of one input are matched by what each instruction was made from, others by their work
// and structure.
Bridge bridgeBranches(const Position& from, const Position& to);

}  // namespace hloscope::views
