#include "views/graph/routing.h"

#include <algorithm>
#include <cmath>

namespace hloscope::views {
namespace {

// Rows move apart where edges between them run far sideways, which would otherwise lie flat.
constexpr double kLeastRowGap = 26, kMostRowGap = 84, kGapPerSlant = 0.07;
constexpr double kPortGap = 11, kArrowLength = 6;

// Where each edge meets its box: near to where it goes on, and apart from the others.
void placePorts(const QRectF& box, std::vector<std::pair<double, double*>>& ports) {
  const double inset = std::min(box.width() / 4, 40.0);
  std::ranges::stable_sort(ports, {}, &std::pair<double, double*>::first);
  std::vector<double> wanted;
  wanted.reserve(ports.size());
  for (const auto& [towards, port] : ports)
    wanted.push_back(std::clamp(towards, box.left() + inset, box.right() - inset));
  const double gap = std::min(kPortGap, 1.6 * inset / static_cast<double>(ports.size()));
  const std::vector<double> places =
      keepApart(wanted, std::vector(ports.size(), 1.0), std::vector(ports.size(), gap));
  for (size_t at = 0; at < ports.size(); ++at) *ports[at].second = places[at];
}

// For each edge, its x at every slot of its path.
std::vector<std::vector<double>> findTracks(const Layering& layering, std::span<const QRectF> boxes,
                                            double left) {
  std::vector<std::vector<double>> tracks;
  for (const std::vector<int>& path : layering.paths) {
    std::vector<double>& track = tracks.emplace_back();
    for (const int slot : path) track.push_back(layering.slots[slot].x - left);
  }
  for (const bool leaving : {true, false}) {
    std::vector<std::vector<std::pair<double, double*>>> ports(boxes.size());
    for (size_t edge = 0; edge < tracks.size(); ++edge) {
      std::vector<double>& track = tracks[edge];
      if (leaving)
        ports[layering.paths[edge].front()].emplace_back(track[1], &track.front());
      else
        ports[layering.paths[edge].back()].emplace_back(track[track.size() - 2], &track.back());
    }
    for (size_t box = 0; box < boxes.size(); ++box)
      if (!ports[box].empty()) placePorts(boxes[box], ports[box]);
  }
  return tracks;
}

void runDownTo(std::vector<QPointF>& spline, double y) {
  const QPointF start = spline.back();
  if (y > start.y()) spline.insert(spline.end(), {start, start, {start.x(), y}});
}

}  // namespace

Routes route(const BoxGraph& graph, const Layering& layering) {
  double left = INFINITY, right = -INFINITY;
  for (const Layering::Slot& slot : layering.slots) {
    left = std::min(left, slot.x - slot.width / 2);
    right = std::max(right, slot.x + slot.width / 2);
  }
  Routes routes;
  std::vector<double> heights(layering.rows.size());
  for (size_t box = 0; box < graph.boxes.size(); ++box) {
    const Layering::Slot& slot = layering.slots[box];
    routes.boxes.emplace_back(QPointF(slot.x - slot.width / 2 - left, 0), graph.boxes[box]);
    heights[slot.row] = std::max(heights[slot.row], graph.boxes[box].height());
  }
  const std::vector<std::vector<double>> tracks = findTracks(layering, routes.boxes, left);
  const auto rowAt = [&](size_t edge, size_t step) {
    return layering.slots[layering.paths[edge][step]].row;
  };

  std::vector<double> slants(heights.size());  // above each row
  for (size_t edge = 0; edge < tracks.size(); ++edge)
    for (size_t step = 1; step < tracks[edge].size(); ++step)
      slants[rowAt(edge, step)] = std::max(slants[rowAt(edge, step)],
                                           std::abs(tracks[edge][step] - tracks[edge][step - 1]));
  std::vector<double> tops{0};
  for (size_t row = 1; row < heights.size(); ++row)
    tops.push_back(tops.back() + heights[row - 1] +
                   std::round(std::min(kLeastRowGap + kGapPerSlant * slants[row], kMostRowGap)));
  for (size_t box = 0; box < graph.boxes.size(); ++box) {
    const Layering::Slot& slot = layering.slots[box];
    routes.boxes[box].moveTop(routes.rowTops.emplace_back(tops[slot.row]));
    // Beside a tall box, one that only feeds others stays near them.
    if (slot.above.empty() && !slot.below.empty())
      routes.boxes[box].moveBottom(tops[slot.row] + heights[slot.row]);
  }
  routes.size = {right - left, tops.back() + heights.back()};

  for (size_t edge = 0; edge < tracks.size(); ++edge) {
    const std::vector<double>& track = tracks[edge];
    std::vector<QPointF> spline{{track.front(), routes.boxes[graph.edges[edge].first].bottom()}};
    for (size_t step = 1; step < track.size(); ++step) {
      if (std::abs(track[step] - spline.back().x()) < 0.5) continue;
      const int row = rowAt(edge, step - 1);
      runDownTo(spline, tops[row] + heights[row]);
      const QPointF start = spline.back();
      const QPointF end(track[step],
                        tops[rowAt(edge, step)] - (step + 1 == track.size() ? kArrowLength : 0));
      const QPointF pull(0, 0.55 * (end.y() - start.y()));
      spline.insert(spline.end(), {start + pull, end - pull, end});
    }
    const QPointF end(spline.back().x(), routes.boxes[graph.edges[edge].second].top());
    spline.insert(spline.end(), {spline.back(), spline.back(), end});
    routes.splines.push_back(std::move(spline));
    routes.lanes.emplace_back(track.begin() + 1, track.end() - 1);
  }
  return routes;
}

}  // namespace hloscope::views
