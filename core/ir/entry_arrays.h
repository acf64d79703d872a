#pragma once

#include <vector>

#include "core/ir/module.h"

namespace hloscope {

// The shapes of the entry's arguments and of its results, with tuples flattened depth first.
std::vector<Shape> argumentShapes(const Module& module);
std::vector<Shape> resultShapes(const Module& module);

}  // namespace hloscope
