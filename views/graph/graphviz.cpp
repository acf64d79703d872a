#include "views/graph/graphviz.h"

#include <fmt/format.h>
#include <gvc.h>
#include <iostream>
#include <memory>
#include <span>

#include "views/graph/arrangement.h"

namespace hloscope::views {
namespace {

constexpr double kPointsPerInch = 72;

std::string toDot(const BoxGraph& graph) {
  std::string dot =
      "digraph { nodesep=0.25; ranksep=0.36; node [shape=box, fixedsize=true, label=\"\"];"
      "edge [arrowhead=none];\n";
  for (size_t index = 0; index < graph.boxes.size(); ++index)
    dot += fmt::format("{} [width={:.4f}, height={:.4f}];\n", index,
                       graph.boxes[index].width() / kPointsPerInch,
                       graph.boxes[index].height() / kPointsPerInch);
  for (size_t index = 0; index < graph.edges.size(); ++index)
    dot += fmt::format("{} -> {} [key=e{}];\n", graph.edges[index].first, graph.edges[index].second,
                       index);
  return dot + "}";
}

Arrangement readBack(Agraph_t* laidOut, const BoxGraph& graph) {
  const boxf bounds = GD_bb(laidOut);
  const auto flipped = [&](pointf p) { return QPointF(p.x - bounds.LL.x, bounds.UR.y - p.y); };
  Arrangement result{.size = {bounds.UR.x - bounds.LL.x, bounds.UR.y - bounds.LL.y}};
  std::vector<Agnode_t*> nodes;
  for (size_t index = 0; index < graph.boxes.size(); ++index) {
    nodes.push_back(agnode(laidOut, std::to_string(index).data(), 0));
    result.centres.push_back(flipped(ND_coord(nodes.back())));
  }
  for (size_t index = 0; index < graph.edges.size(); ++index) {
    const auto [from, to] = graph.edges[index];
    Agedge_t* edge = agedge(laidOut, nodes[from], nodes[to], fmt::format("e{}", index).data(), 0);
    std::vector<QPointF>& spline = result.splines.emplace_back();
    // Graphviz sometimes gives up on an edge, which then stays without a route.
    if (edge == nullptr || ED_spl(edge) == nullptr || ED_spl(edge)->size < 1) continue;
    const bezier& curve = ED_spl(edge)->list[0];
    for (const pointf point : std::span(curve.list, curve.size)) spline.push_back(flipped(point));
  }
  return result;
}

}  // namespace

bool serveLayouts(std::istream& requests, std::ostream& replies) {
  const std::unique_ptr<GVC_t, int (*)(GVC_t*)> context(gvContext(), gvFreeContext);
  for (std::string line; std::getline(requests, line);) {
    const std::optional<BoxGraph> request = decodeBoxGraph(line);
    if (!request) return false;
    const std::unique_ptr<Agraph_t, int (*)(Agraph_t*)> graph(agmemread(toDot(*request).c_str()),
                                                              agclose);
    if (!graph || gvLayout(context.get(), graph.get(), "dot") != 0) return false;
    replies << encode(readBack(graph.get(), *request)) << '\n' << std::flush;
    gvFreeLayout(context.get(), graph.get());
  }
  return true;
}

}  // namespace hloscope::views
