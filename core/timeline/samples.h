#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/timeline/timings.h"

namespace hloscope {

// Of one sample or more. Inline, since hloscope-runner links nothing of core.
inline Measured spreadOf(std::vector<double> samplesUs) {
  std::ranges::sort(samplesUs);
  const size_t count = samplesUs.size();
  // The true median lies within 0.98 sqrt(n) places of the middle, 19 times out of 20.
  const double outside = static_cast<double>(count) / 2 - 0.98 * std::sqrt(count);
  const auto low = static_cast<size_t>(std::max(outside - 0.5, 0.0));
  return {.medianUs = (samplesUs[(count - 1) / 2] + samplesUs[count / 2]) / 2,
          .minUs = samplesUs.front(),
          .p90Us = samplesUs[(9 * count + 9) / 10 - 1],
          .noiseUs = (samplesUs[count - 1 - low] - samplesUs[low]) / 2};
}

}  // namespace hloscope
