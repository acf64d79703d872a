#pragma once

#include "core/ir/editor.h"

namespace hloscope {

// The module with ordinary ops in place of those that no kernel has but that only restate some:
// annotations such as Sharding, XLA's top-k and radix sort calls, fma and the batch norms. The
// last op of each keeps the name.
ModulePtr lowerForRunning(const ModulePtr& module);

void expandBatchNorm(Editor& editor, const Instruction& norm);

}  // namespace hloscope
