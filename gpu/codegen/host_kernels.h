#pragma once

#include "gpu/codegen/kernel_builder.h"

// The kernel shapes of a CPU: vector loops, cut into tasks that any thread may take. Each fills in
// the function, and sets the code's blocks to the number of tasks.

namespace hloscope::gpu {

void emitHostLoop(KernelBuilder& kernel);
void emitHostReduction(KernelBuilder& kernel);

int64_t chooseHostSplits(const ReductionForm& form);

}  // namespace hloscope::gpu
