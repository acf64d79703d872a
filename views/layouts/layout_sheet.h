#pragma once

#include <map>
#include <stop_token>

#include "views/common/pane.h"

namespace hloscope::views {

// The constraint that a layout goes back to.
struct LayoutCause {
  QString rule, sentence;
  bool inferred = false;
  QString way;  // the names that it spread through
  std::vector<InstrId> chain;
};

// The layout diff: each inserted copy and changed layout, with a picture of its order in memory
// before and after, and the constraints that forced it.
class LayoutSheet : public Sheet {
 public:
  // Where the steps hold no decision, as between two branches, this asks the explainer, which takes
  // time.
  explicit LayoutSheet(ComparisonPtr comparison, DiffStyle style = {},
                       const std::stop_token& stop = {});
  // Null if no layout changed.
  static SheetPtr make(const ComparisonPtr& comparison, DiffStyle style,
                       const std::stop_token& stop);

  const std::vector<LayoutChange>& changes() const { return comparison_->layouts; }
  // For a copy, why the array is written one way and then why it is wanted in another.
  std::vector<LayoutCause> causesOf(size_t index) const;
  // The longest chain behind an instruction's change, from its constraint on.
  std::vector<InstrId> evidenceFor(InstrId id) const;

  double height() const override { return topOf(changes().size()) + kSheetMargin; }
  void paint(QPainter& painter, const Exposure& exposure) const override;
  std::vector<InstrId> instructionsAt(const QPointF& point, double width) const override;
  std::optional<double> locate(InstrId id) const override;
  QString tipAt(const QPointF& point, double width) const override;

 private:
  double topOf(size_t index) const;
  size_t indexAt(double y) const;
  size_t rowOf(InstrId id) const;
  void paintRow(QPainter& painter, const QRectF& row, size_t index) const;
  void paintCauses(QPainter& painter, QRectF line, size_t index) const;

  ComparisonPtr comparison_;
  DiffStyle style_;
  size_t copies_;  // they come first, and have taller rows
  std::map<size_t, std::vector<LayoutCause>> explained_;
};

}  // namespace hloscope::views
