#pragma once

#include "core/ir/module.h"

// What both fusion passes need to know about an instruction.

namespace hloscope {

// Operands and results together. Each is a kernel argument, and the space for those is limited.
inline constexpr int64_t kMaxKernelBuffers = 96;
// How often the code of one instruction may be generated in one kernel, each time for another
// index. Without a limit that grows exponentially with the depth of a stencil.
inline constexpr int64_t kMaxCodeCopies = 15;

// Whether a kernel can compute any one element of it on demand.
bool isLoopFusible(const Module& module, const Instruction& instruction);

// Whether it is a parallel reduction or a tiled transpose.
bool dictatesLoop(const Module& module, const Instruction& instruction);

}  // namespace hloscope
