#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "gpu/plan/plan.h"

namespace hloscope::gpu {

// The arguments of a run that was given none: floats in [0.1, 1), so that roots, logarithms and
// quotients stay finite, and integers and predicates 0 or 1, so that they are valid indices.
// A seed gives the same values on every machine and target, and in every layout.
class RandomData {
 public:
  RandomData(const Array& array, uint64_t seed);

  // The next elements in memory. The size must be a multiple of the element's.
  void fill(std::span<std::byte> data);

 private:
  struct Dimension {
    int64_t size, logicalStride, index = 0;
  };

  uint64_t nextBits();
  float nextFloat();

  std::string type_;
  std::vector<Dimension> dimensions_;  // minor first
  uint64_t counter_;                   // the seed plus the next element's logical position
};

}  // namespace hloscope::gpu
