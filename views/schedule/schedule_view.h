#pragma once

#include "views/common/background_job.h"
#include "views/common/pane.h"
#include "views/common/sheet_view.h"
#include "views/schedule/memory_chart.h"

namespace hloscope::views {

// The memory curves, above a list: the orders, all lifetimes, or what is alive at one moment. With
// two instructions selected, also whether they may share a buffer.
class ScheduleView : public Pane {
 public:
  explicit ScheduleView(Selection& selection);

  void setComparison(ComparisonPtr comparison, DiffStyle style) override;
  std::vector<SheetPtr> sheets() const override;

  SheetView& chart() const { return *chart_; }
  SheetView& list() const { return *list_; }
  SheetView& sharing() const { return *sharing_; }

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;
  void showEvent(QShowEvent* event) override;

 private:
  Moment peak() const;
  void showAlive(Moment moment);
  void showAliveAtSelection();
  void refresh();
  void askAboutPair();

  Selection& selection_;
  ComparisonPtr comparison_;
  DiffStyle style_;
  std::optional<Moment> moment_;  // that the user chose; otherwise the peak
  SheetView *chart_, *list_, *sharing_;
  QAction *order_, *lifetimes_, *alive_;
  BackgroundJob listJob_{this}, sharingJob_{this};
};

}  // namespace hloscope::views
