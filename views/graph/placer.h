#pragma once

#include <vector>

#include "views/graph/correspondence.h"
#include "views/graph/layering.h"
#include "views/graph/layout_client.h"

namespace hloscope::views {

// Above this many boxes Graphviz takes seconds, so a graph is cut into bands of this size.
inline constexpr int kBandSize = 300;

// In a large graph, leaves unrouted the edges that make a layout slow: those that leave their
// band, touch a hub or are very long. The nodes are in topological order, the edges by their user.
void chooseRoutedEdges(Drawing& drawing);

// Gives boxes and edges their places: as they stand in one of the guides if that shows enough of
// them, and otherwise in the rows and the order that Graphviz chooses.
class Placer {
 public:
  Placer(LayoutClient& layouts, std::vector<Correspondence> guides)
      : layouts_(layouts), guides_(std::move(guides)) {}

  // The nodes' boxes have their sizes, and are in topological order.
  Status place(Drawing& drawing);
  // If so, that graph and all later ones were laid out without Graphviz.
  bool missedDeadline() const { return missedDeadline_; }

 private:
  Result<Layering> layer(const BoxGraph& graph, std::span<const SceneNode> nodes);

  LayoutClient& layouts_;
  std::vector<Correspondence> guides_;
  bool missedDeadline_ = false;
};

}  // namespace hloscope::views
