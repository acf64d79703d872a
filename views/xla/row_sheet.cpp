#include "views/xla/row_sheet.h"

#include <QFontMetricsF>
#include <QPainter>
#include <algorithm>

#include "views/common/theme.h"

namespace hloscope::views {
namespace {

constexpr double kTitlesTop = kHeadingHeight - 6;
constexpr double kRowsTop = kTitlesTop + RowSheet::kRowHeight;
constexpr double kGap = 12;

// In the middle, because names differ in their last number and places in their line.
QString shortened(const QString& text, double width) {
  if (textWidth(text, Face::Body) <= width) return text;
  return QFontMetricsF(fontOf(Face::Body)).elidedText(text, Qt::ElideMiddle, width - 2);
}

}  // namespace

double RowSheet::middleOf(int64_t row) {
  return kRowsTop + (static_cast<double>(row) + 0.5) * kRowHeight;
}

double RowSheet::height() const { return middleOf(rowCount()); }

std::vector<QRectF> RowSheet::boxes(double width) const {
  const std::vector<Column> all = columns();
  double left = width - 2 * kSheetMargin + kGap, shares = 0;
  for (const Column& column : all) {
    left -= column.width + kGap;
    shares += column.share;
  }
  std::vector<QRectF> boxes;
  boxes.reserve(all.size());
  for (const Column& column : all)
    boxes.emplace_back(boxes.empty() ? kSheetMargin : boxes.back().right() + kGap, kTitlesTop,
                       column.width + std::max(left, 120.0) * column.share / shares, kRowHeight);
  return boxes;
}

void RowSheet::paint(QPainter& painter, const Exposure& exposure) const {
  const double width = exposure.visible.width();
  drawHeading(painter, width, title(), subtitle());
  const std::vector<Column> all = columns();
  const std::vector<QRectF> titles = boxes(width);
  const auto alignment = [&](size_t column) {
    return all[column].right ? Qt::AlignRight : Qt::AlignLeft;
  };
  for (size_t column = 0; column < all.size(); ++column)
    drawLabel(painter, titles[column], all[column].title, Face::Small, theme().muted,
              alignment(column));
  painter.fillRect(QRectF(kSheetMargin, kRowsTop - 1, width - 2 * kSheetMargin, 1), theme().rule);

  const auto [first, last] = visibleRows(exposure.visible, kRowsTop, kRowHeight, rowCount());
  for (int64_t row = first; row < last; ++row) {
    const double top = middleOf(row) - kRowHeight / 2;
    if (std::ranges::any_of(instructionsOf(row),
                            [&](InstrId id) { return exposure.isSelected(id); }))
      painter.fillRect(QRectF(0, top, width, kRowHeight), theme().selected);
    const QStringList texts = cells(row);
    for (size_t column = 0; column < all.size(); ++column)
      if (const QRectF box = titles[column].translated(0, top - kTitlesTop);
          !paintCell(painter, box, row, column))
        drawLabel(painter, box, shortened(texts[static_cast<qsizetype>(column)], box.width()),
                  Face::Body, theme().ink, alignment(column));
  }
}

std::vector<InstrId> RowSheet::instructionsAt(const QPointF& point, double /*width*/) const {
  const std::optional<int64_t> row = rowAt(point.y(), kRowsTop, kRowHeight, rowCount());
  return row ? instructionsOf(*row) : std::vector<InstrId>();
}

std::optional<double> RowSheet::locate(InstrId id) const {
  for (int64_t row = 0; row < rowCount(); ++row)
    if (std::ranges::count(instructionsOf(row), id) > 0) return middleOf(row);
  return std::nullopt;
}

// Whatever a narrow column cuts off.
QString RowSheet::tipAt(const QPointF& point, double /*width*/) const {
  if (point.y() < kTitlesTop) return title() + '\n' + subtitle();
  const std::optional<int64_t> row = rowAt(point.y(), kRowsTop, kRowHeight, rowCount());
  if (!row) return {};
  const QStringList texts = cells(*row);
  QStringList lines;
  for (qsizetype at = 0; const Column& column : columns())
    if (const QString& text = texts[at++]; !text.isEmpty())
      lines << column.title + ": " + text.trimmed();
  return lines.join('\n');
}

}  // namespace hloscope::views
