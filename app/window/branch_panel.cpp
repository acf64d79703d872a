#include "app/window/branch_panel.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QToolButton>
#include <algorithm>

#include "app/window/session.h"
#include "views/common/notice.h"
#include "views/common/wording.h"
#include "views/timeline/branch_verdict.h"
#include "views/timeline/choice_list.h"

namespace hloscope {
namespace {

QStringList figuresOf(const BranchRun& run, const Session& session) {
  if (!run.complete()) return {run.running() ? "…" : ""};
  if (run.rows().empty() || !run.rows().back().step->module->header.verified) return {"–"};
  const views::TimelineRow& last = run.rows().back();
  if (last.step->failure) return {"failed"};
  const views::TimingsPtr timings = session.timingsOf(last.step->module);
  return {views::numberText(last.summary.kernels),
          "≈ " + views::microsText(last.summary.estimateUs),
          timings && timings->total ? views::microsText(timings->total->medianUs) : "–"};
}

}  // namespace

BranchPanel::BranchPanel(Session& session)
    : session_(session),
      list_(new views::ChoiceList(
          "Branches",
          {{"Branch", "Click one to see it; Ctrl+click one to compare with it", ""},
           {"Kernels", "Kernel launches at its last step", "Kernels"},
           {"Estimate", "The cost model's time for its last step, on its device", "≈ 0.00 ms"},
           {"Measured", "The median time of one whole run of its last step", "Measured"}})),
      verdict_(views::makePlainLabel()),
      buttons_(new QWidget) {
  setAccessibleName("Branches of the module");
  setFocusProxy(list_);
  verdict_->setWordWrap(true);
  verdict_->hide();
  verdict_->setContentsMargins(10, 6, 10, 0);
  (new QHBoxLayout(buttons_))->setContentsMargins(6, 4, 6, 4);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  column->addWidget(list_, 1);
  column->addWidget(verdict_);
  column->addWidget(buttons_);

  for (const auto signal :
       {&Session::activityChanged, &Session::stepChanged, &Session::timingsChanged})
    connect(&session, signal, this, &BranchPanel::list);
  for (const auto signal : {&Session::compared, &Session::branchChanged, &Session::timingsChanged})
    connect(&session, signal, this, &BranchPanel::judge);
  connect(list_, &views::ChoiceList::chosen, &session, &Session::switchTo);
  connect(list_, &views::ChoiceList::baselineChosen, this,
          [this](int id) { session_.compareWith(Baseline{id}); });
}

void BranchPanel::addButtons(const QList<QAction*>& actions) {
  auto* row = static_cast<QHBoxLayout*>(buttons_->layout());
  for (QAction* action : actions) {
    auto* button = new QToolButton;
    button->setObjectName("link");
    button->setDefaultAction(action);
    button->setAccessibleName(action->iconText());
    row->addWidget(button);
  }
  row->addStretch();
}

void BranchPanel::list() {
  const Whereabouts here = session_.whereabouts();
  std::vector<views::ChoiceList::Row> rows;
  for (const RunPtr& run : session_.branches()) {
    const bool compared =
        here.baseline && here.baseline->branch == run->id() && run->id() != here.branch;
    rows.push_back({run->id(), QStringList((compared ? "◆ " : "") + run->branch().name) +
                                   figuresOf(*run, session_)});
  }
  list_->setRows(rows, here.branch);
}

void BranchPanel::judge() {
  const views::ComparisonPtr& comparison = session_.comparison();
  QStringList lines;
  if (comparison && comparison->span == views::Span::Branches &&
      comparison->branch().id == session_.whereabouts().branch)
    lines = views::branchVerdict(*comparison,
                                 session_.timingsOf(comparison->before.step().module).get(),
                                 session_.timingsOf(comparison->after.step().module).get());
  if (lines.join('\n') == verdict()) return;
  verdict_->setText(lines.join('\n'));
  verdict_->setVisible(!lines.empty());
  Q_EMIT judged();
}

QString BranchPanel::verdict() const { return verdict_->text(); }

void BranchPanel::advance(int direction) {
  const std::vector<RunPtr> runs = session_.branches();
  const int64_t count = std::ssize(runs),
                at = std::ranges::find(runs, session_.run()) - runs.begin();
  if (count > 1) session_.switchTo(runs[(at + direction + count) % count]->id());
}

}  // namespace hloscope
