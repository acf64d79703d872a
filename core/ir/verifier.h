#pragma once

#include <vector>

#include "core/ir/module.h"
#include "core/support/result.h"

namespace hloscope {

// Every fault of structure, attributes or shapes, each at its instruction's span. Layouts are not
// compared. Passes, analyses and back ends rely on a module for which this is empty.
std::vector<Error> verify(const Module& module);

}  // namespace hloscope
