#pragma once

#include <QRectF>
#include <QTransform>

namespace hloscope::views {

// Maps a scene onto a widget. Plain data.
struct Camera {
  double zoom = 1;
  QPointF offset;

  QPointF toWidget(const QPointF& point) const { return point * zoom + offset; }
  QRectF toWidget(const QRectF& box) const { return {toWidget(box.topLeft()), box.size() * zoom}; }
  QPointF toScene(const QPointF& point) const { return (point - offset) / zoom; }
  QRectF toScene(const QRectF& box) const { return {toScene(box.topLeft()), box.size() / zoom}; }
  QTransform transform() const { return {zoom, 0, 0, zoom, offset.x(), offset.y()}; }
  // Moves so that a point of the scene is at a point of the widget.
  void pin(const QPointF& inScene, const QPointF& inWidget) { offset = inWidget - inScene * zoom; }

  bool operator==(const Camera&) const = default;
};

}  // namespace hloscope::views
