#pragma once

#include <array>

#include "views/schedule/memory_chart.h"

namespace hloscope::views {

// The entry's order before and after, with a line from each instruction's old place to its new
// one. The moves stand out. Overlaid, it is one list, with a trace of each move at its old place.
class OrderSheet : public Sheet {
 public:
  OrderSheet(ComparisonPtr comparison, Sides sides, bool overlaid = false);

  double height() const override;
  void paint(QPainter& painter, const Exposure& exposure) const override;
  std::vector<InstrId> instructionsAt(const QPointF& point, double width) const override;
  std::optional<double> locate(InstrId id) const override;

 private:
  void merge();
  int64_t rowOf(Moment moment) const;
  bool hasMoved(Moment moment) const;
  QRectF column(size_t index, double width) const;
  void paintColumn(QPainter& painter, size_t index, const Exposure& exposure) const;
  void paintRow(QPainter& painter, const QRectF& row, Moment moment) const;
  void paintLinks(QPainter& painter, const Exposure& exposure) const;

  ComparisonPtr comparison_;
  std::vector<Side> sides_;
  bool overlaid_;
  std::vector<std::vector<Moment>> columns_;
  std::array<std::vector<bool>, 2> moved_;      // by side and position
  std::array<std::vector<int64_t>, 2> merged_;  // likewise: the row in an overlaid list
  int64_t peakBytes_ = 1;
};

}  // namespace hloscope::views
