#pragma once

#include <cstdint>
#include <vector>

#include "core/timeline/module_diff.h"

namespace hloscope {

// A kernel of the module before, as a part of one after.
struct KernelSource {
  InstrId kernel;
  int64_t bytes = 0;  // its traffic as a kernel of its own
  // Its work was copied. The original is still a kernel, or is counted in another change.
  bool duplicated = false;
};

// One kernel after, and those before whose work it does. Traffic is the cost model's, and every
// kernel before counts in one change at most, so the savings add up.
struct KernelChange {
  std::vector<KernelSource> sources;  // in listed order; none for a new kernel
  InstrId kernel = InstrId::None;     // None if the source is gone, or is no longer a kernel
  std::vector<InstrId> joined;        // the instructions that are new to this fusion's body
  int64_t bytesBefore = 0, bytesAfter = 0;

  int64_t bytesSaved() const { return bytesBefore - bytesAfter; }
};

// Leaves out kernels that do the same work with the same traffic. Merges come first, the largest
// saving first.
std::vector<KernelChange> diffFusions(const Module& before, const Module& after,
                                      const ModuleDiff& diff);

// The instructions that do a kernel's work: a fusion's body without its parameters and tuples,
// or a bare instruction itself.
std::vector<InstrId> kernelMembers(const Module& module, InstrId kernel);

}  // namespace hloscope
