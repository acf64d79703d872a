#pragma once

#include "core/ir/element_type.h"

// How a computable floating-point type divides its bits.

namespace hloscope {

inline int mantissaBits(ElementType type) {
  switch (type) {
    case ElementType::BF16: return 7;
    case ElementType::F16: return 10;
    case ElementType::F32: return 23;
    default: return 52;
  }
}

inline int exponentBits(ElementType type) { return bitWidth(type) - 1 - mantissaBits(type); }

}  // namespace hloscope
