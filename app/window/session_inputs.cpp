// How files, dumps and text come into a session.

#include <QUndoStack>
#include <algorithm>

#include "app/window/session.h"
#include "core/xla_dump/dump.h"
#include "views/annotations/annotation_model.h"
#include "views/text/text_view.h"

namespace hloscope {
namespace {

using Role = Subject::Role;

// In another input, or the same one read again: a module of that name, in that place if it can be.
size_t moduleLike(const Subject& subject, const OpenedInput& input) {
  const std::string name = subject.input->nameOf(subject.module);
  if (subject.module < input.moduleCount() && input.nameOf(subject.module) == name)
    return subject.module;
  const size_t usual = input.find(std::nullopt).value_or(0);
  for (size_t module = 0; module < input.moduleCount() && input.nameOf(usual) != name; ++module)
    if (input.nameOf(module) == name) return module;
  return usual;
}

}  // namespace

void Session::load(const QString& name, std::function<Reading(const std::stop_token&)> read,
                   std::function<void(InputPtr)> adopt) {
  loading_ = name;
  loadJob_.run(std::move(read), [this, adopt = std::move(adopt)](Reading reading) {
    loading_.clear();
    if (reading)
      adopt(std::move(*reading));
    else
      Q_EMIT failedToOpen(reading.error());
    Q_EMIT activityChanged();
  });
  Q_EMIT activityChanged();
}

void Session::open(const QString& path, StartingPoint point) {
  requestedPath_ = path;
  Q_EMIT reading(path);
  load(
      displayName(path), [path](const std::stop_token& stop) { return readPath(path, stop); },
      [this, point = std::move(point)](InputPtr input) { adopt(std::move(input), point); });
}

void Session::openText(const QString& name, std::string text) {
  requestedPath_.clear();
  Q_EMIT reading({});
  load(
      name, [name, text = std::move(text)](const std::stop_token&) { return readText(name, text); },
      [this](InputPtr input) { adopt(std::move(input), {}); });
}

// Standard input can be read only once.
bool Session::canReload() const { return !requestedPath_.isEmpty() && requestedPath_ != "-"; }

void Session::reload() {
  if (!canReload()) return;
  const QString file = requestedPath_;
  if (file != path()) return open(file);
  Q_EMIT reading(file);
  load(
      displayName(file), [file](const std::stop_token& stop) { return readPath(file, stop); },
      [this](InputPtr input) { adoptAgain(std::move(input)); });
}

void Session::forget() {
  deviceJob_.cancel();
  compareJob_.cancel();
  undoStack_->clear();
  for (const Listed& each : listed_) each.run->stop();
  listed_.clear();
  run_.reset();
  seek_ = nullptr;
  soughtBaseline_.reset();
  baseline_.reset();
  placed_ = showInput_ = awaitingBaseline_ = false;
  current_ = 0;
  comparison_.reset();
  timings_.clear();
  input_.reset();
}

void Session::close() {
  loadJob_.cancel();
  loading_.clear();
  requestedPath_.clear();
  Q_EMIT reading({});
  forget();
  annotations_->clear();
  timeline_.clear();
  Q_EMIT closed();
  Q_EMIT activityChanged();
}

void Session::adopt(InputPtr input, const StartingPoint& point) {
  if (input->document) return adoptDocument(std::move(input), point);
  const Result<size_t> found = input->find(point.module);
  const size_t module = found.value_or(input->find(std::nullopt).value_or(0));
  forget();
  annotations_->clear();
  input_ = input;
  showInput_ = true;
  const RunPtr run = makeRun(std::make_shared<Subject>(std::move(input), module, Role::Opened), {});
  enter({{{run, module}}, run, std::nullopt, stepNamed(point.step.value_or("0"))});
  soughtBaseline_ = point.against;
  if (!point.beside.isEmpty()) openBeside(point.beside, point.step);
  if (!found) Q_EMIT refused(found.error());
}

void Session::adoptAgain(InputPtr input) {
  const std::vector<RunPtr> before = branches();
  const bool wasDump = input_->dump != nullptr;
  if (wasDump != (input->dump != nullptr) || input->document || input_->document)
    return adopt(std::move(input), {});
  const size_t module = moduleLike(*before.front()->subject(), *input);
  const auto subject = std::make_shared<const Subject>(input, module, Role::Opened);
  State next{.baseline = baseline_, .seek = stepLikeThis()};
  for (const RunPtr& old : before) {
    const bool stale = old->subject()->role == Role::Opened;
    next.listed.push_back({stale ? makeRun(subject, old->recipe(), old->id()) : old, module});
    if (old == run_) next.run = next.listed.back().run;
  }
  forget();
  input_ = std::move(input);
  enter(std::move(next));
}

void Session::chooseModule(size_t index) {
  if (!input_ || index == currentModule() || index >= input_->moduleCount()) return;
  State next{.listed = listed_, .seek = stepNumber(0)};
  // A module's what-ifs wait for the user's return. Without any, its steps are not worth keeping.
  if (branches().size() == 1)
    std::erase_if(next.listed, [&](const Listed& each) { return each.run == run_; });
  if (const auto kept = std::ranges::find(listed_, index, &Listed::module); kept != listed_.end()) {
    next.run = kept->run;
  } else {
    next.run = makeRun(std::make_shared<Subject>(input_, index, Role::Opened), {});
    next.listed.push_back({next.run, index});
  }
  enter(std::move(next));
}

size_t Session::currentModule() const {
  const auto current = std::ranges::find(listed_, run_, &Listed::run);
  return current == listed_.end() ? 0 : current->module;
}

views::SourceTextPtr Session::source() const {
  return run_ ? run_->subject()->input->source : nullptr;
}

void Session::openEdited(std::string text) {
  if (!run_) return;
  const QString name = "Edited text";
  load(
      "the edited text",
      [name, text = std::move(text)](const std::stop_token&) { return readText(name, text); },
      [this, name](InputPtr input) {
        const Subject& old = *run_->subject();
        const size_t module = moduleLike(old, *input);
        const auto subject =
            std::make_shared<Subject>(std::move(input), module, Role::Edited, name);
        const bool ours = origin() == Origin::Hloscope;
        State next{listed_, makeRun(subject, {.whatIf = run_->recipe().whatIf}), baseline_,
                   ours ? stepLikeThis() : stepNumber(0)};
        // One edit follows another, and only undo keeps them all.
        if (old.role == Role::Edited)
          std::erase_if(next.listed, [&](const Listed& each) { return each.run == run_; });
        if (baseline_ && baseline_->branch == run_->id()) next.baseline.reset();
        addBranch("Edit", std::move(next));
      });
}

void Session::openBeside(const QString& path, std::optional<std::string> step) {
  if (!run_) return;
  load(
      displayName(path), [path](const std::stop_token& stop) { return readPath(path, stop); },
      [this, path, step = std::move(step)](InputPtr input) {
        const QString& name = input->source->name;
        const QString label = name == input_->source->name ? path : name;
        const size_t module = moduleLike(*run_->subject(), *input);
        // What matters of a compilation is where it ends.
        const bool toEnd = input->dump && (current_ == 0 || origin() != Origin::Xla);
        const auto subject =
            std::make_shared<Subject>(std::move(input), module, Role::Compared, label);
        addBranch("Compare with " + label, {listed_, makeRun(subject, {}), Baseline{run_->id()},
                                            step    ? stepNamed(*step)
                                            : toEnd ? lastStep()
                                                    : stepLikeThis()});
      });
}

}  // namespace hloscope
