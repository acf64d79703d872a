#include "views/schedule/memory_chart.h"

#include <QPainter>
#include <algorithm>
#include <bit>

#include "core/support/saturating.h"
#include "views/common/theme.h"
#include "views/common/wording.h"

namespace hloscope::views {
namespace {

QPen penOf(Side side) {
  return side == Side::Before ? QPen(theme().muted, 1.3, Qt::DashLine) : QPen(theme().accent, 1.8);
}

}  // namespace

const MemoryProfile& profileOf(const Comparison& comparison, Side side) {
  return side == Side::Before ? comparison.schedule.before : comparison.schedule.after;
}

MemoryChart::MemoryChart(ComparisonPtr comparison, Sides sides)
    : comparison_(std::move(comparison)), sides_(comparison_->visible(sides)) {
  int64_t peak = 1;
  for (const Side side : sides_) {
    positions_ = std::max(positions_, std::ssize(profileOf(*comparison_, side).order));
    peak = std::max(peak, profileOf(*comparison_, side).peakBytes);
  }
  tickBytes_ = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(peak / 5 + 1)));
  ticks_ = (peak - 1) / tickBytes_ + 1;
}

QRectF MemoryChart::plot(double width) const {
  return {QPointF(kSheetMargin + 62, kHeadingHeight + 28),
          QPointF(width - kSheetMargin, height() - 26)};
}

double MemoryChart::xOf(const QRectF& area, double position) const {
  return area.left() + area.width() * position / static_cast<double>(positions_);
}

double MemoryChart::yOf(const QRectF& area, int64_t bytes) const {
  return area.bottom() - area.height() * static_cast<double>(bytes) /
                             (static_cast<double>(tickBytes_) * static_cast<double>(ticks_));
}

void MemoryChart::paint(QPainter& painter, const Exposure& exposure) const {
  const double width = exposure.visible.width();
  const MemoryProfile& last = profileOf(*comparison_, sides_.back());
  const bool scheduled = comparison_->side(sides_.back()).module->header.scheduled;
  QString title =
      (scheduled ? "Schedule's peak: " : "Schedule's peak, in the unscheduled order: ") +
      fromTo(bytesText(profileOf(*comparison_, sides_.front()).peakBytes),
             bytesText(last.peakBytes));
  if (sides_.size() == 2 && comparison_->schedule.moves > 0)
    title += ", after " + counted(comparison_->schedule.moves, "move");
  drawHeading(painter, width, title,
              QString("Bytes alive, not bytes allocated, without %1 of parameters and constants.")
                  .arg(bytesText(last.fixedBytes)));

  const QRectF area = plot(width);
  paintAxes(painter, area);
  if (!exposure.selected.empty())
    if (const auto at = std::ranges::find(last.order, exposure.selected.front());
        at != last.order.end()) {
      const auto position = static_cast<double>(at - last.order.begin());
      painter.fillRect(QRectF(xOf(area, position), area.top(),
                              std::max(xOf(area, 1) - area.left(), 2.0), area.height()),
                       tint(theme().accent, 0.25));
    }
  for (const Side side : sides_) paintCurve(painter, area, side);
  paintLegend(painter, area);
}

void MemoryChart::paintAxes(QPainter& painter, const QRectF& area) const {
  for (int64_t tick = 0; tick <= ticks_; ++tick) {
    const int64_t bytes = saturatingMultiply(tick, tickBytes_);
    const double y = std::round(yOf(area, bytes));
    painter.fillRect(QRectF(area.left(), y, area.width(), 1),
                     tick == 0 ? theme().faint : tint(theme().rule, 0.7));
    drawLabel(painter, {0, y - 8, area.left() - 7, 16}, bytesText(bytes), Face::Small,
              theme().muted, Qt::AlignRight);
  }
  const QRectF axis(area.left(), area.bottom() + 3, area.width(), 16);
  drawLabel(painter, axis, "0", Face::Small, theme().muted);
  drawLabel(painter, axis, "position in the order", Face::Small, theme().muted, Qt::AlignHCenter);
  drawLabel(painter, axis, numberText(positions_ - 1), Face::Small, theme().muted, Qt::AlignRight);
}

void MemoryChart::paintCurve(QPainter& painter, const QRectF& area, Side side) const {
  const MemoryProfile& profile = profileOf(*comparison_, side);
  const std::span<const int64_t> live = profile.liveBytes;
  // Where positions outnumber pixels, each step shows the highest of several: no peak is lost.
  const auto stride =
      static_cast<size_t>(static_cast<double>(positions_) / std::max(area.width() / 2, 1.0) + 1);
  QPolygonF curve{area.bottomLeft()};
  for (size_t start = 0; start < live.size(); start += stride) {
    const size_t end = std::min(start + stride, live.size());
    const double y = yOf(area, std::ranges::max(live.subspan(start, end - start)));
    curve << QPointF(xOf(area, static_cast<double>(start)), y)
          << QPointF(xOf(area, static_cast<double>(end)), y);
  }
  curve << QPointF(curve.back().x(), area.bottom());

  const QPen pen = penOf(side);
  QColor fill = pen.color();
  fill.setAlpha(side == Side::Before ? 18 : 36);
  painter.setPen(Qt::NoPen);
  painter.setBrush(fill);
  painter.drawPolygon(curve);
  painter.setPen(pen);
  painter.setBrush(Qt::NoBrush);
  painter.drawPolyline(curve.data() + 1, static_cast<int>(curve.size()) - 2);
  painter.setPen(QPen(theme().paper, 1.5));
  painter.setBrush(pen.color());
  painter.drawEllipse(
      QPointF(xOf(area, static_cast<double>(profile.peakStep) + 0.5), yOf(area, profile.peakBytes)),
      4.5, 4.5);
}

void MemoryChart::paintLegend(QPainter& painter, const QRectF& area) const {
  QRectF line(area.left(), kHeadingHeight - 2, area.width() / static_cast<double>(sides_.size()),
              18);
  for (const Side side : sides_) {
    const MemoryProfile& profile = profileOf(*comparison_, side);
    const Module& module = *comparison_->side(side).module;
    const QString which = !comparison_->changed() ? "Peak"
                          : side == Side::Before  ? "Before:"
                                                  : "After:";
    painter.setPen(penOf(side));
    painter.drawLine(QLineF(line.left(), line.center().y(), line.left() + 22, line.center().y()));
    const double taken = drawLabel(painter, line.adjusted(28, 0, -12, 0),
                                   QString("%1 %2 at %3")
                                       .arg(which, bytesText(profile.peakBytes),
                                            shown(module[profile.order[profile.peakStep]].name)),
                                   Face::Small, theme().ink);
    line.translate(taken + 52, 0);
  }
}

std::optional<int64_t> MemoryChart::positionAt(const QPointF& point, double width) const {
  const QRectF area = plot(width);
  if (!area.adjusted(0, -8, 0, 8).contains(point)) return std::nullopt;
  return rowAt(point.x(), area.left(), area.width() / static_cast<double>(positions_),
               std::ssize(profileOf(*comparison_, sides_.back()).order));
}

std::vector<InstrId> MemoryChart::instructionsAt(const QPointF& point, double width) const {
  const std::optional<int64_t> position = positionAt(point, width);
  return {position ? profileOf(*comparison_, sides_.back()).order[*position] : InstrId::None};
}

QString MemoryChart::tipAt(const QPointF& point, double width) const {
  const std::optional<int64_t> position = positionAt(point, width);
  if (!position) return {};
  const MemoryProfile& profile = profileOf(*comparison_, sides_.back());
  const Module& module = *comparison_->side(sides_.back()).module;
  return bytesText(profile.liveBytes[*position]) + " alive at " +
         shown(module[profile.order[*position]].name);
}

}  // namespace hloscope::views
