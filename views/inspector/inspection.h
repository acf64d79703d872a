#pragma once

#include "views/inspector/page.h"
#include "views/kernels/kernel_report.h"

namespace hloscope::views {

// What the step did. For when nothing is selected.
Page inspectStep(const Comparison& comparison);

// What it is, why, its history and its source. `run` is of the module after, or null.
Page inspectInstruction(const Comparison& comparison, const TimingsPtr& run, InstrId id);

}  // namespace hloscope::views
