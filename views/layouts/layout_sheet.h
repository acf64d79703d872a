#pragma once

#include "views/common/comparison.h"
#include "views/common/sheet.h"

namespace hloscope::views {

// The layout diff: each inserted copy and changed layout, with a picture of its order in memory
// before and after, and the decision that forced it.
class LayoutSheet : public Sheet {
 public:
  explicit LayoutSheet(ComparisonPtr comparison) : comparison_(std::move(comparison)) {}

  const std::vector<LayoutChange>& changes() const { return comparison_->layouts; }

  double height() const override;
  void paint(QPainter& painter, const Exposure& exposure) const override;
  std::vector<InstrId> instructionsAt(const QPointF& point, double width) const override;
  std::optional<double> locate(InstrId id) const override;
  QString tipAt(const QPointF& point, double width) const override;

 private:
  const LayoutChange* changeAt(const QPointF& point) const;
  QString reasonFor(const LayoutChange& change) const;
  void paintRow(QPainter& painter, const QRectF& row, const LayoutChange& change) const;

  ComparisonPtr comparison_;
};

}  // namespace hloscope::views
