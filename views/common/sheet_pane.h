#pragma once

#include "views/common/background_job.h"
#include "views/common/pane.h"
#include "views/common/sheet_view.h"

namespace hloscope::views {

// A tab that is one sheet, made in the background.
class SheetPane : public Pane {
 public:
  // Null if the comparison has no change of its kind.
  using Make = SheetPtr (*)(const ComparisonPtr&, DiffStyle, const std::stop_token&);

  // Without a sheet it says that no `noun` changed, and gives the hint.
  SheetPane(Selection& selection, Make make, QString noun, QString hint);

  void setComparison(ComparisonPtr comparison, DiffStyle style) override;
  std::vector<SheetPtr> sheets() const override;
  SheetView& view() const { return *view_; }

 private:
  Make make_;
  QString noun_, hint_;
  SheetView* view_;
  BackgroundJob job_{this};
};

}  // namespace hloscope::views
