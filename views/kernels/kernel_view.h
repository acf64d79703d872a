#pragma once

#include "views/common/notice.h"
#include "views/common/pane.h"
#include "views/common/sheet_view.h"
#include "views/kernels/kernel_model.h"
#include "views/kernels/step_times_sheet.h"

class QProgressBar;
class QStackedWidget;
class QTableView;

namespace hloscope::views {

class CodeView;

// What has been measured around the comparison in view.
struct Runs {
  TimingsPtr before, after;     // null if that side has not been run
  std::vector<StepTime> steps;  // of the branch after

  bool operator==(const Runs&) const = default;
};

// A step's kernels as a sortable table or a roofline, or the times of all steps; and under them
// the selected kernel's code.
class KernelView : public Pane {
  Q_OBJECT

 public:
  enum class Page : uint8_t { Table, Roofline, Steps };

  KernelView(Selection& selection, const QString& program);

  void setComparison(ComparisonPtr comparison, DiffStyle style) override;
  std::vector<SheetPtr> sheets() const override;
  void setRuns(Runs runs);                       // shown with the next comparison
  void setProgress(std::optional<double> done);  // of a run; unset if there is none

  Page page() const;
  void showPage(Page page);
  void showCode();

  const KernelModel& model() const { return model_; }
  // Above the table, for the state of a run.
  Notice& notice() const { return *notice_; }
  SheetView& chart() const { return *chart_; }
  CodeView& code() const { return *code_; }

 Q_SIGNALS:
  void stepChosen(size_t step);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;
  void showEvent(QShowEvent* event) override;

 private:
  QWidget* buildTable();
  QWidget* buildCommands();
  void refreshPage();
  void fitColumns();
  void widenBars();
  void showSelection();

  Selection& selection_;
  KernelModel model_;
  Runs runs_;
  Notice* notice_;
  QProgressBar* progress_;
  QLabel *headline_, *notes_;
  QTableView* table_;
  SheetView* chart_;
  QStackedWidget* pages_;
  CodeView* code_;
  QList<QAction*> pageActions_;
  QAction* codeAction_ = nullptr;
  int namesWidth_ = 0;      // that would show them whole
  bool following_ = false;  // the selection, so the table's own change is not to be passed on
};

}  // namespace hloscope::views
