#include "views/kernels/code_view.h"

#include <QSplitter>

#include "core/timeline/lineage.h"
#include "views/common/pane.h"
#include "views/common/wording.h"
#include "views/kernels/kernel_code.h"

namespace hloscope::views {

using Tone = Notice::Tone;

CodeView::CodeView(Selection& selection, const QString& program)
    : selection_(selection),
      finder_(std::make_shared<CodeFinder>(program)),
      notice_(new Notice),
      hlo_(new TextPane),
      code_(new TextPane) {
  setAccessibleName("The kernel's code");
  hlo_->setAccessibleName("The kernel's HLO");
  hlo_->setLineWrapMode(QPlainTextEdit::WidgetWidth);
  code_->setAccessibleName("Generated code");
  auto* halves = new QSplitter;
  halves->setChildrenCollapsible(false);
  halves->addWidget(hlo_);
  halves->addWidget(code_);
  halves->setSizes({4000, 6000});
  stackParts(this, {notice_, halves}, halves);
  connect(&selection, &Selection::changed, this, &CodeView::refresh);
  connect(hlo_, &TextPane::rowsChosen, this,
          [this](int row) { selection_.select({hlo_->listing()->lines[row].id}, this); });
  connect(notice_, &Notice::buttonClicked, this, [this] {
    if (!job_.busy()) return find();
    job_.cancel();
    notice_->post(Tone::Information, "The code was not generated.", "Retry");
  });
}

void CodeView::setSubject(ComparisonPtr comparison, Side side) {
  if (comparison == comparison_ && side == side_) return;
  comparison_ = std::move(comparison);
  side_ = side;
  kernel_.reset();
  job_.cancel();
  refresh();
}

void CodeView::setLanguage(Language language) {
  if (std::exchange(language_, language) != language) kernel_.reset();
  refresh();
}

void CodeView::showEvent(QShowEvent* /*event*/) { refresh(); }

void CodeView::refresh() {
  if (!comparison_ || !isVisible()) return;
  const Module& module = *comparison_->side(side_).module;
  const std::vector<InstrId> ids = comparison_->counterparts(selection_.ids(), side_);
  InstrId kernel = ids.empty() ? InstrId::None : outermost(module, findFusions(module), ids[0]);
  if (kernel != InstrId::None && !isLaunch(module[kernel])) kernel = InstrId::None;
  hlo_->emphasise(ids.empty() || ids[0] == kernel ? std::vector<InstrId>() : ids, {});
  if (std::exchange(kernel_, kernel) != kernel) find();
}

void CodeView::find() {
  job_.cancel();
  code_->setListing(nullptr);
  if (!comparison_ || kernel_.value_or(InstrId::None) == InstrId::None) {
    hlo_->setListing(nullptr);
    return notice_->post(Tone::Information, "Select a kernel to see its code.");
  }
  hlo_->setListing(listKernel(*comparison_->side(side_).module, *kernel_));
  notice_->post(Tone::Information, "Getting the code…", "Cancel");
  job_.run(
      [finder = finder_, comparison = comparison_, side = side_, kernel = *kernel_,
       language = language_](const std::stop_token& stop) {
        return finder->find(comparison->side(side), kernel, language, stop);
      },
      [this](const Result<ListingPtr>& code) {
        if (!code)
          return notice_->post(Tone::Error, "No code: " + shown(code.error().message), "Retry");
        notice_->hide();
        code_->setListing(*code);
      });
}

}  // namespace hloscope::views
