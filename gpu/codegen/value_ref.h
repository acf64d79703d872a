#pragma once

#include <compare>

#include "core/ir/module.h"

namespace hloscope::gpu {

// One array of an instruction's value.
struct ValueRef {
  InstrId id = InstrId::None;
  int64_t leaf = 0;
  auto operator<=>(const ValueRef&) const = default;
};

// Arrays that a library call has besides its results, and that HLO has no name for.
inline constexpr int64_t kBeforeEpilogue = -1;  // of a product or convolution
inline constexpr int64_t kScaledInput = -2;     // of an inverse FFT, divided by its length
// A convolution's operands as matrices: [group, position, term] and [group, filter, term]. Their
// type is that of the operand. Terms beyond the last are zero.
inline constexpr int64_t kWindows = -3, kFilters = -4;

// The shape that the HLO declares for it.
const Shape& leafOf(const Module& module, ValueRef value);

// For a tuple, a get-tuple-element or another instruction that passes on its operand: the
// operand's array that this one is.
ValueRef forwardedFrom(const Module& module, ValueRef value);

// The same, as far back as tuples and get-tuple-elements go.
ValueRef behindTuples(const Module& module, ValueRef value);

std::vector<ValueRef> valuesOf(const Module& module, InstrId id);  // one for each leaf

}  // namespace hloscope::gpu
