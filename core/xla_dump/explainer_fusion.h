#pragma once

#include <span>

#include "core/timeline/explainer.h"
#include "core/xla_dump/compilation.h"

namespace hloscope::xla {

// Whether XLA put two instructions in one kernel, with the records that concern them.
FusionAnswer explainFusion(std::span<const StepPtr> steps, const Compilation& compilation,
                           Place first, Place second);

}  // namespace hloscope::xla
