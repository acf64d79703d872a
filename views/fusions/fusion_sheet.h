#pragma once

#include "views/common/comparison.h"
#include "views/common/sheet.h"

namespace hloscope::views {

// The fusion diff: one row for each kernel that changed, from the kernels that it was made of to
// the traffic that this saved.
class FusionSheet : public Sheet {
 public:
  explicit FusionSheet(ComparisonPtr comparison);

  const std::vector<KernelChange>& changes() const { return comparison_->fusions; }

  double height() const override { return tops_.back() + kSheetMargin; }
  void paint(QPainter& painter, const Exposure& exposure) const override;
  std::vector<InstrId> instructionsAt(const QPointF& point, double width) const override;
  std::optional<double> locate(InstrId id) const override;

 private:
  struct Row;

  Row rowOf(size_t index, double width) const;
  size_t indexAt(double y) const;
  void paintSources(QPainter& painter, const Row& row, const Exposure& exposure) const;
  void paintKernel(QPainter& painter, const Row& row, const Exposure& exposure) const;
  void paintTraffic(QPainter& painter, const Row& row) const;

  ComparisonPtr comparison_;
  std::vector<double> tops_;  // of each row, and then the bottom of the last
  int64_t largestBytes_ = 1;
};

}  // namespace hloscope::views
