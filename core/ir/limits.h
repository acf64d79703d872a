#pragma once

#include <cstdint>

namespace hloscope {

inline constexpr int64_t kMaxInstructions = 2'000'000;

// Of tuples, braces and calls. Code may recurse on these, though never on a graph's depth.
inline constexpr int kMaxNesting = 256;

}  // namespace hloscope
