#pragma once

#include <array>

#include "views/common/comparison.h"
#include "views/common/sheet.h"

namespace hloscope::views {

// The entry's order before and after, with a line from each instruction's old place to its new
// one. The moves stand out.
class OrderSheet : public Sheet {
 public:
  OrderSheet(ComparisonPtr comparison, Sides sides);

  double height() const override;
  void paint(QPainter& painter, const Exposure& exposure) const override;
  std::vector<InstrId> instructionsAt(const QPointF& point, double width) const override;
  std::optional<double> locate(InstrId id) const override;

 private:
  QRectF column(size_t index, double width) const;
  void paintColumn(QPainter& painter, size_t index, const Exposure& exposure) const;
  void paintRow(QPainter& painter, const QRectF& row, Side side, int64_t position) const;
  void paintLinks(QPainter& painter, const Exposure& exposure) const;

  ComparisonPtr comparison_;
  std::vector<Side> sides_;
  std::array<std::vector<bool>, 2> moved_;  // by side and position
  int64_t peakBytes_ = 1;
};

}  // namespace hloscope::views
