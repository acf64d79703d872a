#pragma once

#include "core/ir/module.h"

// These refuse, by name and at its place, what there is no code generator for.

namespace hloscope::gpu {

Status checkRunnableType(const Instruction& instruction);

// An instruction of the entry computation, with all that it calls.
Status checkGenerable(const Module& module, const Instruction& instruction);

}  // namespace hloscope::gpu
