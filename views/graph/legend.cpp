#include "views/graph/legend.h"

#include <QPainter>
#include <algorithm>
#include <array>

#include "views/common/theme.h"

namespace hloscope::views {
namespace {

constexpr double kSwatchWidth = 16, kSwatchHeight = 12, kScaleWidth = 96;
constexpr double kNear = 5, kApart = 14;
constexpr int kScaleSteps = 12;
constexpr const char* kDeadText = "dead code";

// Each runs from the paper's lightness towards the ink's.
constexpr std::array<QRgb, kCategoryCount> kLightCategories{0xcfe8f7, 0xf2b544, 0xdb7594, 0x0b62a4,
                                                            0x352550};
constexpr std::array<QRgb, kCategoryCount> kDarkCategories{0x24445c, 0x8a5a12, 0xd2799a, 0x8ccaf5,
                                                           0xf6efb8};
constexpr std::array<QRgb, 4> kLightHeat{0xfff8dc, 0xfdc96b, 0xc8451b, 0x66101f};
constexpr std::array<QRgb, 4> kDarkHeat{0x2c2842, 0x7c3358, 0xf08c55, 0xffeaa0};

QColor heatColor(double heat) {
  const std::array<QRgb, 4>& stops = theme().dark ? kDarkHeat : kLightHeat;
  const double place = std::clamp(heat, 0.0, 1.0) * 3;
  const int stop = std::min(static_cast<int>(place), 2);
  const auto mix = [&](int (*channel)(QRgb)) {
    return qRound(std::lerp(channel(stops[stop]), channel(stops[stop + 1]), place - stop));
  };
  return {mix(qRed), mix(qGreen), mix(qBlue)};
}

// Goes along the legend's parts, drawing them if there is a painter, and returns where they end.
double run(const Legend& legend, QPainter* painter, const QRectF& line) {
  double x = line.left();
  const auto fits = [&](double width) { return painter != nullptr && x + width <= line.right(); };
  const auto text = [&](const QString& words, double gap) {
    if (painter != nullptr)
      drawLabel(*painter, {x, line.top(), line.right() - x, line.height()}, words, Face::Small,
                theme().muted);
    x += textWidth(words, Face::Small) + gap;
  };
  const auto swatch = [&](double width) {
    return QRectF(x, line.center().y() - kSwatchHeight / 2, width, kSwatchHeight);
  };
  const auto entry = [&](const QString& words, const auto& draw) {
    if (fits(kSwatchWidth + kNear + textWidth(words, Face::Small)))
      draw(swatch(kSwatchWidth));
    else
      painter = nullptr;
    x += kSwatchWidth + kNear;
    text(words, kApart);
  };
  if (!legend.high.isEmpty()) {
    text(legend.low, kNear);
    for (int step = 0; step < kScaleSteps; ++step, x += kScaleWidth / kScaleSteps)
      if (painter != nullptr)
        painter->fillRect(swatch(kScaleWidth / kScaleSteps + 0.5),
                          heatColor(step / (kScaleSteps - 1.0)));
    x += kNear;
    text(legend.high, kApart);
  }
  if (!legend.title.isEmpty()) text(legend.title, kApart);
  for (const auto& named : legend.entries)
    entry(named.first, [&](const QRectF& box) {
      drawBox(*painter, box, colorOf(named.second), theme().faint, 0.8);
    });
  if (legend.dead) entry(kDeadText, [&](const QRectF& box) { drawFaintBox(*painter, box); });
  return x - kApart;
}

}  // namespace

QColor colorOf(const Shade& shade) {
  if (shade.byOp != nullptr) return fillOf(*shade.byOp);
  if (shade.category >= 0)
    return (theme().dark ? kDarkCategories : kLightCategories)[shade.category];
  return shade.heat >= 0 ? heatColor(shade.heat) : QColor();
}

double Legend::width() const { return empty() ? 0 : run(*this, nullptr, {}) + 1; }

void Legend::paint(QPainter& painter, const QRectF& line) const { run(*this, &painter, line); }

void drawFaintBox(QPainter& painter, const QRectF& box, const QColor& border) {
  painter.setPen(
      QPen(border.isValid() ? border : theme().faint, border.isValid() ? 1.6 : 1, Qt::DashLine));
  painter.setBrush(theme().panel);
  painter.drawRoundedRect(box, 4, 4);
}

}  // namespace hloscope::views
