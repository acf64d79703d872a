#pragma once

#include <QString>
#include <span>

#include "views/common/comparison.h"
#include "views/kernels/kernel_report.h"

// The inspector's pages, as HTML in which all of the user's text is escaped. Links are
// "instruction:ID" and "step:INDEX".

namespace hloscope::views {

// What the step did, and how to read the graph. For when nothing is selected.
QString inspectStep(const Comparison& comparison);

// The first of `ids`: what it is, why, its history and its source. `run` may be null.
QString inspectInstruction(const Comparison& comparison, std::span<const StepPtr> steps,
                           const TimingsPtr& run, std::span<const InstrId> ids);

}  // namespace hloscope::views
