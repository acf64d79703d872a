#include "app/window/timeline_panel.h"

#include "app/window/session.h"
#include "core/xla_dump/compilation.h"
#include "views/common/notice.h"
#include "views/common/wording.h"

namespace hloscope {
namespace {

using Tone = views::Notice::Tone;

QString whyPaused(const BranchRun& run) {
  const int64_t size = run.rows().front().step->module->instructionCount();
  if (size < kLargeModule) return "Stopped before the last step.";
  return "With " + views::counted(size, "instruction") +
         ", each step is computed only when you go to it.";
}

}  // namespace

TimelinePanel::TimelinePanel(Session& session)
    : TimelineView(session.timeline()), session_(session) {
  connect(&session, &Session::stepChanged, this, [this] { setCurrent(session_.currentStep()); });
  connect(&session, &Session::activityChanged, this, &TimelinePanel::describe);
  connect(this, &TimelineView::stepChosen, &session, qOverload<size_t>(&Session::goTo));
  connect(this, &TimelineView::neighbourWanted, this, &TimelinePanel::advance);
  connect(this, &TimelineView::baselineChosen, this, [this](size_t step) {
    session_.compareWith(Baseline{session_.whereabouts().branch, step});
  });
  connect(&notice(), &views::Notice::buttonClicked, &session, &Session::computeAll);
}

void TimelinePanel::advance(int direction) {
  if (const std::optional<size_t> next = neighbour(direction))
    session_.goTo(*next);
  else if (direction > 0)
    session_.goToNextChange();
}

QString TimelinePanel::subjectText() const {
  const BranchRun& run = *session_.run();
  const bool ours = run.branch().origin == Origin::Hloscope;
  if (ours && !run.rows().empty() && !run.rows().front().step->module->header.verified)
    return "No passes run, because this module is " +
           views::flawOf(*run.rows().front().step->module) +
           ". They need a whole, well-typed one; the warnings say what is wrong.";
  QString text = "By " + views::describeOrigin(run.branch().origin);
  if (const std::optional<size_t> snapshot = run.recipe().snapshot)
    text += QString(", from XLA's snapshot %1").arg(*snapshot, 4, 10, QChar('0'));
  return text;
}

void TimelinePanel::describe() {
  const RunPtr& run = session_.run();
  if (!run) return notice().hide();
  setSubject(subjectText());
  const views::Branch& branch = run->branch();
  const QStringList unmet = branch.complete ? unmetWishes(branch) : QStringList();
  if (!run->complete() && !run->running() && !run->rows().empty())
    notice().post(Tone::Information, whyPaused(*run),
                  branch.origin == Origin::Xla ? "Read All" : "Run All");
  else if (!unmet.empty())
    notice().post(Tone::Warning, unmet.join('\n'));
  else if (branch.compilation && !branch.compilation->hint.empty())
    notice().post(Tone::Information, views::shown(branch.compilation->hint));
  else
    notice().hide();
}

}  // namespace hloscope
