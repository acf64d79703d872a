#pragma once

#include "core/ir/shape.h"

namespace hloscope {

// Tiles reorder and pad an array, so its size and strides no longer say where its elements are.
inline bool isTiled(const Shape& shape) {
  return shape.layoutSuffix.find("T(") != std::string::npos;
}

}  // namespace hloscope
