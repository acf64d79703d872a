#pragma once

#include <array>

#include "core/support/result.h"
#include "views/common/background_job.h"
#include "views/common/pane.h"
#include "views/common/selection.h"
#include "views/text/text_pane.h"

namespace hloscope::views {

// A file as it was read.
struct SourceText {
  QString name;
  std::string text;
  std::vector<Diagnostic> diagnostics;
};

using SourceTextPtr = std::shared_ptr<const SourceText>;

// Whether the comparison shows nothing but the module that was read from `source`.
bool showsInput(const Comparison& comparison, const SourceTextPtr& source);

// The module's text before, after, or as a diff. The input is shown as it was written, so its line
// numbers are the file's.
class TextView : public Pane {
 public:
  explicit TextView(Selection& selection);

  void setSource(SourceTextPtr source) { source_ = std::move(source); }
  void setComparison(ComparisonPtr comparison, DiffStyle style) override;
  std::vector<SheetPtr> sheets() const override;

  // A line of the input, now or once that is listed.
  void revealLine(int number);
  TextPane& pane(Side side) const { return *panes_[static_cast<size_t>(side)]; }

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void refresh();
  void choose(const TextPane& from, int first, int last, bool adding);
  void goToChange(int direction);
  void showSelection(const QObject* source);

  Selection& selection_;
  ComparisonPtr comparison_;
  DiffStyle style_;
  SourceTextPtr source_;
  int wantedLine_ = 0, unfoldedLine_ = 0;
  int change_ = -1;  // the row of the change that was last gone to
  std::array<TextPane*, 2> panes_;
  QAction* fold_;
  BackgroundJob job_{this};
};

}  // namespace hloscope::views
