#pragma once

#include "core/timeline/module_diff.h"

namespace hloscope::views {

// Pairs the instructions of two verified modules with no common history. Matching by structure
// alone is thrown by fusions that read other operands, so kernels are paired by their work first.
// Only the tables of the diff are filled.
ModuleDiff pairByKernels(const Module& before, const Module& after);

}  // namespace hloscope::views
