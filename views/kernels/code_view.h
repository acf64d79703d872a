#pragma once

#include "views/common/background_job.h"
#include "views/common/notice.h"
#include "views/common/selection.h"
#include "views/text/text_pane.h"

namespace hloscope::views {

class CodeFinder;

// The selected kernel's HLO, and beside it its LLVM IR or PTX.
class CodeView : public QWidget {
 public:
  // `program` is hloscope itself, which compiles as a worker.
  CodeView(Selection& selection, const QString& program);

  void setSubject(ComparisonPtr comparison, Side side);  // null for none
  void setLanguage(Language language);

  TextPane& hlo() const { return *hlo_; }
  TextPane& code() const { return *code_; }
  Notice& notice() const { return *notice_; }

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void refresh();
  void find();

  Selection& selection_;
  std::shared_ptr<CodeFinder> finder_;
  ComparisonPtr comparison_;
  Side side_ = Side::After;
  Language language_ = Language::Ptx;
  std::optional<InstrId> kernel_;  // that the panes are for; None if the selection has no kernel
  Notice* notice_;
  TextPane *hlo_, *code_;
  BackgroundJob job_{this};
};

}  // namespace hloscope::views
