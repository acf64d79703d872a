#pragma once

#include <cstddef>
#include <optional>
#include <string>

// What the processor that we run on offers to generated code.

namespace hloscope::gpu {

int hostVectorBytes();

struct VectorFunction {
  std::string symbol;
  int lanes = 0;
};

// The variant of a math function in glibc's libmvec, if there is one for this processor. It can
// then be found among the process's symbols.
std::optional<VectorFunction> findVectorFunction(const std::string& name, int elementBytes,
                                                 size_t operands);

}  // namespace hloscope::gpu
