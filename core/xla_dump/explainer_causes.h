#pragma once

#include <vector>

#include "core/timeline/step.h"

// Causes that XLA logs nowhere, read off its snapshots.

namespace hloscope::xla {

// For each copy that the step put between two layouts, and each array that it took out of
// row-major order, the nearest instruction that is known to insist on a layout.
std::vector<Decision> inferLayoutCauses(const Step& step);

// What a copy copies and why, and how often a copy or anything in a loop runs.
std::vector<Decision> findingsAbout(const Step& step, InstrId id);

}  // namespace hloscope::xla
