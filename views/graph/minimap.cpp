#include "views/graph/minimap.h"

#include <QPainter>
#include <algorithm>

namespace hloscope::views {
namespace {

// A long strip of a graph is stretched to the least size, or it would be a line.
constexpr QSizeF kMostSize(84, 120), kLeastSize(40, 40);
constexpr double kInset = 10, kOversampling = 2;

QRectF scaled(const QRectF& box, const QSizeF& from, const QSizeF& to, double least) {
  const double x = to.width() / from.width();
  const double y = to.height() / from.height();
  QRectF result(0, 0, std::max(box.width() * x, least), std::max(box.height() * y, least));
  result.moveCenter({box.center().x() * x, box.center().y() * y});
  return result;
}

}  // namespace

Minimap::Minimap(const Scene& scene)
    : sceneSize_(scene.bounds().size()),
      size_(sceneSize_.scaled(kMostSize, Qt::KeepAspectRatio).expandedTo(kLeastSize).toSize()),
      image_((size_ * kOversampling).toSize(), QImage::Format_RGB32) {
  image_.fill(theme().paper);
  QPainter painter(&image_);
  for (const SceneNode& node : scene.nodes()) {
    QColor fill = colorOf(node.shade);
    if (!fill.isValid() || fill == theme().paper)
      fill = node.isGroup() ? tint(theme().accent, 0.5) : tint(theme().faint, 0.7);
    if (node.mark != Mark::None && node.shade.heat < 0) fill = colorOf(node.mark);
    painter.fillRect(scaled(node.box, sceneSize_, image_.size(), 1).toRect(),
                     tint(fill, node.open ? 0.2 : 0.9));
  }
}

QRectF Minimap::place(const QRectF& stage, const QRectF& inView) const {
  if (image_.isNull() || inView.adjusted(-20, -20, 20, 20).contains(QRectF({0, 0}, sceneSize_)) ||
      stage.height() < 1.5 * size_.height() || stage.width() < 2.5 * size_.width())
    return {};
  return {stage.bottomRight() - QPointF(size_.width() + kInset, size_.height() + kInset), size_};
}

void Minimap::paint(QPainter& painter, const QRectF& place, const QRectF& inView,
                    std::span<const QRectF> found) const {
  if (place.isEmpty()) return;
  painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
  drawBox(painter, place.adjusted(-3.5, -3.5, 3.5, 3.5), theme().paper, theme().faint);
  painter.drawImage(place, image_);
  for (const QRectF& box : found)
    painter.fillRect(scaled(box, sceneSize_, size_, 3).translated(place.topLeft()), theme().match);
  QColor glass = theme().accent;
  glass.setAlpha(28);
  painter.setPen(QPen(theme().accent, 1.2));
  painter.setBrush(glass);
  painter.drawRect(scaled(inView, sceneSize_, size_, 4).translated(place.topLeft()) & place);
}

QPointF Minimap::toScene(const QRectF& place, const QPointF& point) const {
  return scaled({point - place.topLeft(), QSizeF(0, 0)}, size_, sceneSize_, 0).center();
}

}  // namespace hloscope::views
