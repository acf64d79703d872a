#include <QPainter>
#include <algorithm>

#include "views/graph/inks.h"
#include "views/graph/scene_painter.h"

namespace hloscope::views {
namespace {

using Role = SceneLine::Role;

QColor fillOf(const SceneNode& node) {
  const QColor shade = colorOf(node.shade);
  if (node.dead || node.ghost) return theme().panel;
  if (node.isGroup() && (node.open || !shade.isValid()))
    return tint(theme().accent, node.open ? 0.035 : 0.13);
  if (!shade.isValid()) return theme().paper;
  return node.open ? tint(shade, inkOn(shade) == inkOn(theme().paper) ? 0.28 : 0.1) : shade;
}

bool isMarked(const SceneNode& node) {
  return node.mark != Mark::None && !(node.isGroup() && node.open);
}

QColor borderOf(const SceneNode& node) {
  if (isMarked(node)) return colorOf(node.mark);
  return node.isGroup() ? tint(theme().accent, node.open ? 0.45 : 0.8) : edgeInk();
}

// A group is square, which tells it from an instruction. An open one can fill the screen, where
// smoothing it would cost more than all else.
void paintFrame(QPainter& painter, const QRectF& box, const QColor& fill, const QColor& border,
                double width) {
  const bool smooth = painter.testRenderHint(QPainter::Antialiasing);
  painter.setRenderHint(QPainter::Antialiasing, false);
  painter.fillRect(box, fill);
  painter.setPen(QPen(border, width, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
  painter.setBrush(Qt::NoBrush);
  painter.drawRect(box);
  painter.setRenderHint(QPainter::Antialiasing, smooth);
}

void paintLabel(QPainter& painter, const SceneNode& node, const QRectF& box, const QColor& fill,
                bool faint, std::span<const InstrId> selectedIds) {
  const QColor ink = faint ? theme().muted : inkOn(fill);
  // The theme's other inks are legible only on what is about as light as its paper.
  const bool onPaper = std::abs(qGray(fill.rgb()) - qGray(theme().paper.rgb())) < 36;
  const auto lineBox = [&](size_t line) {
    return QRectF(node.lineBox(line).topLeft() - node.box.topLeft() + box.topLeft(),
                  QSizeF(box.width() - 2 * kNodePaddingX, kLineHeight));
  };
  for (size_t index = 0; index < node.lines.size(); ++index) {
    const SceneLine& line = node.lines[index];
    const QRectF place = lineBox(index);
    QColor lineInk = ink;
    if (onPaper && line.role == Role::Stub) lineInk = theme().accent;
    if (onPaper && line.role == Role::Inlined) lineInk = theme().muted;
    if (line.role == Role::Inlined && std::ranges::count(selectedIds, line.id) > 0) {
      painter.fillRect(place.adjusted(-3, 0, 3, 0), theme().selected);
      lineInk = theme().ink;
    }
    drawLabel(painter, place, line.text, line.face(), lineInk);
    drawBadge(painter, {box.left() + 2, place.center().y()}, line.mark, 0.7);
  }
  if (node.openable)
    drawLabel(painter, lineBox(0).translated(3, 0), node.open ? "▾" : "▸", Face::Title, ink,
              Qt::AlignRight);
}

}  // namespace

void paintNode(QPainter& painter, const SceneNode& node, const QRectF& box, double zoom,
               std::span<const InstrId> selectedIds) {
  const bool marked = isMarked(node);
  const QColor fill = fillOf(node);
  const QColor border = borderOf(node);
  if (zoom < kTextZoom) {
    painter.setPen(QPen(border, 0));
    painter.setBrush(marked && !node.open && node.shade.heat < 0 ? tint(border, 0.6) : fill);
    painter.drawRect(box);
    return;
  }
  const double frameWidth = marked ? 2 : zoom > 1.5 ? 1 : 0;
  // Like a pile of cards.
  if (node.repeated && !node.open)
    for (const double depth : {6.0, 3.0})
      paintFrame(painter, box.translated(depth, depth), fill, border, 0);
  const bool faint =
      node.dead || node.ghost || (!node.isGroup() && node.members[0].instruction->isStandIn());
  if (faint)
    drawFaintBox(painter, box, marked ? border : QColor());
  else if (node.isGroup())
    paintFrame(painter, box, fill, border, frameWidth);
  else
    drawBox(painter, box, fill, border, marked ? 2 : 0.8);
  paintLabel(painter, node, box, faint ? theme().panel : fill, faint, selectedIds);
  paintNodeTags(painter, node, box);
}

void paintNodeTags(QPainter& painter, const SceneNode& node, const QRectF& box) {
  // Below, it hides no arrowhead; but an open node's would meet that of its last box.
  if (!node.tag.isEmpty())
    drawTag(painter,
            node.open ? box.topRight() + QPointF(4, -3) : box.bottomRight() + QPointF(4, 4),
            node.tag, theme().paper, theme().ink);
  if (isMarked(node)) drawBadge(painter, box.topLeft() + QPointF(1, 1), node.mark);
}

}  // namespace hloscope::views
