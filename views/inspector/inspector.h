#pragma once

#include <QTextBrowser>

#include "views/common/background_job.h"
#include "views/common/selection.h"
#include "views/kernels/kernel_report.h"

namespace hloscope::views {

struct Link;
struct Page;

// Describes the selected instruction, pair or group, or with none the step.
class Inspector : public QTextBrowser {
  Q_OBJECT

 public:
  explicit Inspector(Selection& selection, QWidget* parent = nullptr);

  // `run` is of the module after. Either may be null.
  void setContext(ComparisonPtr comparison, TimingsPtr run);

  QList<QAction*> menuActions() const { return {history_}; }
  QSize sizeHint() const override { return {300, 400}; }

 Q_SIGNALS:
  void wanted();  // it has something to show, and may be hidden
  void stepChosen(size_t step);
  void passesWanted();
  void overrideWanted(hloscope::views::PairOverride::Kind kind, hloscope::InstrId first,
                      hloscope::InstrId second);
  void codeWanted();  // of the selection
  void sourceWanted(const std::string& file, int line);
  void dumpFileWanted(const std::string& file);

 protected:
  void changeEvent(QEvent* event) override;
  void showEvent(QShowEvent* event) override;

 private:
  void refresh();
  void present(std::shared_ptr<const Page> page, std::vector<InstrId> ids);
  void follow(const Link& link);

  Selection& selection_;
  ComparisonPtr comparison_;
  TimingsPtr run_;
  std::shared_ptr<const Page> page_;
  std::vector<InstrId> subjects_;  // of the page
  bool stale_ = false, wantsHistory_ = false;
  std::optional<std::pair<size_t, std::vector<InstrId>>>
      awaited_;  // to select once that step is in view
  QAction* history_;
  BackgroundJob job_{this};
};

}  // namespace hloscope::views
