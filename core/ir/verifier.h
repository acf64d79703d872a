#pragma once

#include <vector>

#include "core/ir/module.h"
#include "core/support/result.h"

namespace hloscope {

// The faults of structure, attributes or shapes, each at its instruction's span; a long list is cut
// short. Layouts are not compared. Passes, analyses and back ends rely on a module without faults.
std::vector<Error> verify(const Module& module);

}  // namespace hloscope
