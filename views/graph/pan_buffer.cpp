#include "views/graph/pan_buffer.h"

#include <QPainter>

#include "views/common/theme.h"

namespace hloscope::views {
namespace {

constexpr double kMargin = 256;

}  // namespace

void PanBuffer::paint(QPainter& painter, const Camera& camera, const QRectF& area,
                      const Draw& draw) {
  const double ratio = painter.device()->devicePixelRatio();
  // On whole pixels, where a copy is sharp and quick.
  const auto place = [&] {
    return QRectF(QPointF(((camera.offset - camera_.offset) * ratio).toPoint()) / ratio,
                  pixels_.deviceIndependentSize());
  };
  if (camera.zoom != camera_.zoom || pixels_.devicePixelRatio() != ratio ||
      !place().contains(area)) {
    const QRectF wider = area.adjusted(-kMargin, -kMargin, kMargin, kMargin);
    if (const QSize size = (wider.size() * ratio).toSize(); pixels_.size() != size)
      pixels_ = QPixmap(size);
    pixels_.setDevicePixelRatio(ratio);
    pixels_.fill(theme().paper);
    camera_ = {camera.zoom, camera.offset - wider.topLeft()};
    QPainter buffer(&pixels_);
    buffer.setTransform(camera_.transform());
    draw(buffer, camera.toScene(wider));
  }
  painter.drawPixmap(place().topLeft(), pixels_);
}

}  // namespace hloscope::views
