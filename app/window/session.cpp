// The step in view, and what it is compared with.

#include "app/window/session.h"

#include <QUndoStack>
#include <algorithm>
#include <charconv>

#include "views/annotations/annotation_model.h"

namespace hloscope {
namespace {

// Each change that can be undone may hold on to a whole timeline.
constexpr int kUndoLimit = 100;

}  // namespace

Session::Session(QObject* parent)
    : QObject(parent),
      undoStack_(new QUndoStack(this)),
      annotations_(new views::AnnotationModel(*undoStack_, this)) {
  undoStack_->setUndoLimit(kUndoLimit);
}

// A stack announces that it is empty as it dies.
Session::~Session() { undoStack_->disconnect(); }

Session::Seek Session::stepNumber(size_t step) {
  return [step](const BranchRun& run) -> std::optional<size_t> {
    if (step < run.rows().size()) return step;
    return lastStep()(run);
  };
}

Session::Seek Session::lastStep() {
  return [](const BranchRun& run) {
    return run.complete() ? std::optional(run.rows().size() - 1) : std::nullopt;
  };
}

Session::Seek Session::stepNamed(std::string numberOrPass) {
  return [this, name = std::move(numberOrPass)](const BranchRun& run) -> std::optional<size_t> {
    size_t number = 0;
    const char* end = name.data() + name.size();
    const auto parsed = std::from_chars(name.data(), end, number);
    if (parsed.ec == std::errc() && parsed.ptr == end && number < run.rows().size()) return number;
    if (!run.complete()) return std::nullopt;
    const Result<size_t> found = run.findStep(name);
    if (!found) Q_EMIT refused(found.error());
    return found.value_or(0);
  };
}

Session::Seek Session::stepLikeThis() const {
  if (seek_ || !placed_) return seek_ ? seek_ : stepNumber(0);
  return [here = views::Position{run_->record(), current_}](const BranchRun& run) {
    return alignedStep(here, run.branch());
  };
}

void Session::goTo(size_t step) {
  if (step < timeline_.stepCount()) seek(stepNumber(step));
}

void Session::goTo(const Whereabouts& whereabouts) {
  const RunPtr run = find(whereabouts.branch);
  if (!run) return;
  std::optional<Baseline> baseline = whereabouts.baseline;
  if (baseline && !find(baseline->branch)) baseline.reset();
  enter({listed_, run, baseline, stepNumber(whereabouts.step)});
}

void Session::goToLast() { seek(lastStep()); }

void Session::goToNextChange() {
  if (!placed_ || complete()) return;
  seek([this, from = current_](const BranchRun& run) -> std::optional<size_t> {
    for (size_t step = from + 1; step < run.rows().size(); ++step)
      if (run.rows()[step].step->changed() || run.rows()[step].step->failure) return step;
    return run.complete() ? std::optional(current_) : std::nullopt;
  });
}

void Session::seek(Seek seek) {
  if (!run_) return;
  seek_ = std::move(seek);
  catchUp();
}

void Session::computeAll() {
  if (run_) run_->wantAll();
  Q_EMIT activityChanged();
}

void Session::cancel() {
  loadJob_.cancel();
  loading_.clear();
  // A branch with no step at all would have nothing to show.
  for (const Listed& each : listed_)
    if (!each.run->rows().empty()) each.run->stop();
  seek_ = placed_ ? Seek() : stepNumber(std::max<size_t>(timeline_.rows().size(), 1) - 1);
  soughtBaseline_.reset();
  if (awaitingBaseline_ || !placed_) compareWith(std::nullopt);
  catchUp();
}

// Called whenever a branch has got further, or something else is sought.
void Session::catchUp() {
  if (const RunPtr run = run_; run && !run->rows().empty()) {
    for (size_t step = timeline_.rows().size(); step < run->rows().size(); ++step) {
      timeline_.append(run->rows()[step]);
      if (timingsOf(run->rows()[step].step->module) &&
          (step == 0 || run->rows()[step].step->changed()))
        timeline_.markTimed(step);
    }
    if (const std::optional<size_t> found = seek_ ? Seek(seek_)(*run) : std::nullopt) {
      seek_ = nullptr;
      moveTo(*found);
    } else if (!placed_ && showInput_) {
      moveTo(0);
    } else if (awaitingBaseline_) {
      compare();
    }
    if (soughtBaseline_)
      if (const std::optional<size_t> found = stepNamed(*soughtBaseline_)(*run))
        compareWith(Baseline{run->id(), found});
    if (seek_ || soughtBaseline_) run->want(run->rows().size() + 1);
  }
  if (complete() && !std::exchange(announced_, true)) {
    if (run_->rows().empty()) Q_EMIT refused({.message = "none of its snapshots can be read"});
    if (comparison_ && placed_ && !compareJob_.busy() && !awaitingBaseline_) present(comparison_);
    Q_EMIT completed();
  }
  Q_EMIT activityChanged();
}

void Session::moveTo(size_t step) {
  current_ = step;
  placed_ = true;
  rewrites_.reset();
  compare();
  Q_EMIT stepChanged();
}

void Session::scrub(size_t rewrites) {
  if (!placed_) return;
  const bool whole = rewrites >= run_->rows()[current_].step->rewriteEnds.size();
  const std::optional<size_t> wanted = whole ? std::nullopt : std::optional(rewrites);
  if (std::exchange(rewrites_, wanted) != wanted) compare();
}

void Session::compareWith(std::optional<Baseline> baseline) {
  if (!run_ || (baseline && !find(baseline->branch))) return;
  if (baseline && baseline->branch == run_->id() && !baseline->step) baseline.reset();
  baseline_ = baseline;
  soughtBaseline_.reset();
  awaitingBaseline_ = false;
  if (placed_) moveTo(current_);
  Q_EMIT activityChanged();
}

void Session::compare() {
  compareJob_.cancel();
  const views::Position after{run_->record(), current_};
  // The scrubber replays one pass, whatever else its step is compared with.
  const RunPtr other = baseline_ && !rewrites_ ? find(baseline_->branch) : nullptr;
  std::optional<views::Position> before;
  timeline_.markBaseline(other == run_ ? baseline_->step : std::nullopt);
  awaitingBaseline_ = false;
  // A last step answers to the other's last, so it must be known whether this is one.
  if (other && !baseline_->step && current_ > 0 && !complete() &&
      current_ + 1 == run_->rows().size()) {
    awaitingBaseline_ = true;
    return run_->want(current_ + 2);
  }
  if (other) {
    const std::optional<size_t> step = baseline_->step ? stepNumber(*baseline_->step)(*other)
                                                       : alignedStep(after, other->branch());
    awaitingBaseline_ = !step && !other->complete();
    if (awaitingBaseline_) return other->want(other->rows().size() + 1);
    if (step && *step < other->rows().size() && (other != run_ || *step != current_))
      before = {other->record(), *step};
  }
  compareJob_.run(
      [before, after, rewrites = rewrites_](const std::stop_token&) {
        return before ? views::compare(*before, after) : views::compare(after, rewrites);
      },
      [this](views::ComparisonPtr comparison) { present(std::move(comparison)); });
}

// The views get the branch's later steps and its explainer as soon as all are there.
void Session::present(views::ComparisonPtr comparison) {
  if (complete() && !comparison->branch().complete) {
    auto updated = std::make_shared<views::Comparison>(*comparison);
    updated->after.branch = run_->record();
    if (updated->span != views::Span::Branches) updated->before.branch = run_->record();
    comparison = std::move(updated);
  }
  if (comparison == comparison_) return;
  comparison_ = views::destroyedInBackground(std::move(comparison));
  Q_EMIT compared();
}

bool Session::verified() const {
  return placed_ && run_->rows()[current_].step->module->header.verified;
}

std::vector<StepPtr> Session::steps() const {
  return run_ ? run_->branch().steps : std::vector<StepPtr>();
}

bool Session::computing() const {
  return std::ranges::any_of(listed_, [](const Listed& each) { return each.run->running(); });
}

Activity Session::activity() const {
  if (!loading_.isEmpty()) return {"Reading " + loading_ + "…"};
  std::vector<RunPtr> runs = branches();
  std::ranges::stable_partition(runs, [&](const RunPtr& run) { return run == run_; });
  const auto busy = std::ranges::find_if(runs, &BranchRun::running);
  if (busy == runs.end()) return {};
  const BranchRun& run = **busy;
  const int done = static_cast<int>(run.rows().size());
  const QString whose = *busy == run_ ? QString() : " (" + run.branch().name + ")";
  if (run.branch().origin == Origin::Xla) {
    const int total = static_cast<int>(run.subject()->headings.size());
    return {QString("Reading snapshot %1 of %2").arg(std::min(done + 1, total)).arg(total) + whose +
                "…",
            done, total};
  }
  if (done == 0) return {"Analysing the module" + whose + "…"};
  return {QString("Running the passes: step %1").arg(done) + whose + "…"};
}

void Session::setTimings(const ModulePtr& module, views::TimingsPtr timings) {
  timings_[module] = std::move(timings);
  const std::vector<views::TimelineRow>& rows = timeline_.rows();
  const auto first =
      std::ranges::find(rows, module, [](const auto& row) { return row.step->module; });
  if (first != rows.end()) timeline_.markTimed(first - rows.begin());
  Q_EMIT timingsChanged();
}

views::TimingsPtr Session::timingsOf(const ModulePtr& module) const {
  const auto found = timings_.find(module);
  return found == timings_.end() ? nullptr : found->second;
}

}  // namespace hloscope
