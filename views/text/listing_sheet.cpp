#include "views/text/listing_sheet.h"

#include <QPainter>

#include "views/common/theme.h"
#include "views/text/line_style.h"

namespace hloscope::views {
namespace {

constexpr double kTop = 32, kRowHeight = 16;

void drawLine(QPainter& painter, const QRectF& box, const ListingLine& line) {
  const auto cut = [&](int start, int end) {
    const double left = box.left() + textWidth(line.text.left(start), Face::Mono);
    return QRectF(left, box.top(), textWidth(line.text.mid(start, end - start), Face::Mono) + 1,
                  box.height()) &
           box;
  };
  const auto write = [&](int start, int end, const QColor& ink) {
    // An SVG viewer would drop the spaces that a text begins with.
    while (start < end && line.text[start] == ' ') ++start;
    if (const QRectF room = cut(start, end); start < end && !room.isEmpty())
      drawLabel(painter, room, line.text.mid(start, end - start), Face::Mono, ink);
  };
  const QList<QTextLayout::FormatRange> ranges = formatsOf(line);
  for (const auto& [start, length, format] : ranges)
    if (format.hasProperty(QTextFormat::BackgroundBrush))
      painter.fillRect(cut(start, start + length), format.background());
  int written = 0;
  for (const auto& [start, length, format] : ranges) {
    if (!format.hasProperty(QTextFormat::ForegroundBrush)) continue;
    write(written, start, theme().ink);
    written = start + length;
    write(start, written, format.foreground().color());
  }
  write(written, static_cast<int>(line.text.size()), theme().ink);
}

}  // namespace

ListingSheet::ListingSheet(std::vector<ListingPtr> listings) : listings_(std::move(listings)) {
  std::erase(listings_, nullptr);
  for (const ListingPtr& listing : listings_) {
    rows_ = std::max(rows_, std::ssize(listing->lines));
    for (const ListingLine& line : listing->lines) lastNumber_ = std::max(lastNumber_, line.number);
  }
}

double ListingSheet::height() const {
  return kTop + static_cast<double>(rows_) * kRowHeight + kSheetMargin;
}

void ListingSheet::paint(QPainter& painter, const Exposure& exposure) const {
  const double gutter = gutterWidth(lastNumber_);
  const double width =
      (exposure.visible.width() - kSheetMargin) / static_cast<double>(listings_.size());
  QRectF column(kSheetMargin, 4, width - kSheetMargin, kTop - 8);
  for (const ListingPtr& listing : listings_) {
    drawLabel(painter, column, listing->caption, Face::Bold, theme().ink);
    const auto [first, last] =
        visibleRows(exposure.visible, kTop, kRowHeight, std::ssize(listing->lines));
    for (int64_t index = first; index < last; ++index) {
      const ListingLine& line = listing->lines[index];
      const QRectF row(column.left(), kTop + static_cast<double>(index) * kRowHeight,
                       column.width(), kRowHeight);
      painter.fillRect(row, backgroundOf(line));
      drawGutter(painter, {row.topLeft(), QSizeF(gutter, kRowHeight)}, line);
      drawLine(painter, row.adjusted(gutter, 0, 0, 0), line);
    }
    column.translate(width, 0);
  }
}

}  // namespace hloscope::views
