#include "views/annotations/annotation_painter.h"

#include <QPainter>
#include <algorithm>

#include "views/graph/scene_painter.h"

namespace hloscope::views {
namespace {

// After Okabe and Ito's palette for colour-blind readers, made darker or lighter for thin lines.
constexpr std::array<QRgb, kInkNames.size()> kLightInks{0xc98200, 0x0072b2, 0x00875f, 0xc4440a,
                                                        0xa8508a};
constexpr std::array<QRgb, kInkNames.size()> kDarkInks{0xf0b429, 0x56b4e9, 0x35c79a, 0xff8552,
                                                       0xe09ac4};

QColor faded(QColor color, float opacity) {
  color.setAlphaF(opacity);
  return color;
}

void paintArrow(QPainter& painter, const std::vector<QPointF>& points, const QColor& ink) {
  constexpr double kHeadLength = 12, kHeadHalfWidth = 5;
  const QPointF tip = points.back();
  size_t count = points.size();
  while (count > 2 && QLineF(points[count - 1], tip).length() < kHeadLength) --count;
  const QLineF last(points[count - 1], tip);
  const QPointF along = (tip - last.p1()) / std::max(last.length(), 0.01);
  const QPointF base = tip - along * kHeadLength;
  const QPointF across = QPointF(-along.y(), along.x()) * kHeadHalfWidth;
  painter.setPen(QPen(ink, 2.4, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  painter.drawPolyline(QPolygonF(QList(points.data(), points.data() + count) << base));
  painter.setPen(Qt::NoPen);
  painter.setBrush(ink);
  painter.drawPolygon(QPolygonF({tip, base + across, base - across}));
}

void paintSurrounds(QPainter& painter, const PlacedAnnotation& item) {
  const QColor ink = colorOf(item.ink);
  if (!item.frame.isEmpty()) {
    painter.setPen(QPen(ink, 1.6, Qt::DashLine, Qt::FlatCap));
    painter.setBrush(faded(ink, 0.05F));
    painter.drawRoundedRect(item.frame, 9, 9);
  }
  painter.setPen(QPen(faded(ink, 0.75F), item.frame.isEmpty() ? 4 : 2));
  painter.setBrush(Qt::NoBrush);
  for (const QRectF& halo : item.halos) painter.drawRoundedRect(halo, 9, 9);
}

void paintLines(QPainter& painter, const PlacedAnnotation& item) {
  const QColor ink = colorOf(item.ink);
  if (!item.arrow.empty()) paintArrow(painter, item.arrow, ink);
  for (const QLineF& leader : item.leaders()) {
    painter.setPen(QPen(ink, 1.2));
    painter.setBrush(ink);
    painter.drawLine(leader);
    if (item.kind == Annotation::Kind::Note) painter.drawEllipse(leader.p2(), 2.2, 2.2);
  }
}

void paintText(QPainter& painter, const PlacedAnnotation& item) {
  if (item.lines.empty()) return;
  drawBox(painter, item.label, paperOf(item.ink), colorOf(item.ink), 1.2);
  QRectF line(item.label.left() + kNotePaddingX, item.label.top() + kNotePaddingY,
              item.label.width() - kNotePaddingX, kLineHeight);
  for (const QString& text : item.lines) {
    drawLabel(painter, line, text, item.face, theme().ink);
    line.translate(0, kLineHeight);
  }
}

void paintPick(QPainter& painter, const PlacedAnnotation& item) {
  std::vector<QRectF> boxes = item.halos;
  if (!item.frame.isEmpty()) boxes = {item.frame};
  if (!item.arrow.empty())
    boxes = {QPolygonF(QList(item.arrow.begin(), item.arrow.end())).boundingRect()};
  if (!item.lines.empty()) boxes = {item.label};
  QPen pen(theme().accent, 2, Qt::DotLine);
  pen.setCosmetic(true);
  painter.setPen(pen);
  painter.setBrush(Qt::NoBrush);
  for (const QRectF& box : boxes) painter.drawRoundedRect(box.adjusted(-4, -4, 4, 4), 7, 7);
}

}  // namespace

QColor colorOf(Annotation::Ink ink) {
  return (theme().dark ? kDarkInks : kLightInks)[static_cast<size_t>(ink)];
}

QColor paperOf(Annotation::Ink ink) { return tint(colorOf(ink), theme().dark ? 0.18 : 0.11); }

void paintAnnotations(QPainter& painter, const Scene& scene, double zoom,
                      const AnnotationLayer& layer, std::optional<size_t> picked) {
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  for (const PlacedAnnotation& item : layer.items) paintSurrounds(painter, item);
  // So that a node keeps its own fill, and its badge and its tag lie above a halo.
  for (const PlacedAnnotation& item : layer.items)
    for (const int index : item.nodes)
      if (const SceneNode& node = scene.nodes()[index];
          !node.open && (!item.halos.empty() || !item.frame.isEmpty()))
        paintNode(painter, node, node.box, zoom);
  for (const PlacedAnnotation& item : layer.items) paintLines(painter, item);
  for (const PlacedAnnotation& item : layer.items) paintText(painter, item);
  for (const PlacedAnnotation& item : layer.items)
    if (item.index == picked) paintPick(painter, item);
  painter.restore();
}

const PlacedAnnotation* annotationAt(const AnnotationLayer& layer, const QPointF& point,
                                     double reach) {
  for (const PlacedAnnotation& item : layer.items)
    if (item.label.contains(point)) return &item;
  // No further inwards than the node, whose clicks are its own.
  const auto isOnBorder = [&](const QRectF& box) {
    return !box.isEmpty() && box.adjusted(-reach, -reach, reach, reach).contains(point) &&
           !box.adjusted(4, 4, -4, -4).contains(point);
  };
  for (const PlacedAnnotation& item : layer.items) {
    if (isOnBorder(item.frame) || std::ranges::any_of(item.halos, isOnBorder)) return &item;
    for (size_t end = 1; end < item.arrow.size(); ++end)
      if (const QRectF piece = QRectF(item.arrow[end - 1], item.arrow[end]).normalized();
          piece.adjusted(-reach, -reach, reach, reach).contains(point))
        return &item;
  }
  return nullptr;
}

}  // namespace hloscope::views
