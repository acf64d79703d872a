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

// The shape that the HLO declares for it.
const Shape& leafOf(const Module& module, ValueRef value);

// For a tuple, a get-tuple-element or another instruction that passes on its operand: the
// operand's array that this one is.
ValueRef forwardedFrom(const Module& module, ValueRef value);

}  // namespace hloscope::gpu
