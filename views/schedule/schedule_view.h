#pragma once

#include <QWidget>

#include "views/common/comparison.h"
#include "views/common/sheet_view.h"

namespace hloscope::views {

// The memory curves, which stay in place, above the orders, which scroll.
class ScheduleView : public QWidget {
 public:
  explicit ScheduleView(Selection& selection, QWidget* parent = nullptr);

  void setComparison(const ComparisonPtr& comparison, Sides sides);

 private:
  SheetView* chart_;
  SheetView* order_;
};

}  // namespace hloscope::views
