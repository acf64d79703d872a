#include "views/schedule/lifetime_sheet.h"

#include <QPainter>
#include <algorithm>
#include <map>

#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/source/source_index.h"

namespace hloscope::views {
namespace {

constexpr double kTitleHeight = 26, kTop = 48, kRowHeight = 21, kLaneGap = 12;
// Where the columns of size, source and life begin, as shares of the width.
constexpr double kSizeAt = 0.34, kSourceAt = 0.44, kLifeAt = 0.65;

QRectF part(const QRectF& line, double from, double to) {
  return {line.left() + from * line.width(), line.top(), (to - from) * line.width() - 8,
          line.height()};
}

// The lines' numbers say more than the end of the file's name.
void drawPlaces(QPainter& painter, QRectF box, const QString& places) {
  const QString file = places.section(':', 0, 0), lines = places.mid(file.size());
  const double kept = std::min(textWidth(lines, Face::Small), box.width() / 2);
  box.setLeft(box.left() +
              drawLabel(painter, box.adjusted(0, 0, -kept, 0), file, Face::Small, theme().muted));
  drawLabel(painter, box, lines, Face::Small, theme().muted);
}

bool takesMemory(const Buffer& buffer) { return !buffer.fixed && buffer.bytes > 0; }
size_t slotOf(Side side) { return static_cast<size_t>(side); }

}  // namespace

LifetimeSheet::LifetimeSheet(ComparisonPtr comparison, DiffStyle style,
                             std::optional<Moment> moment)
    : comparison_(std::move(comparison)),
      sides_(moment ? std::vector{moment->side} : comparison_->visible(style.sides)),
      oneLane_(style.overlaid || sides_.size() == 1),
      moment_(moment),
      sources_{SourceLines(*comparison_->before.module), SourceLines(*comparison_->after.module)} {
  for (const Side side : sides_)
    positions_ = std::max<double>(positions_, profileOf(*comparison_, side).order.size());
  moment ? listAlive() : listAll();
}

void LifetimeSheet::listAll() {
  std::map<std::pair<InstrId, int64_t>, size_t> rowsAfter;
  for (auto side = sides_.rbegin(); side != sides_.rend(); ++side) {
    const std::vector<Buffer>& buffers = profileOf(*comparison_, *side).buffers;
    for (int64_t index = 0; index < std::ssize(buffers); ++index) {
      const Buffer& buffer = buffers[index];
      if (!takesMemory(buffer)) continue;
      size_t row = rows_.size();
      if (*side == Side::After)
        rowsAfter[{buffer.definer, buffer.leaf}] = row;
      else if (const auto same =
                   rowsAfter.find({comparison_->diff.afterOf(buffer.definer), buffer.leaf});
               same != rowsAfter.end())
        row = same->second;
      if (row == rows_.size()) rows_.emplace_back();
      rows_[row].buffers[slotOf(*side)] = index;
    }
  }
}

// As in the curve, a result that overwrites its operand counts once with it.
void LifetimeSheet::listAlive() {
  const auto [side, now] = *moment_;
  const std::vector<Buffer>& buffers = profileOf(*comparison_, side).buffers;
  for (int64_t index = 0; index < std::ssize(buffers); ++index)
    if (const Buffer& buffer = buffers[index];
        takesMemory(buffer) && buffer.firstStep + (buffer.reuses >= 0 ? 1 : 0) <= now &&
        now <= buffer.lastStep)
      rows_.emplace_back().buffers[slotOf(side)] = index;
  std::ranges::stable_sort(rows_, std::greater(), [&](const Row& row) {
    return buffers[row.buffers[slotOf(moment_->side)]].bytes;
  });
}

Side LifetimeSheet::sideOf(int64_t row) const {
  return rows_[row].buffers[slotOf(Side::After)] >= 0 ? Side::After : Side::Before;
}

const Buffer& LifetimeSheet::bufferIn(int64_t row) const {
  return profileOf(*comparison_, sideOf(row)).buffers[rows_[row].buffers[slotOf(sideOf(row))]];
}

QString LifetimeSheet::nameOf(int64_t row) const {
  const Buffer& buffer = bufferIn(row);
  const Instruction& definer = (*comparison_->side(sideOf(row)).module)[buffer.definer];
  return shown(definer.name) + (definer.shape.isTuple() ? QString("{%1}").arg(buffer.leaf) : "");
}

QString LifetimeSheet::sourceOf(int64_t row) const {
  const Module& module = *comparison_->side(sideOf(row)).module;
  return placesText(sources_[slotOf(sideOf(row))].linesOf(module[bufferIn(row).definer]));
}

QString LifetimeSheet::title() const {
  if (!moment_) return counted(rowCount(), "buffer") + ", in the order of their birth";
  const MemoryProfile& profile = profileOf(*comparison_, moment_->side);
  const int64_t bytes = profile.liveBytes[moment_->position];
  QString text = bytesText(bytes) + " in " + counted(rowCount(), "buffer") + " alive at " +
                 shown(instructionAt(*comparison_, *moment_).name);
  if (bytes == profile.peakBytes) text += ", the peak";
  if (comparison_->changed()) text += moment_->side == Side::Before ? " (before)" : " (after)";
  return text;
}

double LifetimeSheet::height() const {
  return kTop + static_cast<double>(rows_.size()) * kRowHeight + kSheetMargin;
}

QRectF LifetimeSheet::laneOf(Side side, const QRectF& line) const {
  const QRectF all = part(line, kLifeAt, 1).adjusted(0, 0, 8, 0);
  const double other = oneLane_ ? 0 : (all.width() + kLaneGap) / 2;
  return side == Side::Before ? all.adjusted(0, 0, -other, 0) : all.adjusted(other, 0, 0, 0);
}

void LifetimeSheet::paint(QPainter& painter, const Exposure& exposure) const {
  QRectF line(kSheetMargin, 4, exposure.visible.width() - 2 * kSheetMargin, kRowHeight);
  drawLabel(painter, line, title(), Face::Bold, theme().ink);
  line.moveTop(kTitleHeight);
  const auto head = [&](const QRectF& box, const QString& text, Qt::Alignment alignment) {
    drawLabel(painter, box, text, Face::Small, theme().muted, alignment);
  };
  head(line, "Value", Qt::AlignLeft);
  head(part(line, kSizeAt, kSourceAt), "Size", Qt::AlignRight);
  head(part(line, kSourceAt, kLifeAt), "Source", Qt::AlignLeft);
  if (oneLane_)
    head(laneOf(Side::After, line),
         sides_.size() == 1 ? "Life" : "Life: before, thin; after, thick", Qt::AlignLeft);
  else
    for (const Side side : sides_)
      head(laneOf(side, line), side == Side::Before ? "Life before" : "Life after", Qt::AlignLeft);
  painter.fillRect(QRectF(line.left(), kTop - 2, line.width(), 1), theme().rule);

  const auto [first, last] = visibleRows(exposure.visible, kTop, kRowHeight, rowCount());
  for (int64_t row = first; row < last; ++row) {
    line.moveTop(kTop + static_cast<double>(row) * kRowHeight);
    if (exposure.isSelected(bufferIn(row).definer)) painter.fillRect(line, theme().selected);
    paintRow(painter, line, row);
  }
}

void LifetimeSheet::paintRow(QPainter& painter, const QRectF& line, int64_t row) const {
  const Buffer& buffer = bufferIn(row);
  const Shape& shape = (*comparison_->side(sideOf(row)).module)[buffer.definer].shape;
  const QRectF value = part(line, 0, kSizeAt);
  const double taken = drawLabel(painter, value, nameOf(row), Face::Body, theme().ink);
  drawLabel(painter, value.adjusted(taken + 8, 0, 0, 0),
            shown(toString(*leaves(shape)[buffer.leaf], false)), Face::Small, theme().muted);
  drawLabel(painter, part(line, kSizeAt, kSourceAt), bytesText(buffer.bytes), Face::Small,
            theme().ink, Qt::AlignRight);
  drawPlaces(painter, part(line, kSourceAt, kLifeAt), sourceOf(row));
  for (const Side side : sides_) {
    const MemoryProfile& profile = profileOf(*comparison_, side);
    const QRectF lane = laneOf(side, line);
    if (const int64_t index = rows_[row].buffers[slotOf(side)]; index >= 0)
      paintLife(painter, lane, side, profile.buffers[index]);
    if (oneLane_ && side != sides_.back()) continue;
    const double at = static_cast<double>(moment_ ? moment_->position : profile.peakStep) + 0.5;
    painter.fillRect(
        QRectF(std::floor(lane.left() + lane.width() * at / positions_), lane.top(), 1, kRowHeight),
        moment_ ? theme().ink : theme().faint);
  }
}

void LifetimeSheet::paintLife(QPainter& painter, const QRectF& line, Side side,
                              const Buffer& buffer) const {
  const bool thin = oneLane_ && sides_.size() == 2 && side == Side::Before;
  const double pitch = line.width() / positions_;
  const QRectF bar(
      line.left() + pitch * static_cast<double>(buffer.firstStep), line.top() + (thin ? 3 : 7),
      std::max(pitch * static_cast<double>(buffer.lastStep + 1 - buffer.firstStep), 2.0),
      thin ? 3 : 9);
  if (!thin) painter.fillRect(QRectF(line.left(), line.top() + 11, line.width(), 1), theme().rule);
  painter.fillRect(bar, side == Side::Before ? theme().faint : theme().accent);
}

std::vector<InstrId> LifetimeSheet::instructionsAt(const QPointF& point, double /*width*/) const {
  const std::optional<int64_t> row = rowAt(point.y(), kTop, kRowHeight, rowCount());
  return {row ? bufferIn(*row).definer : InstrId::None};
}

std::optional<double> LifetimeSheet::locate(InstrId id) const {
  for (int64_t row = 0; row < rowCount(); ++row)
    if (bufferIn(row).definer == id) return kTop + static_cast<double>(row) * kRowHeight;
  return std::nullopt;
}

QString LifetimeSheet::tipAt(const QPointF& point, double /*width*/) const {
  const std::optional<int64_t> row = rowAt(point.y(), kTop, kRowHeight, rowCount());
  if (!row) return {};
  const Buffer& buffer = bufferIn(*row);
  const Side side = sideOf(*row);
  const auto nameAt = [&](int64_t at) {
    return shown(instructionAt(*comparison_, {side, at}).name);
  };
  QString text =
      nameOf(*row) +
      QString(" lives from position %1 to %2, ").arg(buffer.firstStep).arg(buffer.lastStep) +
      (buffer.heldByRoot ? "as a result" : "where " + nameAt(buffer.lastStep) + " uses it");
  if (buffer.reuses >= 0)
    text += ". It overwrites " +
            nameAt(profileOf(*comparison_, side).buffers[buffer.reuses].firstStep) + " in place";
  return (text + ".\n" + sourceOf(*row)).trimmed();
}

}  // namespace hloscope::views
