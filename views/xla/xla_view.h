#pragma once

#include "views/common/background_job.h"
#include "views/common/pane.h"
#include "views/common/sheet_view.h"
#include "views/xla/xla_report.h"

class QStackedWidget;

namespace hloscope::views {

class CodeView;
class Notice;

// What XLA made of a dump's final module, whichever step is in view: its thunks with their code,
// its memory, its buffer assignment and its options.
class XlaView : public Pane {
  Q_OBJECT

 public:
  XlaView(Selection& selection, const QString& program);

  void setComparison(ComparisonPtr comparison, DiffStyle style) override;
  std::vector<SheetPtr> sheets() const override;

  CodeView& code() const { return *code_; }

 Q_SIGNALS:
  void stepsWanted();      // all of them, since only the last has the ids that it selects
  void finalStepWanted();  // to be in view

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  SheetView* addSheetView(const char* name);
  QWidget* buildCommands();
  void showReport(XlaReportPtr report);
  void showEmpty(const QString& title, const QString& hint);
  void showPlace();
  void showTime(int64_t time);
  void chooseTime(int64_t time);
  void followSelection(const QObject* source);
  bool stepThroughRows(SheetView& view, int by);
  bool atFinalStep() const;

  Selection& selection_;
  ComparisonPtr comparison_;
  ModulePtr last_;  // that the report is of, or is being read for
  XlaReportPtr report_;
  int64_t time_ = 0;
  QList<QAction*> languages_;
  QWidget* languageBar_ = nullptr;
  Notice* notice_;
  QStackedWidget* pages_;
  SheetView* thunks_;
  CodeView* code_;
  SheetView* chart_;
  SheetView* live_;
  SheetView* allocations_;
  SheetView* options_;
  BackgroundJob job_{this};
};

}  // namespace hloscope::views
