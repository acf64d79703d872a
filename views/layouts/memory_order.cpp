#include "views/layouts/memory_order.h"

#include <QPainter>
#include <algorithm>

#include "views/common/theme.h"
#include "views/common/wording.h"

namespace hloscope::views {
namespace {

constexpr double kCell = 13, kPictureWidth = 104, kOverlaidWidth = 150, kArrowWidth = 20;
constexpr int kCells = 4;

// Two dimensions of an array, as the rows and the columns of a picture.
struct Grid {
  Grid(const QPointF& corner, double width, const LayoutChange& change, Side side)
      : box(corner + QPointF((width - kCells * kCell) / 2, 15),
            QSizeF(kCells * kCell, kCells * kCell)),
        layout(side == Side::Before ? change.from.layout : change.to.layout) {
    // Normalising moves no data: the same picture has other numbers on its sides. Otherwise they
    // are the most minor pair that swaps places.
    const auto [was, is] = std::ranges::mismatch(change.from.layout, change.to.layout);
    const bool renumbered = change.kind == LayoutChange::Kind::Normalized;
    rows = renumbered ? layout[1] : std::min(*was, *is);
    columns = renumbered ? layout[0] : std::max(*was, *is);
  }

  QRectF cell(int run, int step) const {
    const bool alongRows = std::ranges::find(layout, columns) < std::ranges::find(layout, rows);
    const QPointF place = alongRows ? QPointF(step, run) : QPointF(run, step);
    return {box.topLeft() + place * kCell, QSizeF(kCell - 1, kCell - 1)};
  }

  QRectF box;
  const Layout& layout;
  int64_t rows, columns;
};

void drawCells(QPainter& painter, const Grid& grid, const QColor& hue) {
  for (int run = 0; run < kCells; ++run)
    for (int step = 0; step < kCells; ++step)
      painter.fillRect(grid.cell(run, step), tint(hue, 0.1 + 0.03 * (run * kCells + step)));
  const QRectF& box = grid.box;
  drawLabel(painter, {box.left(), box.top() - 15, box.width(), 14},
            QString("d%1").arg(grid.columns), Face::Small, theme().muted, Qt::AlignHCenter);
  drawLabel(painter, {box.left() - 26, box.top(), 22, box.height()}, QString("d%1").arg(grid.rows),
            Face::Small, theme().muted, Qt::AlignRight);
}

void drawRuns(QPainter& painter, const Grid& grid, const QPen& pen) {
  for (int run = 0; run < kCells; ++run) {
    const QPointF start = grid.cell(run, 0).center(), end = grid.cell(run, kCells - 1).center();
    painter.setPen(pen);
    painter.drawLine(start, end);
    drawArrowHead(painter, start, end + (end - start) / 10, pen.color());
  }
}

void drawCaption(QPainter& painter, const Grid& grid, double width, const QString& text) {
  drawLabel(painter, {grid.box.center().x() - width / 2, grid.box.bottom() + 2, width, 16}, text,
            Face::Mono, theme().ink, Qt::AlignHCenter);
}

void drawSide(QPainter& painter, const QPointF& corner, const LayoutChange& change, Side side) {
  const Grid grid(corner, kPictureWidth, change, side);
  drawCells(painter, grid, side == Side::Before ? theme().muted : theme().accent);
  drawRuns(painter, grid, QPen(theme().ink, 1));
  drawCaption(painter, grid, kPictureWidth, shown(layoutToString(grid.layout)));
}

void drawOverlaid(QPainter& painter, const QPointF& corner, const LayoutChange& change) {
  const Grid was(corner, kOverlaidWidth, change, Side::Before);
  const Grid is(corner, kOverlaidWidth, change, Side::After);
  drawCells(painter, is, theme().accent);
  drawRuns(painter, was, QPen(theme().muted, 1, Qt::DotLine));
  drawRuns(painter, is, QPen(theme().ink, 1.3));
  drawCaption(painter, is, kOverlaidWidth,
              shown(layoutToString(was.layout)) + "→" + shown(layoutToString(is.layout)));
}

}  // namespace

double memoryOrdersWidth(DiffStyle style) {
  if (style.sides != Sides::Both) return kPictureWidth;
  return style.overlaid ? kOverlaidWidth : 2 * kPictureWidth + kArrowWidth / 2;
}

void drawMemoryOrders(QPainter& painter, const QPointF& corner, const LayoutChange& change,
                      DiffStyle style) {
  if (style.sides != Sides::Both)
    return drawSide(painter, corner, change,
                    style.sides == Sides::Before ? Side::Before : Side::After);
  if (style.overlaid) return drawOverlaid(painter, corner, change);
  drawSide(painter, corner, change, Side::Before);
  drawLabel(painter,
            {corner.x() + kPictureWidth - kArrowWidth * 0.7, corner.y() + 15, kArrowWidth,
             kCells * kCell},
            "→", Face::Title, theme().faint, Qt::AlignHCenter);
  drawSide(painter, corner + QPointF(kPictureWidth + kArrowWidth / 2, 0), change, Side::After);
}

}  // namespace hloscope::views
