#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "core/analysis/buffer_assignment.h"
#include "gpu/codegen/kernel.h"
#include "gpu/plan/plan.h"

namespace hloscope::gpu {

// An array as it really lies in the plan's memory.
struct Stored {
  Region region;
  Shape shape;
};

// Lays out a plan's memory: first buffer assignment's arena, then the arguments, constants and
// scratch space in the order in which they are asked for.
class MemoryMap {
 public:
  MemoryMap(const Module& module, Plan& plan);

  const std::vector<InstrId>& order() const { return profile_.order; }

  // A value of the entry computation, or a constant from anywhere.
  Stored find(ValueRef value);

  // Space for the current instruction alone. endInstruction() makes it available again.
  Region scratch(int64_t bytes);
  void endInstruction() { scratchInUse_ = 0; }

 private:
  Region reserve(int64_t bytes);
  Region fixedRegion(ValueRef value);
  const Shape& storedShape(ValueRef value) const;

  const Module& module_;
  Plan& plan_;
  MemoryProfile profile_;
  BufferAssignment assignment_;
  std::map<ValueRef, Region> fixed_;
  std::vector<Region> scratch_;  // those in use come first
  size_t scratchInUse_ = 0;
};

}  // namespace hloscope::gpu
