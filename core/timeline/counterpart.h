#pragma once

#include <span>
#include <vector>

#include "core/timeline/lookup.h"

namespace hloscope {

// The one instruction of another step that best stands for this one, or None: itself, else what it
// became or was made from. Where it lingers as dead code beside a live clone, the clone.
InstrId counterpart(std::span<const StepPtr> steps, Place from, size_t toStep);

// The same across a single step, for an instruction of the module before.
InstrId successorIn(const Step& step, InstrId id);

}  // namespace hloscope
