#include "views/schedule/order_sheet.h"

#include <QPainter>
#include <QPainterPath>
#include <algorithm>

#include "views/common/theme.h"
#include "views/common/wording.h"

namespace hloscope::views {
namespace {

constexpr double kTop = 30, kRowHeight = 21, kLinksWidth = 84, kBarWidth = 56, kBytesWidth = 64;

double topOf(int64_t position) { return kTop + static_cast<double>(position) * kRowHeight; }

}  // namespace

OrderSheet::OrderSheet(ComparisonPtr comparison, Sides sides, bool overlaid)
    : comparison_(std::move(comparison)),
      sides_(comparison_->visible(sides)),
      overlaid_(overlaid && sides_.size() == 2) {
  const ScheduleDiff& diff = comparison_->schedule;
  moved_[0].resize(diff.before.order.size());
  moved_[1].resize(diff.after.order.size());
  for (const SchedulePair& pair : diff.pairs)
    moved_[0][pair.before] = moved_[1][pair.after] = pair.moved;
  peakBytes_ = std::max({peakBytes_, diff.before.peakBytes, diff.after.peakBytes});
  if (overlaid_) {
    merge();
    return;
  }
  for (const Side side : sides_) {
    std::vector<Moment>& rows = columns_.emplace_back();
    while (rows.size() < profileOf(*comparison_, side).order.size())
      rows.push_back({side, std::ssize(rows)});
  }
}

// What stayed is listed once.
void OrderSheet::merge() {
  std::vector<Moment>& rows = columns_.emplace_back();
  const auto addUpTo = [&](Side side, int64_t end) {
    for (auto& merged = merged_[static_cast<size_t>(side)]; std::ssize(merged) < end;) {
      rows.push_back({side, std::ssize(merged)});
      merged.push_back(std::ssize(rows) - 1);
    }
  };
  for (const SchedulePair& pair : comparison_->schedule.pairs) {
    if (pair.moved) continue;
    addUpTo(Side::Before, pair.before);
    addUpTo(Side::After, pair.after + 1);
    merged_[0].push_back(merged_[1].back());
  }
  addUpTo(Side::Before, std::ssize(moved_[0]));
  addUpTo(Side::After, std::ssize(moved_[1]));
}

int64_t OrderSheet::rowOf(Moment moment) const {
  return overlaid_ ? merged_[static_cast<size_t>(moment.side)][moment.position] : moment.position;
}

bool OrderSheet::hasMoved(Moment moment) const {
  return moved_[static_cast<size_t>(moment.side)][moment.position];
}

double OrderSheet::height() const {
  return topOf(std::max(std::ssize(columns_.front()), std::ssize(columns_.back()))) + kSheetMargin;
}

QRectF OrderSheet::column(size_t index, double width) const {
  const QRectF all(kSheetMargin, 0, width - 2 * kSheetMargin, height());
  if (columns_.size() == 1) return all.adjusted(overlaid_ ? kLinksWidth : 0, 0, 0, 0);
  const double other = (all.width() + kLinksWidth) / 2;
  return index == 0 ? all.adjusted(0, 0, -other, 0) : all.adjusted(other, 0, 0, 0);
}

void OrderSheet::paint(QPainter& painter, const Exposure& exposure) const {
  for (size_t index = 0; index < columns_.size(); ++index) paintColumn(painter, index, exposure);
  if (sides_.size() == 2) paintLinks(painter, exposure);
}

void OrderSheet::paintColumn(QPainter& painter, size_t index, const Exposure& exposure) const {
  const std::vector<Moment>& rows = columns_[index];
  const QRectF area = column(index, exposure.visible.width());
  const QRectF title(area.left(), 4, area.width(), kTop - 6);
  drawLabel(painter, title.adjusted(0, 0, -76, 0),
            overlaid_ ? comparison_->caption(Side::After) + ", with the old places struck out"
                      : comparison_->caption(sides_[index]),
            Face::Bold, theme().ink);
  drawLabel(painter, title.adjusted(0, 0, -4, 0), "bytes alive", Face::Small, theme().muted,
            Qt::AlignRight);
  painter.fillRect(QRectF(area.left(), kTop - 2, area.width(), 1), theme().rule);

  const auto [first, last] = visibleRows(exposure.visible, kTop, kRowHeight, std::ssize(rows));
  for (int64_t at = first; at < last; ++at) {
    const QRectF row(area.left(), topOf(at), area.width(), kRowHeight - 1);
    if (exposure.isSelected(instructionAt(*comparison_, rows[at]).id))
      painter.fillRect(row, theme().selected);
    else if (hasMoved(rows[at]) && !(overlaid_ && rows[at].side == Side::Before))
      painter.fillRect(row, tint(theme().changed, 0.09));
    paintRow(painter, row, rows[at]);
  }
}

void OrderSheet::paintRow(QPainter& painter, const QRectF& row, Moment moment) const {
  const auto [side, position] = moment;
  const MemoryProfile& profile = profileOf(*comparison_, side);
  const Instruction& instruction = instructionAt(*comparison_, moment);
  const double numberWidth = textWidth(QString::number(columns_[0].size()), Face::Small) + 10;
  const QRectF sign(row.left() + numberWidth + 2, row.top(), 16, row.height());
  const Mark mark = comparison_->side(side).markOf(instruction.id);
  const bool trace = overlaid_ && side == Side::Before;
  if (hasMoved(moment) && !trace)
    drawLabel(painter, sign, "↕", Face::Bold, theme().changed, Qt::AlignHCenter);
  else if (mark == Mark::Added || mark == Mark::Removed)
    drawLabel(painter, sign, glyphOf(mark), Face::Bold, colorOf(mark), Qt::AlignHCenter);
  if (trace) {
    const double taken = drawLabel(painter, {sign.topRight(), row.bottomRight()},
                                   shown(instruction.name), Face::Body, theme().faint);
    return painter.fillRect(QRectF(sign.right(), row.center().y(), taken, 1), theme().faint);
  }
  drawLabel(painter, {row.left(), row.top(), numberWidth, row.height()}, QString::number(position),
            Face::Small, theme().muted, Qt::AlignRight);

  // In a narrow column the name needs the bar's room.
  const double barWidth = std::clamp(row.width() - 290, 0.0, kBarWidth);
  QRectF text(sign.topRight(), QPointF(row.right() - barWidth - kBytesWidth - 10, row.bottom()));
  text.setLeft(text.left() + 8 +
               drawLabel(painter, text, shown(instruction.name), Face::Body,
                         isLaunch(instruction) ? theme().ink : theme().muted));
  QString detail = shown(instruction.opcode());
  if (columns_.size() == 1) detail += "  " + shapeText(instruction.shape, 200);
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
  const QRectF first = column(0, exposure.visible.width());
  const double start = overlaid_ ? first.left() : first.right();
  const double end = overlaid_ ? start : start + kLinksWidth;
  const QRectF area = exposure.visible.adjusted(0, -kRowHeight, 0, kRowHeight);
  const auto inView = [&](double y) { return y >= area.top() && y <= area.bottom(); };
  // Moves go on top. A link with neither end in view would only be clutter.
  for (const bool moves : {false, true}) {
    for (const SchedulePair& pair : diff.pairs) {
      if (pair.moved != moves || (overlaid_ && !moves)) continue;
      const double from = topOf(rowOf({Side::Before, pair.before})) + kRowHeight / 2;
      const double to = topOf(rowOf({Side::After, pair.after})) + kRowHeight / 2;
      if (!inView(from) && !inView(to)) continue;
      QPen pen = moves ? QPen(tint(theme().changed, 0.8), 1.3) : QPen(theme().rule, 1);
      if (exposure.isSelected(diff.after.order[pair.after])) pen = QPen(theme().accent, 2.2);
      const double bend = overlaid_
                              ? start - std::min(24 + std::abs(to - from) / 4, kLinksWidth * 1.3)
                              : (start + end) / 2;
      QPainterPath path({start, from});
      path.cubicTo({bend, from}, {bend, to}, {end, to});
      painter.strokePath(path, pen);
      if (overlaid_) drawArrowHead(painter, {bend, to}, {end + 4, to}, pen.color());
    }
  }
}

std::vector<InstrId> OrderSheet::instructionsAt(const QPointF& point, double width) const {
  for (size_t index = 0; index < columns_.size(); ++index) {
    const auto row = rowAt(point.y(), kTop, kRowHeight, std::ssize(columns_[index]));
    if (row && column(index, width).contains(point))
      return {instructionAt(*comparison_, columns_[index][*row]).id};
  }
  return {};
}

std::optional<double> OrderSheet::locate(InstrId id) const {
  for (const Side side : {sides_.back(), sides_.front()}) {
    const std::vector<InstrId>& order = profileOf(*comparison_, side).order;
    if (const auto found = std::ranges::find(order, id); found != order.end())
      return topOf(rowOf({side, found - order.begin()}));
  }
  return std::nullopt;
}

}  // namespace hloscope::views
