#include "views/graph/layering.h"

#include <algorithm>
#include <cmath>

namespace hloscope::views {
namespace {

using Slot = Layering::Slot;

constexpr int kOrderingSweeps = 6, kMaxSwapRounds = 12;

// Numbers the distinct values from 0 up.
std::vector<int> denseRanks(const std::vector<int64_t>& values) {
  std::vector<int64_t> sorted = values;
  std::ranges::sort(sorted);
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  std::vector<int> ranks;
  ranks.reserve(values.size());
  for (const int64_t value : values)
    ranks.push_back(static_cast<int>(std::ranges::lower_bound(sorted, value) - sorted.begin()));
  return ranks;
}

// Each box as high as it can be, and then down to its users if that shortens more edges than it
// stretches. If it makes no difference, a box stays with the neighbours that it was nearer to.
std::vector<int> chooseRows(const BoxGraph& graph, const Hints& hints) {
  const int count = static_cast<int>(graph.boxes.size());
  std::vector<std::vector<int>> operands(count), users(count);
  for (const auto& [from, to] : graph.edges) {
    operands[to].push_back(from);
    users[from].push_back(to);
  }
  std::vector<int64_t> rows(count);
  std::vector<int64_t> ties(count);  // its operands that would not simply come down with it
  for (int box = 0; box < count; ++box) {
    for (const int operand : operands[box]) {
      rows[box] = std::max(rows[box], rows[operand] + 1);
      if (ties[operand] > 0 || users[operand].size() > 1) ++ties[box];
    }
  }
  const auto gap = [&](int box, const std::vector<int>& others) {
    double least = INFINITY;
    for (const int other : others)
      if (hints.boxes[box].pinned && hints.boxes[other].pinned)
        least = std::min(least, std::abs(hints.boxes[box].y - hints.boxes[other].y));
    return least;
  };
  for (int box = count - 1; box >= 0; --box) {
    if (users[box].empty()) continue;
    const int64_t gain = std::ssize(users[box]) - ties[box];
    const bool wasWithUsers = gap(box, users[box]) < 1.6 * gap(box, operands[box]);
    if (gain < 0 || (gain == 0 && !wasWithUsers)) continue;
    rows[box] = rows[std::ranges::min(users[box], {}, [&](int user) { return rows[user]; })] - 1;
  }
  return denseRanks(rows);
}

Layering build(const BoxGraph& graph, const Hints& hints, const std::vector<int>& rowOf) {
  Layering layering;
  std::vector<Slot>& slots = layering.slots;
  for (size_t box = 0; box < rowOf.size(); ++box)
    slots.push_back({.row = rowOf[box],
                     .width = graph.boxes[box].width(),
                     .home = hints.boxes[box].x,
                     .pinned = hints.boxes[box].pinned});
  for (size_t edge = 0; edge < graph.edges.size(); ++edge) {
    const auto [from, to] = graph.edges[edge];
    const std::vector<double>& lanes = hints.lanes[edge];
    const int passed = rowOf[to] - rowOf[from] - 1;
    std::vector<int>& path = layering.paths.emplace_back(1, from);
    for (int lane = 0; lane < passed; ++lane) {
      path.push_back(static_cast<int>(slots.size()));
      slots.push_back({.row = rowOf[from] + 1 + lane});
      if (!lanes.empty())
        slots.back().home = lanes[(2 * lane + 1) * std::ssize(lanes) / (2 * passed)];
    }
    path.push_back(to);
    for (size_t step = 1; step < path.size(); ++step) {
      // As in dot: a bend in a long edge is worse than a slanting short one.
      const double weight = step > 1 && step + 1 < path.size() ? 6 : 1;
      slots[path[step - 1]].below.push_back({path[step], weight});
      slots[path[step]].above.push_back({path[step - 1], weight});
    }
  }
  layering.rows.resize(std::ranges::max(rowOf) + 1);
  for (int slot = 0; slot < std::ssize(slots); ++slot) {
    slots[slot].x = slots[slot].home.value_or(0);
    layering.rows[slots[slot].row].push_back(slot);
  }
  return layering;
}

void sortRow(Layering& layering, std::vector<int>& row) {
  std::ranges::stable_sort(row, {}, [&](int slot) { return layering.slots[slot].x; });
}

// Puts what has no home between its neighbours, as far as those have places yet.
void placeHomeless(Layering& layering) {
  std::vector<Slot>& slots = layering.slots;
  std::vector<bool> placed;
  placed.reserve(slots.size());
  for (const Slot& slot : slots) placed.push_back(slot.home.has_value());
  const bool guided = std::ranges::find(placed, true) != placed.end();
  const int rowCount = static_cast<int>(layering.rows.size());
  for (int sweep = 0; sweep < kOrderingSweeps; ++sweep) {
    for (int step = 0; step < rowCount; ++step) {
      std::vector<int>& row = layering.rows[sweep % 2 == 0 ? step : rowCount - 1 - step];
      for (const int index : row) {
        Slot& slot = slots[index];
        double sum = 0;
        int count = 0;
        for (const auto* links : {&slot.above, &slot.below})
          for (const Layering::Link& link : *links)
            if (placed[link.slot]) {
              sum += slots[link.slot].x;
              ++count;
            }
        if (count > 0 && !slot.home) slot.x = sum / count;
        if (count > 0 || !guided) placed[index] = true;
      }
      sortRow(layering, row);
      if (!guided) spread(layering, row);
    }
  }
}

// Swaps neighbours in a row wherever that leaves fewer crossings, but never two pinned boxes.
void untangle(Layering& layering) {
  const std::vector<Slot>& slots = layering.slots;
  std::vector<int> place(slots.size());
  for (const std::vector<int>& row : layering.rows)
    for (int at = 0; at < std::ssize(row); ++at) place[row[at]] = at;
  const auto saved = [&](const Slot& left, const Slot& right) {
    int count = 0;
    for (const auto side : {&Slot::above, &Slot::below})
      for (const Layering::Link& a : left.*side)
        for (const Layering::Link& b : right.*side)
          if (a.slot != b.slot) count += place[a.slot] > place[b.slot] ? 1 : -1;
    return count;
  };
  bool swapped = true;
  for (int round = 0; round < kMaxSwapRounds && std::exchange(swapped, false); ++round) {
    for (std::vector<int>& row : layering.rows) {
      for (size_t at = 1; at < row.size(); ++at) {
        Slot& left = layering.slots[row[at - 1]];
        Slot& right = layering.slots[row[at]];
        if ((left.pinned && right.pinned) || saved(left, right) <= 0) continue;
        // The one that is free to go passes the other, which stays where it is.
        if (left.pinned || (!right.pinned && left.width > right.width))
          right.x = left.x;
        else
          left.x = right.x;
        std::swap(place[row[at - 1]], place[row[at]]);
        std::swap(row[at - 1], row[at]);
        swapped = true;
      }
    }
  }
}

}  // namespace

Layering layerAsHinted(const BoxGraph& graph, const Hints& hints) {
  std::vector<int64_t> heights;
  heights.reserve(hints.boxes.size());
  for (const Hints::Box& box : hints.boxes) heights.push_back(std::llround(box.y));
  Layering layering = build(graph, hints, denseRanks(heights));
  placeHomeless(layering);
  return layering;
}

Layering layerAnew(const BoxGraph& graph, const Hints& hints) {
  Layering layering = build(graph, hints, chooseRows(graph, hints));
  placeHomeless(layering);
  untangle(layering);
  return layering;
}

}  // namespace hloscope::views
