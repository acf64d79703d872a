#include <algorithm>
#include <cmath>

#include "views/graph/layering.h"

// The horizontal places of a layering. They keep down the summed slant of the edges, as dot's do,
// plus the summed distance of the boxes from their homes.

namespace hloscope::views {
namespace {

using Slot = Layering::Slot;

constexpr double kBoxGap = 18, kLaneGap = 11;
// Against an edge's 1: a box leaves home to shorten its edges, but not if that gains nothing.
constexpr double kHomeWeight = 0.25;
constexpr int kSweeps = 28, kSlides = 4;
constexpr double kAligned = 2;

double gapBetween(const Slot& left, const Slot& right) {
  return (left.width + right.width) / 2 + (left.width > 0 && right.width > 0 ? kBoxGap : kLaneGap);
}

void placeRow(Layering& layering, const std::vector<int>& row, std::span<const double> wanted,
              std::span<const double> weights) {
  std::vector<double> gaps(row.size());
  for (size_t at = 1; at < row.size(); ++at)
    gaps[at] = gapBetween(layering.slots[row[at - 1]], layering.slots[row[at]]);
  const std::vector<double> places = keepApart(wanted, weights, gaps);
  for (size_t at = 0; at < row.size(); ++at) layering.slots[row[at]].x = places[at];
}

// Calls `pull` with each place that draws the slot, and how strongly.
template <typename Pull>
void forPulls(const Layering& layering, const Slot& slot, const Pull& pull) {
  for (const auto* links : {&slot.above, &slot.below})
    for (const Layering::Link& link : *links)
      pull(layering.slots[link.slot].x, link.weight, link.slot);
  if (slot.pinned) pull(*slot.home, kHomeWeight, -1);
}

// One step of reweighted least squares. Distances below `softness` count as squares, which lets
// whole regions drift; as it shrinks, slots come to stand exactly under a neighbour.
void relaxRow(Layering& layering, const std::vector<int>& row, double softness) {
  std::vector<double> wanted, weights;
  for (const int index : row) {
    const Slot& slot = layering.slots[index];
    double total = 1e-6;
    double sum = total * slot.x;
    forPulls(layering, slot, [&](double x, double weight, int /*other*/) {
      weight /= std::max(std::abs(x - slot.x), softness);
      total += weight;
      sum += weight * x;
    });
    wanted.push_back(sum / total);
    weights.push_back(total);
  }
  placeRow(layering, row, wanted, weights);
}

double weightedMedian(std::vector<std::pair<double, double>>& pulls, double nearest) {
  std::ranges::sort(pulls);
  double balance = 0;
  for (const auto& [x, weight] : pulls) balance += weight;
  for (size_t at = 0; at < pulls.size(); ++at) {
    balance -= 2 * pulls[at].second;
    if (balance < -1e-9) return pulls[at].first;
    if (balance < 1e-9) return std::clamp(nearest, pulls[at].first, pulls[at + 1].first);
  }
  return nearest;
}

// Slots that stand under one another hold each other in place, so they are moved together.
void slideColumns(Layering& layering) {
  std::vector<Slot>& slots = layering.slots;
  std::vector<size_t> place(slots.size());
  std::vector<int> columnOf(slots.size(), -1);
  std::vector<std::vector<int>> columns;
  for (const std::vector<int>& row : layering.rows) {
    for (size_t at = 0; at < row.size(); ++at) {
      const int index = row[at];
      place[index] = at;
      for (const Layering::Link& link : slots[index].above)
        if (std::abs(slots[link.slot].x - slots[index].x) < kAligned)
          columnOf[index] = columnOf[link.slot];
      if (columnOf[index] < 0) {
        columnOf[index] = static_cast<int>(columns.size());
        columns.emplace_back();
      }
      columns[columnOf[index]].push_back(index);
    }
  }
  for (const std::vector<int>& column : columns) {
    double low = -INFINITY, high = INFINITY;
    std::vector<std::pair<double, double>> pulls;
    for (const int index : column) {
      const Slot& slot = slots[index];
      const std::vector<int>& row = layering.rows[slot.row];
      if (place[index] > 0) {
        const Slot& left = slots[row[place[index] - 1]];
        low = std::max(low, left.x + gapBetween(left, slot));
      }
      if (place[index] + 1 < row.size()) {
        const Slot& right = slots[row[place[index] + 1]];
        high = std::min(high, right.x - gapBetween(slot, right));
      }
      forPulls(layering, slot, [&](double x, double weight, int other) {
        // A column's homes count as one, or a long one would never close a gap beside it.
        if (other < 0) pulls.emplace_back(x, weight / static_cast<double>(column.size()));
        if (other >= 0 && columnOf[other] != columnOf[index]) pulls.emplace_back(x, weight);
      });
    }
    if (low > high) continue;
    const double x = std::clamp(weightedMedian(pulls, slots[column.front()].x), low, high);
    for (const int index : column) slots[index].x = x;
  }
}

// Parts that no edge joins do not draw together by themselves.
void closeCorridors(Layering& layering) {
  std::vector<Slot*> byLeft;
  byLeft.reserve(layering.slots.size());
  for (Slot& slot : layering.slots) byLeft.push_back(&slot);
  const auto leftOf = [](const Slot* slot) { return slot->x - slot->width / 2; };
  std::ranges::sort(byLeft, {}, leftOf);
  double reach = leftOf(byLeft.front());
  double shift = 0;
  for (Slot* slot : byLeft) {
    shift += std::max(0.0, leftOf(slot) - reach - 2 * kBoxGap);
    reach = std::max(reach, slot->x + slot->width / 2);
    slot->x -= shift;
  }
}

}  // namespace

// Pools adjacent violators.
std::vector<double> keepApart(std::span<const double> wanted, std::span<const double> weights,
                              std::span<const double> gaps) {
  struct Pool {
    double sum, weight;
    size_t end;
    double mean() const { return sum / weight; }
  };
  std::vector<Pool> pools;
  std::vector<double> places;
  for (size_t at = 0; at < wanted.size(); ++at) {
    places.push_back(at == 0 ? 0 : places.back() + gaps[at]);
    Pool pool{(wanted[at] - places[at]) * weights[at], weights[at], at + 1};
    for (; !pools.empty() && pools.back().mean() > pool.mean(); pools.pop_back()) {
      pool.sum += pools.back().sum;
      pool.weight += pools.back().weight;
    }
    pools.push_back(pool);
  }
  size_t at = 0;
  for (const Pool& pool : pools)
    for (; at < pool.end; ++at) places[at] += pool.mean();
  return places;
}

void spread(Layering& layering, const std::vector<int>& row) {
  std::vector<double> wanted, weights;
  for (const int index : row) {
    wanted.push_back(layering.slots[index].x);
    weights.push_back(layering.slots[index].pinned ? 4 : 1);
  }
  placeRow(layering, row, wanted, weights);
}

void settle(Layering& layering) {
  const int rowCount = static_cast<int>(layering.rows.size());
  for (const std::vector<int>& row : layering.rows) spread(layering, row);
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    const double softness = 80 * std::pow(0.82, sweep);
    for (int step = 0; step < rowCount; ++step)
      relaxRow(layering, layering.rows[sweep % 2 == 0 ? step : rowCount - 1 - step], softness);
    if (sweep % 2 == 1) slideColumns(layering);
  }
  for (int slide = 0; slide < kSlides; ++slide) slideColumns(layering);
  closeCorridors(layering);
}

}  // namespace hloscope::views
