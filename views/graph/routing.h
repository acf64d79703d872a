#pragma once

#include <QRectF>
#include <vector>

#include "views/graph/layering.h"

namespace hloscope::views {

// With the origin at the top left.
struct Routes {
  QSizeF size;
  std::vector<QRectF> boxes;
  std::vector<double> rowTops;                // by box
  std::vector<std::vector<QPointF>> splines;  // by edge
  std::vector<std::vector<double>> lanes;     // by edge
};

// Edges run straight down through the rows and curve only between them, so none crosses a box.
Routes route(const BoxGraph& graph, const Layering& layering);

}  // namespace hloscope::views
