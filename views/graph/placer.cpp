#include "views/graph/placer.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <set>

#include "views/graph/routing.h"

namespace hloscope::views {
namespace {

constexpr int kHubDegree = 16;
constexpr int kMaxRankSpan = 20;
constexpr double kBandGap = 60;
constexpr int kLeastColumns = 4;

// Longest-path ranks, with each source pulled down to just above its first user.
std::vector<int> rankNodes(const Drawing& drawing) {
  std::vector<int> ranks(drawing.nodes.size());
  std::vector<int> firstUse(drawing.nodes.size(), INT_MAX);
  for (const SceneEdge& edge : drawing.edges)
    if (edge.routed) ranks[edge.to] = std::max(ranks[edge.to], ranks[edge.from] + 1);
  for (const SceneEdge& edge : drawing.edges)
    if (edge.routed) firstUse[edge.from] = std::min(firstUse[edge.from], ranks[edge.to]);
  for (size_t node = 0; node < ranks.size(); ++node)
    if (ranks[node] == 0 && firstUse[node] != INT_MAX) ranks[node] = firstUse[node] - 1;
  return ranks;
}

// Boxes with no edge at all would make one long row. Edges that are never drawn make a grid.
void stackLoners(BoxGraph& graph) {
  std::vector<bool> joined(graph.boxes.size());
  for (const auto& [from, to] : graph.edges) joined[from] = joined[to] = true;
  std::vector<int> loners;
  for (int box = 0; box < std::ssize(joined); ++box)
    if (!joined[box]) loners.push_back(box);
  const size_t columns = std::max<size_t>(kLeastColumns, std::lround(std::sqrt(loners.size() / 2)));
  for (size_t at = columns; at < loners.size(); ++at)
    graph.edges.emplace_back(loners[at - columns], loners[at]);
}

Hints noHints(const BoxGraph& graph) {
  return {std::vector<Hints::Box>(graph.boxes.size()),
          std::vector<std::vector<double>>(graph.edges.size())};
}

// Empty if the arrangement does not flow downwards, which no reply of Graphviz's would fail to.
std::optional<Hints> hintsFrom(const BoxGraph& graph, const Arrangement& arrangement) {
  Hints hints = noHints(graph);
  std::set<double> rows;
  for (size_t box = 0; box < graph.boxes.size(); ++box) {
    const QPointF centre = arrangement.centres[box];
    hints.boxes[box] = {centre.x(), *rows.insert(std::round(centre.y())).first, true};
  }
  for (size_t edge = 0; edge < graph.edges.size(); ++edge) {
    const double top = hints.boxes[graph.edges[edge].first].y;
    const double bottom = hints.boxes[graph.edges[edge].second].y;
    if (bottom <= top) return std::nullopt;
    const std::vector<QPointF> points = pointsAlong(arrangement.splines[edge]);
    if (points.empty()) continue;
    size_t at = 1;
    for (auto row = rows.upper_bound(top); *row < bottom; ++row) {
      while (at + 1 < points.size() && points[at].y() < *row) ++at;
      const double share =
          (*row - points[at - 1].y()) / std::max(points[at].y() - points[at - 1].y(), 1e-6);
      hints.lanes[edge].push_back(
          std::lerp(points[at - 1].x(), points[at].x(), std::clamp(share, 0.0, 1.0)));
    }
  }
  return hints;
}

struct Guidance {
  Hints hints;
  bool exact = false;  // the very same boxes and edges were laid out together there
  int64_t pinned = 0;
  int64_t known = 0;  // how many different old nodes it rests on

  auto merit() const { return std::tuple(exact, pinned, known); }
};

Guidance guidanceFrom(const Correspondence& guide, const BoxGraph& graph,
                      std::span<const SceneNode> nodes) {
  const Scene& old = guide.old();
  Guidance guidance{noHints(graph), true};
  std::vector<int> sames;
  std::set<int> known;
  for (size_t box = 0; box < nodes.size(); ++box) {
    const int same = sames.emplace_back(guide.same(nodes[box]));
    guidance.exact = guidance.exact && same >= 0 && old.nodes()[same].stamp == nodes[box].stamp &&
                     old.nodes()[same].parent == old.nodes()[sames.front()].parent;
    guidance.pinned += same >= 0 ? 1 : 0;
    const std::vector<int> sources = same >= 0 ? std::vector{same} : guide.sources(nodes[box]);
    if (sources.empty()) continue;
    QPointF sum;
    for (const int source : sources)
      sum += QPointF(old.nodes()[source].box.center().x(), old.nodes()[source].rowTop);
    sum /= static_cast<double>(sources.size());
    guidance.hints.boxes[box] = {sum.x(), sum.y(), same >= 0};
    known.insert(sources.front());
  }
  guidance.known = std::ssize(known);
  for (size_t edge = 0; edge < graph.edges.size(); ++edge) {
    const auto [from, to] = graph.edges[edge];
    guidance.exact =
        guidance.exact && guidance.hints.boxes[from].y + 1 < guidance.hints.boxes[to].y;
    if (const int was = old.edgeBetween(sames[from], sames[to]); was >= 0)
      guidance.hints.lanes[edge] = old.edges()[was].lanes;
  }
  return guidance;
}

}  // namespace

void chooseRoutedEdges(Drawing& drawing) {
  if (std::ssize(drawing.nodes) <= kBandSize && std::ssize(drawing.edges) <= 2 * int64_t{kBandSize})
    return;
  std::vector<int> users(drawing.nodes.size());
  std::vector<int> operands(drawing.nodes.size());
  for (const SceneEdge& edge : drawing.edges) {
    ++users[edge.from];
    ++operands[edge.to];
  }
  for (SceneEdge& edge : drawing.edges)
    edge.routed = edge.from / kBandSize == edge.to / kBandSize && users[edge.from] <= kHubDegree &&
                  operands[edge.to] <= kHubDegree;
  const std::vector<int> ranks = rankNodes(drawing);
  for (SceneEdge& edge : drawing.edges)
    if (ranks[edge.to] - ranks[edge.from] > kMaxRankSpan) edge.routed = false;
}

Result<Layering> Placer::layer(const BoxGraph& graph, std::span<const SceneNode> nodes) {
  Guidance best{noHints(graph)};
  for (const Correspondence& guide : guides_)
    if (Guidance guidance = guidanceFrom(guide, graph, nodes); guidance.merit() > best.merit())
      best = std::move(guidance);
  if (best.exact) return layerAsHinted(graph, best.hints);

  std::optional<Layering> layering;
  const bool guided = best.known >= std::max<int64_t>(2, std::ssize(nodes) / 4);
  if (!guided && !missedDeadline_ && nodes.size() > 1) {
    const ArrangementPtr arrangement = HLO_TRY(layouts_.arrange(graph));
    missedDeadline_ = !arrangement;
    if (const auto hints = arrangement ? hintsFrom(graph, *arrangement) : std::nullopt)
      layering = layerAsHinted(graph, *hints);
  }
  if (!layering) layering = layerAnew(graph, guided ? best.hints : noHints(graph));
  settle(*layering);
  return std::move(*layering);
}

Status Placer::place(Drawing& drawing) {
  struct Band {
    BoxGraph graph;
    std::vector<SceneEdge*> edges;
    Routes routes;
  };
  std::vector<Band> bands((drawing.nodes.size() + kBandSize - 1) / kBandSize);
  for (size_t node = 0; node < drawing.nodes.size(); ++node)
    bands[node / kBandSize].graph.boxes.push_back(drawing.nodes[node].box.size());
  for (SceneEdge& edge : drawing.edges) {
    if (!edge.routed) continue;
    Band& band = bands[edge.from / kBandSize];
    band.graph.edges.emplace_back(edge.from % kBandSize, edge.to % kBandSize);
    band.edges.push_back(&edge);
  }
  const auto nodesOf = [&](const Band& band) {
    return std::span(drawing.nodes)
        .subspan((&band - bands.data()) * kBandSize, band.graph.boxes.size());
  };
  double width = 0;
  for (Band& band : bands) {
    HLO_CHECK(layouts_.stillWanted());
    stackLoners(band.graph);
    size_t stamp = std::hash<std::string>()(encode(band.graph));
    for (SceneNode& node : nodesOf(band)) node.stamp = stamp++;
    band.routes = route(band.graph, HLO_TRY(layer(band.graph, nodesOf(band))));
    width = std::max(width, band.routes.size.width());
  }
  double top = 0;
  for (Band& band : bands) {
    const QPointF offset((width - band.routes.size.width()) / 2, top);
    for (size_t box = 0; box < band.routes.boxes.size(); ++box) {
      nodesOf(band)[box].box = band.routes.boxes[box].translated(offset);
      nodesOf(band)[box].rowTop = band.routes.rowTops[box] + top;
    }
    for (size_t index = 0; index < band.edges.size(); ++index) {
      SceneEdge& edge = *band.edges[index];
      for (const QPointF& point : band.routes.splines[index]) edge.spline.push_back(point + offset);
      for (const double lane : band.routes.lanes[index]) edge.lanes.push_back(lane + offset.x());
    }
    top += band.routes.size.height() + kBandGap;
  }
  drawing.size = {width, std::max(0.0, top - kBandGap)};
  return {};
}

}  // namespace hloscope::views
