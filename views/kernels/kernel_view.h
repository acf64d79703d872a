#pragma once

#include <QWidget>

#include "views/common/notice.h"
#include "views/common/selection.h"
#include "views/kernels/kernel_model.h"

class QTableView;

namespace hloscope::views {

// The sortable table of a step's kernels.
class KernelView : public QWidget {
 public:
  explicit KernelView(Selection& selection, QWidget* parent = nullptr);

  void setReport(KernelReport report);
  const KernelModel& model() const { return model_; }
  // Above the table, for the state of a run.
  Notice& notice() const { return *notice_; }

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  void widenBars();
  void showSelection();

  Selection& selection_;
  KernelModel model_;
  Notice* notice_;
  QLabel* headline_;
  QLabel* provenance_;
  QTableView* table_;
  bool following_ = false;  // the selection, so the table's own change is not to be passed on
};

}  // namespace hloscope::views
