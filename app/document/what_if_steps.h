#pragma once

#include <functional>
#include <memory>

#include "core/timeline/timeline.h"
#include "views/common/what_if.h"

namespace hloscope {

// Our passes, as a what-if steers them. `start` is called for the first step, and may give null.
// A module that they cannot take is a timeline of one step, and a wish that cannot be met is a
// note of the first.
std::unique_ptr<StepSource> makeWhatIfSteps(std::function<ModulePtr()> start, views::WhatIf whatIf);

}  // namespace hloscope
