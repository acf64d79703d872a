#pragma once

#include <memory>
#include <string>

#include "gpu/codegen/kernel.h"
#include "gpu/runtime/cpu_kernel.h"

namespace hloscope::gpu {

// Kernels compiled for the processor that we run on. Their code lives as long as this does.
class CpuProgram {
 public:
  static Result<std::unique_ptr<CpuProgram>> create();
  ~CpuProgram();

  // A GPU kernel is rewired to the simulator's threads, shuffles and barriers.
  Result<CpuKernel> add(KernelCode code, Flavor flavor);

 private:
  struct Jit;
  explicit CpuProgram(std::unique_ptr<Jit> jit);

  std::unique_ptr<Jit> jit_;
};

}  // namespace hloscope::gpu
