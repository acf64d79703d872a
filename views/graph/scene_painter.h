#pragma once

#include <span>

#include "views/graph/scene.h"

class QPainter;

namespace hloscope::views {

// What the user is pointing at. An export has none of it.
struct Emphasis {
  int hovered = -1;
  std::span<const int> selected, matches;  // nodes, ascending
  std::span<const InstrId> selectedIds;
};

// Draws the part of the scene in `visible`, in scene coordinates. `zoom` chooses the level of
// detail: what would be too small to see is left out.
void paintScene(QPainter& painter, const Scene& scene, const QRectF& visible, double zoom,
                const Emphasis& emphasis = {});

}  // namespace hloscope::views
