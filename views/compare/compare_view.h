#pragma once

#include <QWidget>

#include "views/common/background_job.h"
#include "views/common/comparison.h"
#include "views/common/sheet_view.h"

class QTabWidget;

namespace hloscope::views {

class Notice;
class PassPairSheet;

// Two compilations, or any two branches: their options and figures, their kernels in pairs, and
// their passes side by side.
class CompareView : public QWidget {
  Q_OBJECT

 public:
  explicit CompareView(Selection& selection);

  void setComparison(ComparisonPtr comparison);  // of two branches
  std::vector<SheetPtr> sheets() const;          // those in view, for export

 Q_SIGNALS:
  void stepChosen(size_t step);  // of the branch in view

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  struct Pages;
  void present(const Pages& pages);

  SheetView* figures_;
  Notice* parting_;
  QTabWidget* tabs_;
  SheetView* kernels_;
  SheetView* passes_;
  std::shared_ptr<const PassPairSheet> passSheet_;
  size_t partingStep_ = 0;
  BackgroundJob job_{this};
};

}  // namespace hloscope::views
