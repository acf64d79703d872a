#pragma once

#include "views/common/comparison.h"
#include "views/common/sheet.h"

namespace hloscope::views {

// A position in one side's order.
struct Moment {
  Side side = Side::After;
  int64_t position = 0;
};

// The bytes alive at each position of the entry's order, before a step and after it: in one plot,
// or in two with one scale.
class MemoryChart : public Sheet {
 public:
  MemoryChart(ComparisonPtr comparison, Sides sides, bool overlaid = true,
              std::optional<Moment> cursor = std::nullopt);

  // Of the moments under the pointer the fullest, so that a narrow peak can be hit.
  std::optional<Moment> momentAt(const QPointF& point, double width) const;
  QPointF pointOf(Moment moment, double width) const;

  double height() const override { return 224; }
  void paint(QPainter& painter, const Exposure& exposure) const override;
  std::vector<InstrId> instructionsAt(const QPointF& point, double width) const override;
  QString tipAt(const QPointF& point, double width) const override;

 private:
  QRectF plot(Side side, double width) const;
  double xOf(const QRectF& area, double position) const;
  double yOf(const QRectF& area, int64_t bytes) const;
  void paintAxes(QPainter& painter, const QRectF& area, bool labelled) const;
  void paintSelection(QPainter& painter, Side side, const Exposure& exposure) const;
  void paintCurve(QPainter& painter, const QRectF& area, Side side) const;
  void paintLegend(QPainter& painter, double width) const;

  ComparisonPtr comparison_;
  std::vector<Side> sides_;
  bool onePlot_;
  std::optional<Moment> cursor_;
  int64_t positions_ = 1;
  int64_t tickBytes_ = 1, ticks_ = 1;
};

const MemoryProfile& profileOf(const Comparison& comparison, Side side);
const Instruction& instructionAt(const Comparison& comparison, Moment moment);

}  // namespace hloscope::views
