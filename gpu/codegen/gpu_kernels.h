#pragma once

#include "gpu/codegen/kernel_builder.h"

// The kernel shapes of a GPU. Each fills in the function, and the code's blocks and threads.

namespace hloscope::gpu {

void emitGpuLoop(KernelBuilder& kernel);
void emitGpuReduction(KernelBuilder& kernel);

int64_t chooseGpuSplits(const ReductionForm& form, const Device& device);

}  // namespace hloscope::gpu
