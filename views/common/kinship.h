#pragma once

#include "views/common/comparison.h"

namespace hloscope::views {

// Pairs the instructions of two branches by what they were made from in the last module that both
// passed through. Only the tables of the diff are filled. Empty if there is no such module.
std::optional<ModuleDiff> pairByAncestry(const Position& before, const Position& after);

}  // namespace hloscope::views
