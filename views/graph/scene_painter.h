#pragma once

#include <span>

#include "views/graph/scene.h"

class QPainter;

namespace hloscope::views {

// What the user is pointing at.
struct Emphasis {
  int hovered = -1, hoveredEdge = -1;
  std::vector<int> selected;                 // nodes, ascending
  std::vector<std::pair<int, int>> matches;  // nodes, ascending, and how many each shows or holds
  std::vector<InstrId> selectedIds;
  std::vector<int> evidence;  // nodes, as a chain
};

// Draws the part of the scene in `visible`, in scene coordinates. `zoom` chooses the level of
// detail: what would be too small to see is left out.
void paintScene(QPainter& painter, const Scene& scene, const QRectF& visible, double zoom,
                const Emphasis& emphasis = {});

// Its parts, for a picture in motion. A node is drawn in `box` instead of its own.
void paintEdges(QPainter& painter, const Scene& scene, const QRectF& visible, double zoom);
void paintNode(QPainter& painter, const SceneNode& node, const QRectF& box, double zoom,
               std::span<const InstrId> selectedIds = {});
// Those of a node's parts that lie on its border.
void paintNodeTags(QPainter& painter, const SceneNode& node, const QRectF& box);

}  // namespace hloscope::views
