#pragma once

#include "core/ir/module.h"
#include "core/support/result.h"

namespace hloscope {

// Refuses recursion, and calls that nest deeper than kMaxNesting. Every callee must exist.
Status checkCallNesting(const Module& module);

}  // namespace hloscope
