#pragma once

#include <cstdint>
#include <vector>

#include "core/analysis/memory.h"
#include "core/timeline/module_diff.h"

namespace hloscope {

// An instruction that is in the entry on both sides, by its position in each order.
struct SchedulePair {
  int64_t before = 0, after = 0;
  bool moved = false;
};

// The entry's listed order before and after. The moves are the fewest that turn one order into
// the other: an instruction that only shifts because others moved past it has not moved.
struct ScheduleDiff {
  MemoryProfile before, after;
  std::vector<SchedulePair> pairs;  // in the order after
  int64_t moves = 0;
};

// For pairs in the order after. Returns the number of moves.
int64_t markMoves(std::vector<SchedulePair>& pairs);

ScheduleDiff diffSchedules(const Module& before, const Module& after, const ModuleDiff& diff);

}  // namespace hloscope
