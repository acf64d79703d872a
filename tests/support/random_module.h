#pragma once

#include <cstdint>
#include <string>

namespace hloscope::test {

// The text of a well-typed module of f32, bf16, s32 and pred arrays with odd sizes and some unusual
// layouts. It has elementwise operations, data movement, reductions, products and calls.
//
// With randomArguments() its values stay small and finite. Whatever would magnify a rounding error
// (a comparison, or a conversion to a narrower type) is applied only to values that every correct
// evaluation agrees on, so results can be compared with the tolerances of f32.
std::string randomModule(uint32_t seed);

}  // namespace hloscope::test
