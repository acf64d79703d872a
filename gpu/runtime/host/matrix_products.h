#pragma once

#include <cstddef>
#include <memory>

#include "core/support/result.h"
#include "gpu/plan/plan.h"

namespace hloscope::gpu {

// Matrix products on the CPU, through oneDNN.
class MatrixProducts {
 public:
  MatrixProducts();
  ~MatrixProducts();

  // What is prepared for a product is kept under its address, so it must stay where it is.
  Status multiply(const MatrixProduct& product, std::byte* memory);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hloscope::gpu
