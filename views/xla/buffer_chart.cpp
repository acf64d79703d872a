#include "views/xla/buffer_chart.h"

#include <QPainter>
#include <algorithm>
#include <cmath>

#include "views/common/theme.h"
#include "views/common/wording.h"

namespace hloscope::views {
namespace {

constexpr double kKeyTop = 35, kKeyLine = 17;

QPen allocatedPen() { return {theme().ink, 1.2, Qt::DotLine}; }
QPen summedPen() { return {theme().warning, 1.4, Qt::DashLine}; }
QPen occupiedPen() { return {theme().accent, 1.8}; }

}  // namespace

BufferChart::BufferChart(XlaReportPtr report, int64_t time)
    : report_(std::move(report)), time_(time), times_(static_cast<double>(report_->summed.size())) {
  const auto most =
      static_cast<double>(std::max({std::ranges::max(report_->summed),
                                    report_->buffers.allocatedBytes.value_or(0), int64_t{4}}));
  tickBytes_ = std::exp2(std::ceil(std::log2(most / 6)));
  topBytes_ = most * 1.04;
}

QRectF BufferChart::plot(double width) const {
  return {QPointF(kSheetMargin + 62, kKeyTop + 3 * kKeyLine + 14),
          QPointF(width - kSheetMargin, height() - 22)};
}

double BufferChart::yOf(const QRectF& area, int64_t bytes) const {
  return area.bottom() - area.height() * static_cast<double>(bytes) / topBytes_;
}

QPointF BufferChart::topAt(int64_t time, double width) const {
  const QRectF area = plot(width);
  return {area.left() + area.width() * (static_cast<double>(time) + 0.5) / times_,
          yOf(area, report_->summed[time])};
}

QString BufferChart::title() const {
  const xla::Buffers& buffers = report_->buffers;
  return "XLA allocates " +
         (buffers.allocatedBytes ? bytesText(*buffers.allocatedBytes) : "an unknown amount") +
         (buffers.peakBytes ? ", and reports a peak of " + bytesText(*buffers.peakBytes) : "");
}

// One point for each column of pixels, which has the highest of its times.
QPolygonF BufferChart::curveOf(const QRectF& area, std::span<const int64_t> bytes) const {
  const auto columns = static_cast<size_t>(std::clamp(area.width() / 2, 1.0, times_));
  QPolygonF curve;
  for (size_t column = 0; column < columns; ++column) {
    const size_t from = column * bytes.size() / columns, to = (column + 1) * bytes.size() / columns;
    const double y = yOf(area, std::ranges::max(bytes.subspan(from, to - from)));
    for (const size_t time : {from, to})
      curve << QPointF(area.left() + area.width() * static_cast<double>(time) / times_, y);
  }
  return curve;
}

void BufferChart::paint(QPainter& painter, const Exposure& exposure) const {
  const double width = exposure.visible.width();
  const QRectF area = plot(width);
  drawHeading(painter, width, title(), "");
  paintKey(painter, width);
  const double markWidth = std::max(area.width() / times_, 2.0);
  painter.fillRect(
      QRectF(topAt(time_, width).x() - markWidth / 2, area.top(), markWidth, area.height()),
      tint(theme().accent, 0.3));
  paintScale(painter, area);

  const QPolygonF occupied = curveOf(area, report_->occupied);
  QColor fill = theme().accent;
  fill.setAlpha(36);
  painter.setPen(Qt::NoPen);
  painter.setBrush(fill);
  painter.drawPolygon(QPolygonF(occupied) << area.bottomRight() << area.bottomLeft());
  painter.setPen(summedPen());
  painter.drawPolyline(curveOf(area, report_->summed));
  painter.setPen(occupiedPen());
  painter.drawPolyline(occupied);
  const xla::Buffers& buffers = report_->buffers;
  if (buffers.allocatedBytes) {
    const double y = yOf(area, *buffers.allocatedBytes);
    painter.setPen(allocatedPen());
    painter.drawLine(QLineF(area.left(), y, area.right(), y));
  }
  if (buffers.peakTime < 0) return;
  painter.setPen(QPen(theme().paper, 1.5));
  painter.setBrush(summedPen().color());
  painter.drawEllipse(topAt(buffers.peakTime, width), 5, 5);
}

void BufferChart::paintKey(QPainter& painter, double width) const {
  // XLA picks its peak while it still counts values that have just died, so it can miss the top.
  const int64_t top = std::ranges::max(report_->summed);
  const QString missed =
      top > report_->buffers.peakBytes.value_or(top) ? " Their top is " + bytesText(top) + "." : "";
  QRectF line(kSheetMargin + 30, kKeyTop, width - 2 * kSheetMargin - 30, kKeyLine);
  for (const auto& [pen, text] :
       {std::pair(allocatedPen(), QString("Allocated, by XLA: the memory that a run takes, with "
                                          "its arguments, results and any gaps.")),
        {summedPen(),
         "Live ranges, and XLA's peak: a sum of values, not memory. Two in one buffer count "
         "twice." +
             missed},
        {occupiedPen(), "In use, worked out from XLA's offsets: each buffer counts once. At most " +
                            bytesText(std::ranges::max(report_->occupied)) + "."}}) {
    painter.setPen(pen);
    painter.drawLine(QLineF(kSheetMargin, line.center().y(), kSheetMargin + 22, line.center().y()));
    drawLabel(painter, line, text, Face::Small, theme().muted);
    line.translate(0, kKeyLine);
  }
}

void BufferChart::paintScale(QPainter& painter, const QRectF& area) const {
  constexpr double kLargest = 0x1p62;
  for (int tick = 0; tick * tickBytes_ < std::min(topBytes_, kLargest); ++tick) {
    const auto bytes = static_cast<int64_t>(tick * tickBytes_);
    const QRectF rule(area.left(), std::round(yOf(area, bytes)), area.width(), 1);
    painter.fillRect(rule, tick == 0 ? theme().faint : tint(theme().rule, 0.7));
    drawLabel(painter, {0, rule.top() - 8, area.left() - 7, 16}, bytesText(bytes), Face::Small,
              theme().muted, Qt::AlignRight);
  }
  const QRectF under(area.left(), area.bottom() + 3, area.width(), 16);
  const bool onScreen = painter.device()->devType() == QInternal::Widget;
  const QString hint = onScreen ? "; click to see what is live" : "";
  for (const auto& [text, alignment] :
       {std::pair(QString("0"), Qt::AlignLeft),
        {"position in XLA's schedule" + hint, Qt::AlignHCenter},
        {numberText(std::ssize(report_->summed) - 1), Qt::AlignRight}})
    drawLabel(painter, under, text, Face::Small, theme().muted, alignment);
}

std::optional<int64_t> BufferChart::timeAt(const QPointF& point, double width) const {
  constexpr double kReach = 8;
  const int64_t peak = report_->buffers.peakTime;
  if (peak >= 0 && QLineF(point, topAt(peak, width)).length() <= kReach) return peak;
  const QRectF area = plot(width);
  if (!area.adjusted(0, -kReach, 0, kReach).contains(point)) return std::nullopt;
  return rowAt(point.x(), area.left(), area.width() / times_, std::ssize(report_->summed));
}

QString BufferChart::tipAt(const QPointF& point, double width) const {
  const std::optional<int64_t> time = timeAt(point, width);
  if (!time) return {};
  return QString("At %1: %2 in use, %3 of live values")
      .arg(shown(report_->buffers.sequence[*time]), bytesText(report_->occupied[*time]),
           bytesText(report_->summed[*time]));
}

}  // namespace hloscope::views
