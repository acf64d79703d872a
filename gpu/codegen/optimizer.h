#pragma once

#include "core/support/result.h"

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace hloscope::gpu {

// Verifies the module, which LLVM's release builds would not, and runs the -O3 pipeline on it.
Status optimize(llvm::Module& module, llvm::TargetMachine& machine);

}  // namespace hloscope::gpu
