#include "views/schedule/memory_chart.h"

#include <QPainter>
#include <algorithm>
#include <bit>

#include "core/support/saturating.h"
#include "views/common/theme.h"
#include "views/common/wording.h"

namespace hloscope::views {
namespace {

constexpr double kPlotGap = 24, kReach = 3;

QPen penOf(Side side) {
  return side == Side::Before ? QPen(theme().muted, 1.3, Qt::DashLine) : QPen(theme().accent, 1.8);
}

}  // namespace

const MemoryProfile& profileOf(const Comparison& comparison, Side side) {
  return side == Side::Before ? comparison.schedule.before : comparison.schedule.after;
}

const Instruction& instructionAt(const Comparison& comparison, Moment moment) {
  const InstrId id = profileOf(comparison, moment.side).order[moment.position];
  return (*comparison.side(moment.side).module)[id];
}

MemoryChart::MemoryChart(ComparisonPtr comparison, Sides sides, bool overlaid,
                         std::optional<Moment> cursor)
    : comparison_(std::move(comparison)),
      sides_(comparison_->visible(sides)),
      onePlot_(overlaid || sides_.size() == 1),
      cursor_(cursor) {
  int64_t peak = 1;
  for (const Side side : sides_) {
    positions_ = std::max(positions_, std::ssize(profileOf(*comparison_, side).order));
    peak = std::max(peak, profileOf(*comparison_, side).peakBytes);
  }
  tickBytes_ = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(peak / 5 + 1)));
  ticks_ = (peak - 1) / tickBytes_ + 1;
}

QRectF MemoryChart::plot(Side side, double width) const {
  const QRectF all(QPointF(kSheetMargin + 62, kHeadingHeight + 24),
                   QPointF(width - kSheetMargin, height() - 24));
  const double other = onePlot_ ? 0 : (all.width() + kPlotGap) / 2;
  return side == Side::Before ? all.adjusted(0, 0, -other, 0) : all.adjusted(other, 0, 0, 0);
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

  for (const Side side : sides_) {
    if (side == sides_.front() || !onePlot_)
      paintAxes(painter, plot(side, width), side == sides_.front());
    if (side == sides_.back() || !onePlot_) paintSelection(painter, side, exposure);
  }
  for (const Side side : sides_) paintCurve(painter, plot(side, width), side);
  if (cursor_) {
    const QRectF area = plot(cursor_->side, width);
    const double x = pointOf(*cursor_, width).x();
    painter.setPen(QPen(theme().ink, 1));
    painter.drawLine(QLineF(x, area.top(), x, area.bottom()));
    drawArrowHead(painter, {x, area.top() - 8}, {x, area.top() + 1}, theme().ink);
  }
  paintLegend(painter, width);
}

void MemoryChart::paintSelection(QPainter& painter, Side side, const Exposure& exposure) const {
  if (exposure.selected.empty()) return;
  const std::vector<InstrId>& order = profileOf(*comparison_, side).order;
  const auto at = std::ranges::find(order, exposure.selected.front());
  if (at == order.end()) return;
  const QRectF area = plot(side, exposure.visible.width());
  painter.fillRect(QRectF(xOf(area, static_cast<double>(at - order.begin())), area.top(),
                          std::max(xOf(area, 1) - area.left(), 2.0), area.height()),
                   tint(theme().accent, 0.25));
}

void MemoryChart::paintAxes(QPainter& painter, const QRectF& area, bool labelled) const {
  for (int64_t tick = 0; tick <= ticks_; ++tick) {
    const int64_t bytes = saturatingMultiply(tick, tickBytes_);
    const double y = std::round(yOf(area, bytes));
    painter.fillRect(QRectF(area.left(), y, area.width(), 1),
                     tick == 0 ? theme().faint : tint(theme().rule, 0.7));
    if (labelled)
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

void MemoryChart::paintLegend(QPainter& painter, double width) const {
  const QRectF first = plot(sides_.front(), width);
  QRectF line(first.left(), kHeadingHeight - 4,
              first.width() / (onePlot_ ? static_cast<double>(sides_.size()) : 1), 18);
  for (const Side side : sides_) {
    const MemoryProfile& profile = profileOf(*comparison_, side);
    const QString which = !comparison_->changed() ? "Peak"
                          : side == Side::Before  ? "Before:"
                                                  : "After:";
    if (!onePlot_) line.moveLeft(plot(side, width).left());
    painter.setPen(penOf(side));
    painter.drawLine(QLineF(line.left(), line.center().y(), line.left() + 22, line.center().y()));
    const QString text = which + " " + bytesText(profile.peakBytes) + " at " +
                         shown(instructionAt(*comparison_, {side, profile.peakStep}).name);
    line.translate(
        drawLabel(painter, line.adjusted(28, 0, -12, 0), text, Face::Small, theme().ink) + 52, 0);
  }
}

QPointF MemoryChart::pointOf(Moment moment, double width) const {
  const QRectF area = plot(moment.side, width);
  return {xOf(area, static_cast<double>(moment.position) + 0.5),
          yOf(area, profileOf(*comparison_, moment.side).liveBytes[moment.position])};
}

std::optional<Moment> MemoryChart::momentAt(const QPointF& point, double width) const {
  std::optional<Moment> nearest;
  const auto distance = [&](Moment each) { return std::abs(pointOf(each, width).y() - point.y()); };
  for (const Side side : sides_) {
    const QRectF area = plot(side, width);
    const std::vector<int64_t>& live = profileOf(*comparison_, side).liveBytes;
    const double pitch = area.width() / static_cast<double>(positions_);
    const double reach = pitch < 2 * kReach ? kReach : 0;
    const auto [first, last] =
        visibleRows({0, point.x() - reach, 1, 2 * reach}, area.left(), pitch, std::ssize(live));
    if (first >= last || !area.adjusted(-reach, -8, reach, 8).contains(point)) continue;
    const Moment fullest{
        side, std::max_element(live.begin() + first, live.begin() + last) - live.begin()};
    if (!nearest || distance(fullest) <= distance(*nearest)) nearest = fullest;
  }
  return nearest;
}

std::vector<InstrId> MemoryChart::instructionsAt(const QPointF& point, double width) const {
  const std::optional<Moment> moment = momentAt(point, width);
  return {moment ? instructionAt(*comparison_, *moment).id : InstrId::None};
}

QString MemoryChart::tipAt(const QPointF& point, double width) const {
  const std::optional<Moment> moment = momentAt(point, width);
  if (!moment) return {};
  return bytesText(profileOf(*comparison_, moment->side).liveBytes[moment->position]) +
         " alive at " + shown(instructionAt(*comparison_, *moment).name) + ". Click to list it.";
}

}  // namespace hloscope::views
