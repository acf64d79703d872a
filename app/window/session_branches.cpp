// A session's branches: forking, switching and undoing.

#include <QUndoStack>
#include <algorithm>

#include "app/window/override_names.h"
#include "app/window/session.h"
#include "core/analysis/device_reader.h"
#include "views/annotations/annotation_model.h"

namespace hloscope {
namespace {

// So that our passes go on for the GPU that XLA compiled for, where we know it.
std::string builtInNameOf(const Device& device) {
  for (const std::string_view name : deviceNames())
    if (findDevice(name)->name == device.name) return std::string(name);
  return views::WhatIf().device;
}

}  // namespace

// Branches keep their steps, so going either way computes nothing again.
class Session::Change final : public QUndoCommand {
 public:
  Change(const QString& description, Session& session, State other)
      : QUndoCommand(description), session_(session), other_(std::move(other)) {}

  void redo() override { session_.enter(std::exchange(other_, session_.state())); }
  void undo() override { redo(); }

 private:
  Session& session_;
  State other_;
};

RunPtr Session::makeRun(SubjectPtr subject, Recipe recipe, std::optional<int> id) {
  // It may be let go of in the middle of one of its own signals.
  const RunPtr run(new BranchRun(id ? *id : ++lastId_, std::move(subject), std::move(recipe)),
                   [](BranchRun* old) {
                     old->stop();
                     old->deleteLater();
                   });
  connect(run.get(), &BranchRun::progressed, this, &Session::catchUp);
  connect(run.get(), &BranchRun::glimpsed, this,
          [this, its = run.get()](const views::ComparisonPtr& firstLook) {
            if (its == run_.get() && !comparison_) Q_EMIT glimpsed(firstLook);
          });
  return run;
}

std::vector<RunPtr> Session::branches() const {
  const size_t module = currentModule();
  std::vector<RunPtr> runs;
  for (const Listed& each : listed_)
    if (each.module == module) runs.push_back(each.run);
  return runs;
}

RunPtr Session::find(int branch) const {
  for (const RunPtr& run : branches())
    if (run->id() == branch) return run;
  return nullptr;
}

Session::State Session::state() const {
  return {listed_, run_, baseline_, seek_ ? seek_ : stepNumber(current_)};
}

void Session::enter(State state) {
  const std::optional<size_t> module = run_ ? std::optional(currentModule()) : std::nullopt;
  const std::vector<Listed> before = std::exchange(listed_, std::move(state.listed));
  const bool switched = std::exchange(run_, state.run) != state.run;
  baseline_ = state.baseline;
  seek_ = std::move(state.seek);
  soughtBaseline_.reset();
  awaitingBaseline_ = false;
  if (switched) {
    compareJob_.cancel();
    current_ = 0;
    placed_ = announced_ = false;
    const Origin origin = run_->branch().origin;
    timeline_.clear(origin,
                    origin == Origin::Xla ? run_->subject()->headings : std::vector<StepHeading>());
  }
  const std::vector<RunPtr> wanted = branches();
  for (const Listed& each : before)
    if (std::ranges::count(wanted, each.run) == 0) each.run->stop();
  for (const RunPtr& run : wanted) run->start();

  if (module != currentModule()) {
    annotations_->showModule(currentModule());
    comparison_.reset();
    Q_EMIT opened();
  } else {
    showInput_ = false;
  }
  Q_EMIT branchChanged();
  catchUp();
}

void Session::change(const QString& description, State state) {
  undoStack_->push(new Change(description, *this, std::move(state)));
}

void Session::addBranch(const QString& description, State state) {
  state.listed.push_back({state.run, currentModule()});
  change(description, std::move(state));
}

void Session::switchTo(int branch) {
  const RunPtr run = find(branch);
  if (!run || run == run_) return;
  std::optional<Baseline> baseline = baseline_;
  if (baseline && baseline->step) baseline.reset();
  if (baseline && baseline->branch == branch) baseline->branch = run_->id();
  enter({listed_, run, baseline, stepLikeThis()});
}

Recipe Session::recipeToFork() const {
  if (origin() == Origin::Hloscope) return run_->recipe();
  return {current_, {.device = builtInNameOf(run_->branch().device)}};
}

// A what-if asks how things would end, so that is where the two are compared.
void Session::fork(const QString& description, Recipe recipe) {
  if (recipe == run_->recipe()) return;
  State next{listed_, nullptr, Baseline{run_->id()}, lastStep()};
  for (const RunPtr& run : branches())
    if (run->subject() == run_->subject() && run->recipe() == recipe) next.run = run;
  if (next.run) return change(description, std::move(next));
  next.run = makeRun(run_->subject(), std::move(recipe));
  addBranch(description, std::move(next));
}

void Session::addOverride(views::PairOverride::Kind kind, InstrId first, InstrId second) {
  // The ids are those of what is on the screen, which for a moment may be another step.
  if (!verified() || !comparison_ || comparison_->branch().id != run_->id() ||
      comparison_->index != current_)
    return;
  const QString verb = kind == views::PairOverride::Veto ? "Veto" : "Force";
  const Result<views::PairOverride> wish = nameOverride(*comparison_, kind, first, second);
  if (!wish)
    return Q_EMIT refused(
        {.message = fmt::format("cannot {} this pair: {}", verb.toLower().toStdString(),
                                wish.error().message)});
  Recipe recipe = recipeToFork();
  std::vector<views::PairOverride>& overrides = recipe.whatIf.overrides;
  const auto same = std::ranges::find_if(overrides, [&](const views::PairOverride& old) {
    return std::minmax(old.first, old.second) == std::minmax(wish->first, wish->second);
  });
  if (same == overrides.end())
    overrides.push_back(*wish);
  else
    same->kind = kind;
  fork(verb, std::move(recipe));
}

void Session::setPasses(std::optional<std::vector<std::string>> passes) {
  if (!verified()) return;
  Recipe recipe = recipeToFork();
  recipe.whatIf.passes = std::move(passes);
  fork("Change of Passes", std::move(recipe));
}

void Session::setDevice(const std::string& nameOrPath) {
  deviceJob_.run([nameOrPath](const std::stop_token&) { return findDevice(nameOrPath); },
                 [this, nameOrPath](const Result<Device>& device) {
                   if (!device) return Q_EMIT refused(device.error());
                   if (!verified()) return;
                   Recipe recipe = recipeToFork();
                   recipe.whatIf.device = nameOrPath;
                   fork("Change of Device", std::move(recipe));
                 });
}

void Session::continueWithOurPasses() {
  if (!verified() || origin() != Origin::Xla) return;
  const Recipe recipe = recipeToFork();
  for (const RunPtr& run : branches())
    if (run->subject() == run_->subject() && run->recipe() == recipe)
      return goTo(Whereabouts{run->id()});
  addBranch("Continue with Our Passes",
            {listed_, makeRun(run_->subject(), recipe), std::nullopt, stepNumber(0)});
}

// The first is the file itself.
bool Session::canRemoveBranch() const { return run_ && run_ != branches().front(); }

void Session::removeBranch() {
  if (!canRemoveBranch()) return;
  const RunPtr compared = baseline_ ? find(baseline_->branch) : nullptr;
  State next{listed_, compared && compared != run_ ? compared : branches().front(), std::nullopt,
             stepLikeThis()};
  std::erase_if(next.listed, [&](const Listed& each) { return each.run == run_; });
  change("Removal of a Branch", std::move(next));
}

}  // namespace hloscope
