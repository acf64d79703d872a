#pragma once

#include <vector>

#include "core/ir/editor.h"
#include "core/timeline/decision.h"

// The heuristics that the scheduler chooses between.

namespace hloscope {

struct TracedOrder {
  std::vector<InstrId> order;
  std::vector<Decision> trace;  // accepted as if this order were the one kept
};

// Greedy: always the ready instruction that frees the most bytes.
TracedOrder listOrder(const Editor& editor, CompId computation);

// Finishes one operand, with all that it needs, before starting on the next.
TracedOrder depthFirstOrder(const Editor& editor, CompId computation);

}  // namespace hloscope
