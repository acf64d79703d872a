#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/timeline/decision.h"
#include "core/timeline/module_diff.h"

namespace hloscope {

struct LayoutChange {
  enum class Kind : uint8_t {
    CopyInserted,  // a new copy that re-orders its operand in memory
    Reordered,     // the same array in another order
    Normalized,    // the same order, with the dimensions renumbered to be row-major
  };
  Kind kind;
  InstrId instruction;  // in the module after
  int64_t leaf = 0;     // which array of its shape
  Shape from, to;
  std::optional<size_t> decision;  // the one that forced it, as an index into those given
};

// Copies first, and otherwise in listed order.
std::vector<LayoutChange> diffLayouts(const Module& before, const Module& after,
                                      const ModuleDiff& diff, std::span<const Decision> decisions);

}  // namespace hloscope
