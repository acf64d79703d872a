#pragma once

#include <span>
#include <vector>

#include "views/graph/scene.h"

namespace hloscope::views {

// Above this many boxes Graphviz takes seconds, so a computation is cut into bands of this size.
inline constexpr int kBandSize = 300;

// One computation as labelled boxes and edges, before anything has a place. The nodes are in
// topological order.
struct Outline {
  std::vector<SceneNode> nodes;
  std::vector<SceneEdge> edges;
};

// `members` are the instructions to show, in listed order. `caller` is the open fusion that holds
// them, if any, whose operands their parameters then name.
Outline outlineOf(const ComparedModule& side, std::span<const InstrId> members,
                  const Instruction* caller);

// For each edge, whether Graphviz should route it when the nodes are cut into bands: not if it
// leaves its band, touches a hub or is very long, because those are what makes a layout slow.
std::vector<bool> chooseRoutedEdges(const Outline& outline, int bandSize);

// Names each edge that is not routed at both of its ends.
void addStubs(const Module& module, Outline& outline, const std::vector<bool>& routed);

// The instructions within `radius` edges of any seed, in listed order. Seeds share a computation.
std::vector<InstrId> neighbourhood(const Module& module, std::span<const InstrId> seeds,
                                   int radius);

}  // namespace hloscope::views
