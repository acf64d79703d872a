#include "views/export/part.h"

#include <QPainter>
#include <cmath>

#include "views/common/wrapping.h"

namespace hloscope::views {

Part collage(QSizeF size, std::vector<std::pair<QPointF, Part>> parts) {
  return {size, [parts = std::move(parts)](QPainter& painter, double scale) {
            for (const auto& [corner, part] : parts) {
              painter.save();
              painter.translate(corner);
              part.paint(painter, scale);
              painter.restore();
            }
          }};
}

Part join(std::vector<Part> parts, Qt::Orientation direction, double gap) {
  std::erase_if(parts, [](const Part& part) { return part.size.isEmpty(); });
  QRectF whole(0, 0, 0, 0);
  std::vector<std::pair<QPointF, Part>> placed;
  for (Part& part : parts) {
    const double before = placed.empty() ? 0 : gap;
    const QPointF corner = direction == Qt::Horizontal ? QPointF(whole.right() + before, 0)
                                                       : QPointF(0, whole.bottom() + before);
    whole |= QRectF(corner, part.size);
    placed.emplace_back(corner, std::move(part));
  }
  return collage(whole.size(), std::move(placed));
}

Part scaled(Part part, double factor) {
  return {part.size * factor,
          [paint = std::move(part.paint), factor](QPainter& painter, double scale) {
            painter.save();
            painter.scale(factor, factor);
            paint(painter, scale * factor);
            painter.restore();
          }};
}

Part rule(QSizeF size) {
  return {size, [size](QPainter& painter, double /*scale*/) {
            painter.fillRect(QRectF({0, 0}, size), theme().rule);
          }};
}

Part paragraph(const QString& text, Face face, QColor Theme::* ink, double width) {
  if (text.isEmpty()) return {};
  const QStringList lines = wrapText(text, face, width);
  const QSizeF line(widestOf(lines, face), std::round(fontOf(face).pixelSize() * 1.28));
  return {{line.width(), line.height() * static_cast<double>(lines.size())},
          [=](QPainter& painter, double /*scale*/) {
            QRectF box({0, 0}, line);
            for (const QString& each : lines) {
              drawLabel(painter, box, each, face, theme().*ink);
              box.translate(0, line.height());
            }
          }};
}

}  // namespace hloscope::views
