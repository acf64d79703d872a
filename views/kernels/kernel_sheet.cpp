#include "views/kernels/kernel_sheet.h"

#include <QPainter>
#include <array>
#include <utility>

#include "views/common/theme.h"

namespace hloscope::views {
namespace {

using Column = KernelReport::Column;

constexpr double kTitleHeight = 38, kRowHeight = 22, kNoteHeight = 16;
constexpr double kNumberWidth = 84;
// The leading time's column also gets whatever width is left.
constexpr std::array<double, Column::kColumnCount> kWidths{190, 105, 110, 80, 50,
                                                           85,  65,  115, 85, 75};
// What a narrow page does without, first to last.
constexpr std::array kDispensable{Column::Flops,   Column::Spread,   Column::OfCopy, Column::Kind,
                                  Column::Traffic, Column::Estimate, Column::Calls,  Column::Rate};

}  // namespace

void drawTimeBar(QPainter& painter, const QRectF& cell, double share, bool measured) {
  const bool beside = cell.width() > kNumberWidth + 50;
  const double length =
      std::max(std::round((cell.width() - (beside ? kNumberWidth + 10 : 18)) * share), 1.0);
  const QRectF bar =
      beside ? QRectF(cell.left() + 10.5, std::floor(cell.center().y()) - 4.5, length, 9)
             : QRectF(cell.right() - 8.5 - length, cell.bottom() - 3.5, length, 2);
  painter.save();
  painter.setPen(QPen(measured ? theme().accent : theme().faint, 1));
  painter.setBrush(measured ? theme().accent : theme().panel);
  painter.drawRect(bar);
  painter.restore();
}

void drawKernelHeading(QPainter& painter, double width, const QString& title,
                       const QStringList& notes) {
  drawHeading(painter, width, title, {});
  QRectF line(kSheetMargin, 34, width - 2 * kSheetMargin, kNoteHeight);
  for (const QString& note : notes) {
    drawLabel(painter, line, note, Face::Small, theme().muted);
    line.translate(0, kNoteHeight);
  }
}

KernelSheet::KernelSheet(KernelReport report)
    : report_(std::move(report)), rows_(report_.sorted(report_.leading(), Qt::DescendingOrder)) {}

double KernelSheet::top() const {
  return kHeadingHeight + kNoteHeight * static_cast<double>(report_.notes().size() - 1) +
         kTitleHeight;
}

double KernelSheet::height() const {
  return top() + static_cast<double>(rows_.size()) * kRowHeight + kSheetMargin;
}

void KernelSheet::paint(QPainter& painter, const Exposure& exposure) const {
  const double usable = exposure.visible.width() - 2 * kSheetMargin;
  drawKernelHeading(painter, exposure.visible.width(), report_.headline(), report_.notes());
  painter.fillRect(QRectF(kSheetMargin, top() - 2, usable, 1), theme().rule);
  double spare = usable;
  std::array<bool, Column::kColumnCount> kept{};
  for (size_t index = 0; index < kWidths.size(); ++index) {
    kept[index] = report_.has(static_cast<Column>(index));
    if (kept[index]) spare -= kWidths[index];
  }
  for (const Column column : kDispensable)
    if (spare < 0 && column != report_.leading() && std::exchange(kept[column], false))
      spare += kWidths[column];
  double left = kSheetMargin;
  for (size_t index = 0; index < kWidths.size(); ++index) {
    const auto column = static_cast<Column>(index);
    if (!kept[column]) continue;
    const double width = kWidths[index] + (column == report_.leading() ? spare : 0);
    paintColumn(painter, column, left, width, exposure.visible);
    left += width;
  }
}

void KernelSheet::paintColumn(QPainter& painter, Column column, double left, double width,
                              const QRectF& visible) const {
  const Qt::Alignment alignment = column <= Column::Kind ? Qt::AlignLeft : Qt::AlignRight;
  const double start = top();
  const QStringList title = report_.title(column).split('\n');
  for (qsizetype line = 0; line < title.size(); ++line)
    drawLabel(painter,
              {left, start - 6 - 15.0 * static_cast<double>(title.size() - line), width, 15},
              title[line], Face::Bold, theme().muted, alignment);

  const bool leading = column == report_.leading();
  const auto [first, last] = visibleRows(visible, start, kRowHeight, std::ssize(rows_));
  for (int64_t row = first; row < last; ++row) {
    const KernelTiming& kernel = report_.timings().kernels[rows_[row]];
    const QRectF cell(left, start + static_cast<double>(row) * kRowHeight, width, kRowHeight);
    drawLabel(painter, cell, report_.text(kernel, column), Face::Body,
              leading || column == Column::Name ? theme().ink : theme().muted, alignment);
    if (leading) drawTimeBar(painter, cell, report_.share(kernel), report_.measured());
  }
}

}  // namespace hloscope::views
