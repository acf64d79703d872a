#pragma once

#include <QPixmap>
#include <functional>

#include "views/graph/camera.h"

namespace hloscope::views {

// While a picture is dragged, only its place changes. So it is drawn once with a margin, and
// copied until the margin is used up.
class PanBuffer {
 public:
  // Draws the part `visible` of the scene, on a painter that is in the scene's coordinates.
  using Draw = std::function<void(QPainter& painter, const QRectF& visible)>;

  // Fills `area` of the widget.
  void paint(QPainter& painter, const Camera& camera, const QRectF& area, const Draw& draw);
  void clear() { pixels_ = {}; }

 private:
  QPixmap pixels_;
  Camera camera_;  // from the scene to the pixmap
};

}  // namespace hloscope::views
