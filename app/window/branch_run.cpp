#include "app/window/branch_run.h"

#include "core/xla_dump/explainer.h"
#include "passes/explainer.h"
#include "views/common/trace.h"

namespace hloscope {
namespace {

bool isLarge(const Step& step) { return step.module->instructionCount() >= kLargeModule; }

std::shared_ptr<const Explainer> explainerOf(const views::Branch& blank,
                                             std::vector<StepPtr> steps) {
  if (steps.empty()) return nullptr;
  std::shared_ptr<const Explainer> explainer;
  if (blank.compilation)
    explainer = xla::makeExplainer(std::move(steps), blank.compilation);
  else if (steps.front()->module->header.verified)
    explainer = makeExplainer(std::move(steps));
  return explainer ? views::destroyedInBackground(explainer) : nullptr;
}

views::ComparisonPtr glimpse(views::Branch blank, const StepPtr& first) {
  blank.steps = {first};
  return views::firstLook({std::make_shared<const views::Branch>(std::move(blank)), 0});
}

}  // namespace

BranchRun::BranchRun(int id, SubjectPtr subject, Recipe recipe)
    : subject_(std::move(subject)),
      recipe_(std::move(recipe)),
      timeline_(timelineOf(subject_, recipe_)),
      branch_{.id = id,
              .name = nameOf(*subject_, recipe_),
              .origin = originOf(*subject_, recipe_),
              .whatIf = recipe_.whatIf} {
  if (branch_.origin == Origin::Xla) branch_.compilation = subject_->compilation;
}

void BranchRun::start() { want(rows_.empty() || isLarge(*rows_.front().step) ? 1 : SIZE_MAX); }

void BranchRun::want(size_t steps) {
  wanted_ = std::max(wanted_, steps);
  if (!running_ && !complete() && rows_.size() < wanted_) compute();
}

void BranchRun::stop() {
  job_.cancel();
  wanted_ = rows_.size();
  running_ = false;
}

void BranchRun::compute() {
  running_ = true;
  job_.stream([this, subject = subject_, recipe = recipe_, timeline = timeline_, branch = record(),
               wanted = wanted_, last = rows_.empty() ? ModuleSummary() : rows_.back().summary](
                  const std::stop_token& stop, const views::BackgroundJob::Post& post) {
    const Device device = branch->steps.empty() ? deviceOf(*subject, recipe) : branch->device;
    ModuleSummary summary = last;
    for (size_t index = branch->steps.size(); index < wanted; ++index) {
      const StepPtr step = timeline->step(index);
      if (stop.stop_requested()) return;
      if (!step)
        return post([this, made = explainerOf(*branch, timeline->allSteps())] { finish(made); });
      if (index == 0 && isLarge(*step))
        post([this, look = glimpse(*branch, step)] { Q_EMIT glimpsed(look); });
      if (index == 0 || step->changed()) summary = views::summaryOf(*step->module, device);
      post([this, step, summary, device] {
        add({views::destroyedInBackground(step), summary}, device);
      });
      if (stop.stop_requested()) return;
    }
    post([this] {
      running_ = false;
      want(wanted_);
      Q_EMIT progressed();
    });
  });
}

void BranchRun::add(views::TimelineRow row, const Device& device) {
  branch_.device = device;
  branch_.steps.push_back(row.step);
  record_.reset();
  rows_.push_back(std::move(row));
  if (rows_.size() == 1) start();
  Q_EMIT progressed();
}

void BranchRun::finish(std::shared_ptr<const Explainer> explainer) {
  running_ = false;
  branch_.complete = true;
  branch_.explainer = std::move(explainer);
  record_.reset();
  views::trace("steps-complete");
  Q_EMIT progressed();
}

views::BranchPtr BranchRun::record() const {
  if (!record_) record_ = std::make_shared<const views::Branch>(branch_);
  return record_;
}

Result<size_t> BranchRun::findStep(std::string_view numberOrPass) const {
  if (rows_.empty()) return fail("there is no step at all");
  return timeline_->findStep(numberOrPass);
}

}  // namespace hloscope
