#pragma once

#include <span>
#include <string_view>

#include "gpu/codegen/kernel_builder.h"

namespace hloscope::gpu {

// Calls the function of C's math library that has this name for doubles, on f32 or f64 operands
// with equal lanes. A GPU takes it from libdevice, and the host from glibc's vector library.
llvm::Value* callMath(KernelBuilder& kernel, std::string_view name,
                      std::span<llvm::Value* const> operands);

}  // namespace hloscope::gpu
