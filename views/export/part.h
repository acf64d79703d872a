#pragma once

#include <QSizeF>
#include <QStringList>
#include <functional>
#include <limits>
#include <vector>

#include "views/common/theme.h"

// Rectangles that draw themselves, and the ways to make a page of them.

namespace hloscope::views {

// For a format that can be enlarged at will, in which nothing is too small to draw.
inline constexpr double kFullDetail = std::numeric_limits<double>::infinity();

struct Part {
  QSizeF size{0, 0};
  // `scale` is the device's pixels for each unit, which sets a graph's level of detail.
  std::function<void(QPainter& painter, double scale)> paint = [](QPainter&, double) {};
};

// Each at its place, on a part of that size.
Part collage(QSizeF size, std::vector<std::pair<QPointF, Part>> parts);
// From the top left, with a gap between any two that are not empty.
Part join(std::vector<Part> parts, Qt::Orientation direction, double gap = 0);
Part scaled(Part part, double factor);
Part rule(QSizeF size);
Part paragraph(const QString& text, Face face, QColor Theme::* ink, double width);

}  // namespace hloscope::views
