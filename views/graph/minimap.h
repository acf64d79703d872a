#pragma once

#include <QImage>
#include <QRectF>
#include <span>

#include "views/graph/scene.h"

class QPainter;

namespace hloscope::views {

// The whole scene in a corner of the canvas, with a frame around the part in view.
class Minimap {
 public:
  Minimap() = default;
  explicit Minimap(const Scene& scene);

  // Where it goes on a stage. Empty if the part in view, in scene coordinates, is the whole.
  QRectF place(const QRectF& stage, const QRectF& inView) const;
  // `found` are the boxes of the search's matches.
  void paint(QPainter& painter, const QRectF& place, const QRectF& inView,
             std::span<const QRectF> found) const;
  QPointF toScene(const QRectF& place, const QPointF& point) const;

 private:
  QSizeF sceneSize_, size_;
  QImage image_;
};

}  // namespace hloscope::views
