#pragma once

#include <cstdint>

#include "core/support/result.h"
#include "gpu/runtime/cpu_kernel.h"

// Runs a GPU kernel on the CPU, one block at a time, to check its results.

namespace hloscope::gpu::simt {

// Fails if the threads of a block disagree about a barrier or a shuffle, which on a GPU would hang
// or give undefined values.
Status launch(const CpuKernel& kernel, void* const* arguments, int64_t blocks, int64_t threads);

// For the kernel to call. They behave as PTX's %tid.x, %ctaid.x, shfl.sync.bfly and bar.sync 0.
int32_t threadIndex();
int32_t blockIndex();
int32_t shuffleXor(uint32_t members, int32_t value, int32_t distance, int32_t clamp);
void barrier();

}  // namespace hloscope::gpu::simt
