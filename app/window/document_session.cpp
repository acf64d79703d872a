// How a session file's branches come into a session, and how its steps are found by name.

#include <algorithm>

#include "app/document/names.h"
#include "app/window/document_opening.h"
#include "app/window/session.h"
#include "views/annotations/annotation_model.h"

namespace hloscope {

// A step that another build of the passes had, and this one lacks, is no reason to show nothing.
std::optional<size_t> Session::findSavedStep(const BranchRun& run, const std::string& name) {
  const auto found = document::findStepName(run.branch().steps, run.complete(), name);
  if (found) return *found;
  Q_EMIT refused(found.error());
  return 0;
}

Session::State Session::stateFor(std::vector<Listed> listed, RunPtr run,
                                 const document::SavedView& view, const RunPtr& other) {
  Seek seek = [this, step = view.step, against = view.compare ? view.compare->step : std::nullopt,
               weak = std::weak_ptr(other)](const BranchRun& sought) -> std::optional<size_t> {
    const RunPtr baseline = against ? weak.lock() : nullptr;
    const std::optional<size_t> there =
        baseline ? findSavedStep(*baseline, *against) : std::nullopt;
    if (baseline && !there) {
      baseline->want(baseline->rows().size() + 1);
      return std::nullopt;
    }
    if (baseline) baseline_ = Baseline{baseline->id(), there};
    return findSavedStep(sought, step);
  };
  const bool beside = other && other != run;
  return {std::move(listed), std::move(run),
          beside ? std::optional(Baseline{other->id()}) : std::nullopt, std::move(seek)};
}

void Session::adoptDocument(InputPtr input, const StartingPoint& point) {
  const OpenedDocument& saved = *input->document;
  forget();
  annotations_->clear();
  input_ = std::move(input);
  const std::vector<SubjectPtr> subjects = subjectsOf(input_);
  std::vector<Listed> listed;
  listed.reserve(subjects.size());
  for (size_t index = 0; index < subjects.size(); ++index)
    listed.push_back(
        {makeRun(subjects[index], saved.branches[index].recipe), saved.branches[index].under});
  for (const auto& [module, annotations] : saved.annotations) {
    annotations_->showModule(module);
    annotations_->reset(annotations);
  }
  document::SavedView view = saved.view.value_or(document::SavedView());
  view.step = point.step.value_or(view.step);
  const RunPtr run = listed[view.branch - 1].run;
  const RunPtr other =
      view.compare ? listed[view.compare->branch.value_or(view.branch) - 1].run : nullptr;
  enter(stateFor(std::move(listed), run, view, other));
  soughtBaseline_ = point.against;
  if (!point.beside.isEmpty()) openBeside(point.beside, point.step);
  if (point.module) {
    const Result<size_t> found = input_->find(point.module);
    found ? chooseModule(*found) : Q_EMIT refused(found.error());
  }
}

void Session::show(const document::SavedView& view, const std::optional<Recipe>& recipe) {
  // The student may have removed some.
  const std::vector<RunPtr> runs = branches();
  const auto numbered = [&](int64_t number) {
    return runs[number <= std::ssize(runs) ? number - 1 : 0];
  };
  std::vector<Listed> listed = listed_;
  RunPtr run = numbered(view.branch);
  if (recipe) {
    const SubjectPtr& subject = runs.front()->subject();
    const auto made = std::ranges::find_if(runs, [&](const RunPtr& each) {
      return each->subject() == subject && each->recipe() == *recipe;
    });
    run = made != runs.end()
              ? *made
              : listed.emplace_back(Listed{makeRun(subject, *recipe), currentModule()}).run;
  }
  const RunPtr other = !view.compare          ? nullptr
                       : view.compare->branch ? numbered(*view.compare->branch)
                                              : run;
  enter(stateFor(std::move(listed), run, view, other));
}

// The file that was opened is of no more interest, unless it is a module that may be edited.
void Session::savedAs(const QString& path) {
  if (!input_->document && isOnDisk(input_->path)) return;
  requestedPath_ = path;
  Q_EMIT reading(path);
}

void Session::openRecovered(const QString& name, const QString& path,
                            std::function<Reading(const std::stop_token&)> read) {
  requestedPath_ = path;
  Q_EMIT reading(path);
  load(name, std::move(read), [this](InputPtr input) { adopt(std::move(input), {}); });
}

}  // namespace hloscope
