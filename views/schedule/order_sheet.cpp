#include "views/schedule/order_sheet.h"

#include <QPainter>
#include <QPainterPath>
#include <algorithm>

#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/schedule/memory_chart.h"

namespace hloscope::views {
namespace {

constexpr double kTop = 30, kRowHeight = 21, kLinksWidth = 84, kBarWidth = 56, kBytesWidth = 64;

double topOf(int64_t position) { return kTop + static_cast<double>(position) * kRowHeight; }

}  // namespace

OrderSheet::OrderSheet(ComparisonPtr comparison, Sides sides)
    : comparison_(std::move(comparison)), sides_(comparison_->visible(sides)) {
  const ScheduleDiff& diff = comparison_->schedule;
  moved_[0].resize(diff.before.order.size());
  moved_[1].resize(diff.after.order.size());
  for (const SchedulePair& pair : diff.pairs)
    moved_[0][pair.before] = moved_[1][pair.after] = pair.moved;
  peakBytes_ = std::max({peakBytes_, diff.before.peakBytes, diff.after.peakBytes});
}

double OrderSheet::height() const {
  int64_t rows = 0;
  for (const Side side : sides_)
    rows = std::max(rows, std::ssize(profileOf(*comparison_, side).order));
  return topOf(rows) + kSheetMargin;
}

QRectF OrderSheet::column(size_t index, double width) const {
  const double usable = width - 2 * kSheetMargin;
  const double each = sides_.size() == 1 ? usable : (usable - kLinksWidth) / 2;
  return {kSheetMargin + static_cast<double>(index) * (each + kLinksWidth), 0, each, height()};
}

void OrderSheet::paint(QPainter& painter, const Exposure& exposure) const {
  for (size_t index = 0; index < sides_.size(); ++index) paintColumn(painter, index, exposure);
  if (sides_.size() == 2) paintLinks(painter, exposure);
}

void OrderSheet::paintColumn(QPainter& painter, size_t index, const Exposure& exposure) const {
  const Side side = sides_[index];
  const std::vector<InstrId>& order = profileOf(*comparison_, side).order;
  const QRectF area = column(index, exposure.visible.width());
  const QRectF title(area.left(), 4, area.width(), kTop - 6);
  drawLabel(painter, title.adjusted(0, 0, -76, 0), comparison_->caption(side), Face::Bold,
            theme().ink);
  drawLabel(painter, title.adjusted(0, 0, -4, 0), "bytes alive", Face::Small, theme().muted,
            Qt::AlignRight);
  painter.fillRect(QRectF(area.left(), kTop - 2, area.width(), 1), theme().rule);

  const auto [first, last] = visibleRows(exposure.visible, kTop, kRowHeight, std::ssize(order));
  for (int64_t position = first; position < last; ++position) {
    const QRectF row(area.left(), topOf(position), area.width(), kRowHeight - 1);
    if (exposure.isSelected(order[position]))
      painter.fillRect(row, theme().selected);
    else if (moved_[static_cast<size_t>(side)][position])
      painter.fillRect(row, tint(theme().changed, 0.09));
    paintRow(painter, row, side, position);
  }
}

void OrderSheet::paintRow(QPainter& painter, const QRectF& row, Side side, int64_t position) const {
  const MemoryProfile& profile = profileOf(*comparison_, side);
  const ComparedModule& compared = comparison_->side(side);
  const Instruction& instruction = (*compared.module)[profile.order[position]];
  const double numberWidth = textWidth(QString::number(profile.order.size()), Face::Small) + 6;
  drawLabel(painter, {row.left(), row.top(), numberWidth, row.height()}, QString::number(position),
            Face::Small, theme().muted, Qt::AlignRight);

  const QRectF sign(row.left() + numberWidth + 2, row.top(), 16, row.height());
  const Mark mark = compared.markOf(instruction.id);
  if (moved_[static_cast<size_t>(side)][position])
    drawLabel(painter, sign, "↕", Face::Bold, theme().changed, Qt::AlignHCenter);
  else if (mark == Mark::Added || mark == Mark::Removed)
    drawLabel(painter, sign, glyphOf(mark), Face::Bold, colorOf(mark), Qt::AlignHCenter);

  // In a narrow column the name needs the bar's room.
  const double barWidth = std::clamp(row.width() - 290, 0.0, kBarWidth);
  QRectF text(sign.topRight(), QPointF(row.right() - barWidth - kBytesWidth - 10, row.bottom()));
  text.setLeft(text.left() + 8 +
               drawLabel(painter, text, shown(instruction.name), Face::Body,
                         isLaunch(instruction) ? theme().ink : theme().muted));
  QString detail = shown(instruction.opcode());
  if (sides_.size() == 1) detail += "  " + shapeText(instruction.shape, 200);
  if (textWidth(shown(instruction.opcode()), Face::Small) <= text.width())
    drawLabel(painter, text, detail, Face::Small, theme().muted);

  const int64_t bytes = profile.liveBytes[position];
  const bool atPeak = bytes == profile.peakBytes;
  const QColor hue = side == Side::Before ? theme().muted : theme().accent;
  painter.fillRect(
      QRectF(row.right() - barWidth - kBytesWidth - 4, row.top() + 6,
             barWidth * static_cast<double>(bytes) / static_cast<double>(peakBytes_), 8),
      tint(hue, atPeak ? 1 : 0.4));
  drawLabel(painter, row.adjusted(0, 0, -4, 0), bytesText(bytes), Face::Small,
            atPeak ? theme().ink : theme().muted, Qt::AlignRight);
}

void OrderSheet::paintLinks(QPainter& painter, const Exposure& exposure) const {
  const ScheduleDiff& diff = comparison_->schedule;
  const double left = column(0, exposure.visible.width()).right();
  const QRectF area = exposure.visible.adjusted(0, -kRowHeight, 0, kRowHeight);
  const auto inView = [&](double y) { return y >= area.top() && y <= area.bottom(); };
  // Moves go on top. A link with neither end in view would only be clutter.
  for (const bool moves : {false, true}) {
    for (const SchedulePair& pair : diff.pairs) {
      const double from = topOf(pair.before) + kRowHeight / 2;
      const double to = topOf(pair.after) + kRowHeight / 2;
      if (pair.moved != moves || (!inView(from) && !inView(to))) continue;
      QPen pen = moves ? QPen(tint(theme().changed, 0.8), 1.3) : QPen(theme().rule, 1);
      if (exposure.isSelected(diff.after.order[pair.after])) pen = QPen(theme().accent, 2.2);
      const double middle = left + kLinksWidth / 2;
      QPainterPath path({left, from});
      path.cubicTo({middle, from}, {middle, to}, {left + kLinksWidth, to});
      painter.strokePath(path, pen);
    }
  }
}

std::vector<InstrId> OrderSheet::instructionsAt(const QPointF& point, double width) const {
  for (size_t index = 0; index < sides_.size(); ++index) {
    const std::vector<InstrId>& order = profileOf(*comparison_, sides_[index]).order;
    const auto row = rowAt(point.y(), kTop, kRowHeight, std::ssize(order));
    if (row && column(index, width).contains(point)) return {order[*row]};
  }
  return {};
}

std::optional<double> OrderSheet::locate(InstrId id) const {
  for (const Side side : {sides_.back(), sides_.front()}) {
    const std::vector<InstrId>& order = profileOf(*comparison_, side).order;
    if (const auto found = std::ranges::find(order, id); found != order.end())
      return topOf(found - order.begin());
  }
  return std::nullopt;
}

}  // namespace hloscope::views
