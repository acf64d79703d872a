#pragma once

#include "views/annotations/placement.h"
#include "views/export/picture.h"

namespace hloscope::views {

// One graph or two, each under its caption and with its annotations.
struct GraphPicture {
  std::vector<ScenePtr> scenes;
  std::vector<AnnotationLayer> layers;
  Part part;
};

// Side by side, with all the room that they want. In a walkthrough, a flat, wide pair is stacked.
Result<GraphPicture> drawGraphs(const PictureRequest& request, LayoutClient& layouts);
// The same within a room if that can be done: with notes in the gaps, one graph above the other,
// or shorter labels. If not, as near to it as they come.
Result<GraphPicture> fitGraphs(const PictureRequest& request, GraphPicture drawn, QSizeF room,
                               LayoutClient& layouts);

double fittingFactor(const QSizeF& size, const QSizeF& room);

}  // namespace hloscope::views
