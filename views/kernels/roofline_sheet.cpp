#include "views/kernels/roofline_sheet.h"

#include <QPainter>
#include <cmath>
#include <set>

#include "core/support/units.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/kernels/kernel_sheet.h"

namespace hloscope::views {
namespace {

constexpr double kLeastHeight = 260, kReach = 9;
constexpr double kCeilingLabelRise = 24;  // clear of the largest dot
// One kernel with fewer flops for each byte would crowd all the others into a corner.
constexpr double kLeastIntensity = 1e-3;
constexpr size_t kMaxLabels = 10, kMaxDrawn = 3000;

QString perSecond(double rate, const char* unit) {
  const QString count = shown(formatCount(std::llround(std::min(rate, 9e18))));
  return count + (count.contains(' ') ? "" : " ") + unit + "/s";
}

}  // namespace

RooflineSheet::RooflineSheet(KernelReport report, double height)
    : report_(std::move(report)), height_(std::max(height, kLeastHeight)) {
  for (const size_t index : report_.sorted(report_.leading(), Qt::DescendingOrder)) {
    const KernelTiming& kernel = report_.timings().kernels[index];
    const double micros = report_.number(kernel, report_.leading());
    if (kernel.bytes <= 0 || micros <= 0 ||
        static_cast<double>(kernel.flops) < kLeastIntensity * static_cast<double>(kernel.bytes))
      continue;
    const double flops = std::log10(static_cast<double>(kernel.flops));
    points_.push_back({index, flops - std::log10(static_cast<double>(kernel.bytes)),
                       flops - std::log10(micros) + 6});
  }
  findRoofs();

  std::vector<double> across{-0.5, 1.5}, up;
  for (const Point& point : points_) {
    across.push_back(point.intensity);
    up.push_back(point.rate);
  }
  for (const Roof& ceiling : ceilings_) {
    up.push_back(ceiling.level);
    if (bandwidth_) across.push_back(ceiling.level - bandwidth_->level + 0.5);
  }
  if (bandwidth_) up.push_back(bandwidth_->level);
  if (up.empty()) up.push_back(9);
  const auto [left, right] = std::ranges::minmax(across);
  const auto [low, high] = std::ranges::minmax(up);
  range_ = {QPointF(std::floor(left - 0.1), std::floor(low - 0.1)),
            QPointF(std::ceil(right + 0.1), std::ceil(high + 0.2))};
}

// A description's figures are a roof only for times that belong to that device.
void RooflineSheet::findRoofs() {
  const Timings& timings = report_.timings();
  const Device& device = report_.comparison().side(report_.side()).branch->device;
  const bool described =
      !report_.measured() ||
      (timings.target == "cuda" && timings.device.find(device.name) != std::string::npos);
  if (const double copy = timings.copyBytesPerSecond.value_or(0); copy > 0)
    bandwidth_ = {std::log10(copy), "a large copy, measured: " + perSecond(copy, "B")};
  else if (described)
    bandwidth_ = {std::log10(device.bytesPerSecond),
                  "memory, as specified: " + perSecond(device.bytesPerSecond, "B")};
  if (!described) return;
  ceilings_.push_back({std::log10(device.flopsPerSecond),
                       "f32, as specified: " + perSecond(device.flopsPerSecond, "flop")});
  if (device.matrixFlopsPerSecond > device.flopsPerSecond)
    ceilings_.push_back({std::log10(device.matrixFlopsPerSecond),
                         "16-bit matrix units: " + perSecond(device.matrixFlopsPerSecond, "flop")});
}

QRectF RooflineSheet::plot(double width) const {
  return {QPointF(kSheetMargin + 78, kHeadingHeight + 18),
          QPointF(width - kSheetMargin - 12, height_ - 42)};
}

QPointF RooflineSheet::positionOf(const Point& point, double width) const {
  const QRectF area = plot(width);
  return {area.left() + area.width() * (point.intensity - range_.left()) / range_.width(),
          area.bottom() - area.height() * (point.rate - range_.top()) / range_.height()};
}

void RooflineSheet::paint(QPainter& painter, const Exposure& exposure) const {
  const double width = exposure.visible.width();
  QString note = "Flops and bytes are the cost model's. A larger dot takes longer.";
  if (const int64_t left = std::ssize(report_.timings().kernels) - std::ssize(points_); left > 0)
    note += " Left out: " + counted(left, "kernel") + " with next to no arithmetic, or no time.";
  if (points_.size() > kMaxDrawn) note += " The " + numberText(kMaxDrawn) + " slowest are drawn.";
  drawKernelHeading(painter, width, report_.headline(), {report_.provenance(), note});
  paintAxes(painter, width);
  paintRoofs(painter, width);
  paintPoints(painter, exposure);
}

void RooflineSheet::paintAxes(QPainter& painter, double width) const {
  const QRectF area = plot(width);
  for (int power = qRound(range_.left()); power <= qRound(range_.right()); ++power) {
    const double x = std::round(positionOf({0, static_cast<double>(power), 0}, width).x());
    painter.fillRect(QRectF(x, area.top(), 1, area.height()), tint(theme().rule, 0.7));
    drawLabel(painter, {x - 30, area.bottom() + 3, 60, 16}, QString::number(std::pow(10, power)),
              Face::Small, theme().muted, Qt::AlignHCenter);
  }
  for (int power = qRound(range_.top()); power <= qRound(range_.bottom()); ++power) {
    const double y = std::round(positionOf({0, 0, static_cast<double>(power)}, width).y());
    painter.fillRect(QRectF(area.left(), y, area.width(), 1), tint(theme().rule, 0.7));
    drawLabel(painter, {0, y - 8, area.left() - 7, 16}, perSecond(std::pow(10, power), "flop"),
              Face::Small, theme().muted, Qt::AlignRight);
  }
  drawLabel(painter, {area.left(), area.bottom() + 20, area.width(), 16},
            "flops for each byte read or written", Face::Small, theme().muted, Qt::AlignHCenter);
}

void RooflineSheet::paintRoofs(QPainter& painter, double width) const {
  if (!bandwidth_) return;
  const QRectF area = plot(width);
  const auto onSlope = [&](double rate) {
    return positionOf({0, rate - bandwidth_->level, rate}, width);
  };
  const double low = std::max(range_.top(), range_.left() + bandwidth_->level);
  const double high = ceilings_.empty()
                          ? std::min(range_.bottom(), range_.right() + bandwidth_->level)
                          : ceilings_.back().level;
  painter.setPen(QPen(theme().ink, 1.5, report_.measured() ? Qt::SolidLine : Qt::DashLine));
  painter.drawLine(onSlope(low), onSlope(high));
  painter.drawLine(QLineF(area.left() + 8, area.top() + 13, area.left() + 26, area.top() + 13));
  drawLabel(painter, {area.left() + 32, area.top() + 5, area.width(), 16}, bandwidth_->label,
            Face::Small, theme().ink);
  for (const Roof& ceiling : ceilings_) {
    const QPointF start = onSlope(ceiling.level);
    painter.setPen(QPen(theme().muted, 1.3, Qt::DashLine));
    painter.drawLine(start, QPointF(area.right(), start.y()));
    drawLabel(painter, {area.left(), start.y() - kCeilingLabelRise, area.width() - 4, 16},
              ceiling.label, Face::Small, theme().muted, Qt::AlignRight);
  }
}

void RooflineSheet::paintPoints(QPainter& painter, const Exposure& exposure) const {
  const double width = exposure.visible.width();
  std::set<std::string_view> selected;
  for (const InstrId id : exposure.selected)
    if (report_.module().contains(id)) selected.insert(report_.module()[id].name);
  const auto drawn = std::span(points_).first(std::min(points_.size(), kMaxDrawn));
  const auto kernelOf = [&](const Point& point) -> const KernelTiming& {
    return report_.timings().kernels[point.kernel];
  };
  const auto dotOf = [&](const Point& point) {
    const double radius = 3 + 5 * std::sqrt(report_.share(kernelOf(point)));
    return QRectF(positionOf(point, width), QSizeF(0, 0))
        .adjusted(-radius, -radius, radius, radius);
  };
  // Estimates lie on the ceilings, whose lines would strike out a name beside them.
  std::vector<QRectF> taken;
  for (const Roof& ceiling : ceilings_) {
    const QPointF start = positionOf({0, ceiling.level - bandwidth_->level, ceiling.level}, width);
    const double right = plot(width).right(), length = textWidth(ceiling.label, Face::Small) + 4;
    taken.emplace_back(start, QPointF(right, start.y() + 1));
    taken.emplace_back(right - length, start.y() - kCeilingLabelRise, length, 16);
  }
  for (const Point& point : drawn) {
    const bool chosen = selected.contains(kernelOf(point).instruction);
    const QColor rim = report_.measured() ? theme().paper : theme().muted;
    painter.setPen(chosen ? QPen(theme().ink, 2.5) : QPen(rim, 1.2));
    painter.setBrush(report_.measured() ? theme().accent : theme().panel);
    painter.drawEllipse(taken.emplace_back(dotOf(point)));
  }
  // The slope rises to the right, so it crosses a box that has these two corners on either side.
  const auto meetsSlope = [&](const QRectF& box) {
    if (!bandwidth_) return false;
    const QLineF slope(positionOf({0, 0, bandwidth_->level}, width),
                       positionOf({0, 1, bandwidth_->level + 1}, width));
    const auto isAbove = [&](const QPointF& point) {
      return point.y() < slope.y1() + (point.x() - slope.x1()) * slope.dy() / slope.dx();
    };
    return isAbove(box.topLeft() + QPointF(0, 3)) != isAbove(box.bottomRight());
  };
  for (const Point& point : drawn.first(std::min(drawn.size(), kMaxLabels))) {
    const QString name = shown(kernelOf(point).name, 40);
    const QRectF dot = dotOf(point);
    const QRectF label(0, 0, textWidth(name, Face::Small) + 1, 14);
    for (const QPointF& corner : {QPointF(dot.right() + 3, dot.center().y() - 3),
                                  QPointF(dot.center().x(), dot.bottom() + 1),
                                  QPointF(dot.center().x() - label.width() / 2, dot.bottom() + 1),
                                  QPointF(dot.center().x() - label.width() / 2, dot.top() - 15),
                                  QPointF(dot.left() - label.width() - 3, dot.center().y() - 3)}) {
      const QRectF box = label.translated(corner);
      if (!plot(width).contains(box) || meetsSlope(box) ||
          std::ranges::any_of(taken, [&](const QRectF& other) { return other.intersects(box); }))
        continue;
      drawLabel(painter, taken.emplace_back(box), name, Face::Small, theme().ink);
      break;
    }
  }
}

const KernelTiming* RooflineSheet::kernelAt(const QPointF& point, double width) const {
  const auto distance = [&](const Point& each) {
    return QLineF(positionOf(each, width), point).length();
  };
  const auto nearest = std::ranges::min_element(points_, {}, distance);
  if (nearest == points_.end() || distance(*nearest) > kReach) return nullptr;
  return &report_.timings().kernels[nearest->kernel];
}

std::vector<InstrId> RooflineSheet::instructionsAt(const QPointF& point, double width) const {
  const KernelTiming* kernel = kernelAt(point, width);
  return {kernel != nullptr ? report_.instructionOf(*kernel) : InstrId::None};
}

QString RooflineSheet::tipAt(const QPointF& point, double width) const {
  const KernelTiming* kernel = kernelAt(point, width);
  return kernel != nullptr ? report_.details(*kernel) : QString();
}

}  // namespace hloscope::views
