#pragma once

#include <vector>

#include "core/ir/module.h"

// Which computations a pass works on. Both lists have callees before their callers.

namespace hloscope {

// All but the bodies of fusions and of asynchronous operations, which belong to their instruction.
std::vector<CompId> freeComputations(const Module& module);

// Those whose instructions are launches: the entry, and what its calls, loops and branches run.
// A reducer or a comparator is not one, since it becomes part of its caller's kernel.
std::vector<CompId> launchingComputations(const Module& module);

}  // namespace hloscope
