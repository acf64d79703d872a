#pragma once

#include <QTextBrowser>

#include "views/common/background_job.h"
#include "views/common/selection.h"
#include "views/kernels/kernel_report.h"

namespace hloscope::views {

// Describes the selected instruction, or with none the step.
class Inspector : public QTextBrowser {
  Q_OBJECT

 public:
  explicit Inspector(Selection& selection, QWidget* parent = nullptr);

  // `steps` are all that have been computed, for the history. `run` may be null.
  void setContext(ComparisonPtr comparison, std::vector<StepPtr> steps, TimingsPtr run);

  QSize sizeHint() const override { return {290, 400}; }

 Q_SIGNALS:
  void stepChosen(size_t step);

 private:
  void refresh();
  void follow(const QUrl& link);

  Selection& selection_;
  ComparisonPtr comparison_;
  std::vector<StepPtr> steps_;
  TimingsPtr run_;
  BackgroundJob job_{this};
};

}  // namespace hloscope::views
