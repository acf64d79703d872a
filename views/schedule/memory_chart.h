#pragma once

#include "views/common/comparison.h"
#include "views/common/sheet.h"

namespace hloscope::views {

// The bytes alive at each position of the entry's order, before a step and after it.
class MemoryChart : public Sheet {
 public:
  MemoryChart(ComparisonPtr comparison, Sides sides);

  double height() const override { return 236; }
  void paint(QPainter& painter, const Exposure& exposure) const override;
  std::vector<InstrId> instructionsAt(const QPointF& point, double width) const override;
  QString tipAt(const QPointF& point, double width) const override;

 private:
  QRectF plot(double width) const;
  double xOf(const QRectF& area, double position) const;
  double yOf(const QRectF& area, int64_t bytes) const;
  // In the order of the last side shown.
  std::optional<int64_t> positionAt(const QPointF& point, double width) const;
  void paintAxes(QPainter& painter, const QRectF& area) const;
  void paintCurve(QPainter& painter, const QRectF& area, Side side) const;
  void paintLegend(QPainter& painter, const QRectF& area) const;

  ComparisonPtr comparison_;
  std::vector<Side> sides_;
  int64_t positions_ = 1;
  int64_t tickBytes_ = 1, ticks_ = 1;
};

const MemoryProfile& profileOf(const Comparison& comparison, Side side);

}  // namespace hloscope::views
