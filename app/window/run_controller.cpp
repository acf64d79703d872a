#include "app/window/run_controller.h"

#include "app/commands/timings_report.h"
#include "app/window/session.h"
#include "app/window/settings.h"
#include "app/window/workspace.h"
#include "core/support/files.h"
#include "views/common/wording.h"

namespace hloscope {
namespace {

using Tone = views::Notice::Tone;
using Request = KernelRunner::Request;

Request requestFor(const views::Position& position) {
  const views::Branch& branch = *position.branch;
  const ModulePtr& module = position.step().module;
  const bool asGiven = module == branch.steps.front()->module && module->header.scheduled;
  return {module,
          QString("step %1 (").arg(position.index) + views::shown(position.step().pass) + ")",
          branch.whatIf.device, branch.origin == Origin::Xla || asGiven};
}

bool isWorthTiming(const views::Branch& branch, size_t index) {
  return (index == 0 || branch.steps[index]->changed()) &&
         branch.steps[index]->module->header.verified;
}

const KernelRunner::Remark* remarkOn(const std::vector<KernelRunner::Remark>& remarks,
                                     const ModulePtr& module) {
  const auto found =
      std::ranges::find(remarks, module, [](const auto& each) { return each.request.module; });
  return found == remarks.end() ? nullptr : &*found;
}

}  // namespace

RunController::RunController(Session& session, Workspace& workspace, SettingsFile& stored,
                             QString program, QObject* parent)
    : QObject(parent),
      session_(session),
      workspace_(workspace),
      stored_(stored),
      settings_(stored->run),
      runner_(std::move(program), this) {
  buildActions();
  connect(&workspace.kernels().notice(), &views::Notice::buttonClicked, this, [this] {
    // A copy, because the action replaces the offer.
    if (const std::function<void()> action = offered_) action();
  });
  connect(&runner_, &KernelRunner::stateChanged, this, &RunController::refresh);
  connect(&runner_, &KernelRunner::progressed, this, &RunController::showProgress);
  connect(&runner_, &KernelRunner::measured, &session, &Session::setTimings);
  connect(&session, &Session::timingsChanged, this, &RunController::refresh);
  connect(&session, &Session::opened, this, [this] {
    if (session_.path() != inputsFor_) settings_.inputs.clear();
    cancel();
  });
  connect(&session, &Session::branchChanged, this, [this] { waiting_ = nullptr; });
  connect(&session, &Session::completed, this, [this] {
    if (waiting_ != nullptr) (this->*waiting_)();
  });
}

void RunController::setSettings(RunSettings settings) {
  settings_ = std::move(settings);
  stored_.update([this](Settings& all) { all.run = settings_; });
  inputsFor_ = session_.path();
  enableActions();
}

bool RunController::awaitPasses(Command then) {
  if (!session_.branch()) return true;
  waiting_ = session_.complete() ? nullptr : then;
  if (waiting_ == nullptr) return false;
  session_.computeAll();
  runner_.cancel();
  return true;
}

void RunController::runFinal() {
  if (awaitPasses(&RunController::runFinal)) return;
  const size_t last = session_.branch()->steps.size() - 1;
  session_.goTo(last);
  run({requestFor({session_.branch(), last})});
}

void RunController::runEachStep() {
  workspace_.kernels().showPage(views::KernelView::Page::Steps);
  if (awaitPasses(&RunController::runEachStep)) return;
  const views::BranchPtr branch = session_.branch();
  std::vector<Request> requests;
  for (size_t index = 0; index < branch->steps.size(); ++index)
    if (isWorthTiming(*branch, index)) requests.push_back(requestFor({branch, index}));
  run(std::move(requests));
}

void RunController::runCurrent() {
  const views::BranchPtr branch = session_.branch();
  if (!branch || session_.currentStep() >= branch->steps.size()) return;
  // All of the step, wherever the scrubber stood.
  if (session_.comparison() && session_.comparison()->rewrites)
    session_.goTo(session_.currentStep());
  run({requestFor({branch, session_.currentStep()})});
}

void RunController::runBoth() {
  const views::ComparisonPtr comparison = session_.comparison();
  if (!comparison || !comparison->verified()) return;
  if (comparison->rewrites) session_.goTo(session_.currentStep());
  std::vector requests{requestFor(comparison->before), requestFor(comparison->after)};
  if (comparison->span == views::Span::Branches) {
    requests.front().subject += " of " + comparison->before.branch->name;
    requests.back().subject += " of " + comparison->branch().name;
  }
  if (requests.front().module == requests.back().module) requests.erase(requests.begin());
  run(std::move(requests));
}

void RunController::run(std::vector<Request> requests) {
  waiting_ = nullptr;
  runner_.run(std::move(requests), settings_);
}

void RunController::cancel() { run({}); }

views::TimingsPtr RunController::timingsInView() const {
  const views::ComparisonPtr& comparison = session_.comparison();
  return comparison ? session_.timingsOf(comparison->after.module) : nullptr;
}

std::vector<views::StepTime> RunController::stepTimes() const {
  const views::Branch& branch = session_.comparison()->branch();
  std::vector<views::StepTime> times;
  for (size_t index = 0; index < branch.steps.size(); ++index) {
    if (!isWorthTiming(branch, index)) continue;
    const Step& step = *branch.steps[index];
    const views::TimingsPtr timings = session_.timingsOf(step.module);
    if (const KernelRunner::Remark* failure = remarkOn(runner_.failures(), step.module))
      times.push_back({index, views::shown(step.pass), nullptr, failure->message});
    else if (timings && timings->total)
      times.push_back({index, views::shown(step.pass), timings});
  }
  return times;
}

Status RunController::saveTimings(const QString& path) const {
  views::TimingsPtr main = timingsInView();
  std::vector<StepTiming> steps;
  if (session_.comparison() && workspace_.kernels().page() == views::KernelView::Page::Steps)
    for (const views::StepTime& step : stepTimes()) {
      if (step.timings) main = step.timings;
      steps.push_back(
          {step.index, step.pass.toStdString(),
           step.timings ? Result<Timings>(*step.timings) : fail("{}", step.failure.toStdString())});
    }
  if (!main) return fail("nothing in view has been measured");
  const auto format = path.endsWith(".csv", Qt::CaseInsensitive) ? timingsToCsv : timingsToJson;
  return writeFile(path.toStdString(), format(*main, steps));
}

QString RunController::activity() const {
  return waiting_ != nullptr ? "The run starts when the passes have finished…" : runner_.activity();
}

void RunController::refresh() {
  if (const views::ComparisonPtr& comparison = session_.comparison())
    workspace_.setRuns({session_.timingsOf(comparison->span == views::Span::Branches
                                               ? comparison->before.step().module
                                               : comparison->before.module),
                        timingsInView(), stepTimes()});
  if (!busy()) showOutcome();
  enableActions();
  showProgress();
}

void RunController::showProgress() {
  workspace_.kernels().setProgress(busy() ? std::optional(runner_.progress()) : std::nullopt);
  if (busy()) offer(Tone::Information, activity(), "Cancel", [this] { cancel(); });
  Q_EMIT changed();
}

void RunController::showOutcome() {
  const views::ComparisonPtr& comparison = session_.comparison();
  const KernelRunner::Remark* warning =
      comparison ? remarkOn(runner_.warnings(), comparison->after.module) : nullptr;
  if (const std::vector<KernelRunner::Remark>& failures = runner_.failures(); !failures.empty()) {
    std::vector<Request> again(failures.size());
    std::ranges::transform(failures, again.begin(), &KernelRunner::Remark::request);
    const QString others =
        failures.size() > 1 ? " and " + views::counted(std::ssize(failures) - 1, "other") : "";
    offer(Tone::Error,
          "The run of " + failures[0].request.subject + others + " failed: " + failures[0].message,
          "Retry", [this, again] { run(again); });
  } else if (!timingsInView()) {
    offer(Tone::Information, "This step has not been run.", "Run This Step",
          [this] { runCurrent(); });
  } else if (warning != nullptr) {
    offer(Tone::Warning, "The run warned: " + warning->message, {}, {});
  } else {
    workspace_.kernels().notice().hide();
  }
}

void RunController::offer(Tone tone, const QString& message, const QString& button,
                          std::function<void()> action) {
  offered_ = std::move(action);
  workspace_.kernels().notice().post(tone, message, button);
}

}  // namespace hloscope
