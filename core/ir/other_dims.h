#pragma once

#include <algorithm>

#include "core/ir/shape.h"

namespace hloscope {

// The dimensions below `rank` that are not listed, ascending.
inline Dims otherDims(int64_t rank, const Dims& listed) {
  Dims others;
  for (int64_t dim = 0; dim < rank; ++dim)
    if (std::ranges::find(listed, dim) == listed.end()) others.push_back(dim);
  return others;
}

}  // namespace hloscope
