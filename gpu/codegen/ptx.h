#pragma once

#include <string>

#include "gpu/codegen/kernel.h"

namespace hloscope::gpu {

// The newest architecture that LLVM knows and that a GPU of this capability runs.
Result<int> ptxArchitectureFor(int computeCapability);

// These optimise a GPU kernel in place. PTX needs the toolkit's libdevice if the kernel calls a
// math function; the LLVM text leaves those as calls.
Result<std::string> toPtx(KernelCode& code, int architecture);
Result<std::string> toLlvmText(KernelCode& code, int architecture);

}  // namespace hloscope::gpu
