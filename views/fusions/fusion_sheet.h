#pragma once

#include <stop_token>

#include "views/common/pane.h"

namespace hloscope::views {

// The fusion diff: one row for each kernel that changed, from the kernels that it was made of to
// the traffic that this saved. Overlaid, those kernels are drawn inside it.
class FusionSheet : public Sheet {
 public:
  explicit FusionSheet(ComparisonPtr comparison, bool overlaid = false);
  // Null if no kernel changed.
  static SheetPtr make(const ComparisonPtr& comparison, DiffStyle style, const std::stop_token&);

  const std::vector<KernelChange>& changes() const { return comparison_->fusions; }

  double height() const override { return tops_.back() + kSheetMargin; }
  void paint(QPainter& painter, const Exposure& exposure) const override;
  std::vector<InstrId> instructionsAt(const QPointF& point, double width) const override;
  std::optional<double> locate(InstrId id) const override;
  QString tipAt(const QPointF& point, double width) const override;

 private:
  struct Row;

  Row rowOf(size_t index, double width) const;
  size_t indexAt(double y) const;
  void paintTitles(QPainter& painter, const Row& row) const;
  void paintSources(QPainter& painter, const Row& row, const Exposure& exposure) const;
  void paintKernel(QPainter& painter, const Row& row, const Exposure& exposure) const;
  void paintTraffic(QPainter& painter, const Row& row) const;

  ComparisonPtr comparison_;
  bool overlaid_;
  std::vector<double> tops_;  // of each row, and then the bottom of the last
  int64_t largestBytes_ = 1;
};

}  // namespace hloscope::views
