#include "core/timeline/schedule_diff.h"

#include <algorithm>

namespace hloscope {

// Whatever is in a longest increasing subsequence of the old positions has stayed.
int64_t markMoves(std::vector<SchedulePair>& pairs) {
  std::vector<int64_t> tails;  // for each length, the pair that ends the best run of that length
  std::vector<int64_t> previous(pairs.size(), -1);
  for (int64_t index = 0; index < std::ssize(pairs); ++index) {
    const auto place = std::ranges::lower_bound(tails, pairs[index].before, {},
                                                [&](int64_t tail) { return pairs[tail].before; });
    if (place != tails.begin()) previous[index] = *std::prev(place);
    if (place == tails.end())
      tails.push_back(index);
    else
      *place = index;
    pairs[index].moved = true;
  }
  for (int64_t index = tails.empty() ? -1 : tails.back(); index >= 0; index = previous[index])
    pairs[index].moved = false;
  return std::ssize(pairs) - std::ssize(tails);
}

ScheduleDiff diffSchedules(const Module& before, const Module& after, const ModuleDiff& diff) {
  ScheduleDiff result{.before = profileMemory(before, before.header.entry)};
  result.after = &before == &after ? result.before : profileMemory(after, after.header.entry);

  std::vector<int64_t> positions(before.idLimit(), -1);
  for (int64_t position = 0; position < std::ssize(result.before.order); ++position)
    positions[indexOf(result.before.order[position])] = position;
  for (int64_t position = 0; position < std::ssize(result.after.order); ++position) {
    const InstrId old = diff.beforeOf(result.after.order[position]);
    if (old != InstrId::None && positions[indexOf(old)] >= 0)
      result.pairs.push_back({positions[indexOf(old)], position});
  }
  result.moves = markMoves(result.pairs);
  return result;
}

}  // namespace hloscope
