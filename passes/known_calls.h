#pragma once

#include "core/ir/module.h"

namespace hloscope {

// The module with ordinary ops in place of the custom calls that only restate one: annotations
// such as Sharding, XLA's top-k calls and its radix sorts. Each op keeps its call's name.
ModulePtr lowerKnownCalls(ModulePtr module);

}  // namespace hloscope
