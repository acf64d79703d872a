#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace hloscope::gpu {

// The arguments of a run that was given none: floats in [0.1, 1), so that roots, logarithms and
// quotients stay finite, and integers and predicates 0 or 1, so that they are valid indices.
// A seed gives the same values on every machine and target.
class RandomData {
 public:
  RandomData(std::string_view type, uint64_t seed) : type_(type), state_(seed << 40) {}

  // The next elements. The size must be a multiple of the element's.
  void fill(std::span<std::byte> data);

 private:
  uint64_t nextBits();
  float nextFloat();

  std::string_view type_;
  uint64_t state_;
};

}  // namespace hloscope::gpu
