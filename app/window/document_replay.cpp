#include "app/window/document_replay.h"

#include "app/document/names.h"
#include "app/document/session_file.h"
#include "app/window/document_opening.h"
#include "core/xla_dump/explainer.h"
#include "passes/explainer.h"
#include "views/text/text_view.h"

namespace hloscope {
namespace {

using document::findStepName;

Result<views::BranchPtr> compute(const SubjectPtr& subject, const Recipe& recipe, int id) {
  views::Branch branch{.id = id,
                       .name = nameOf(*subject, recipe),
                       .origin = originOf(*subject, recipe),
                       .steps = timelineOf(subject, recipe)->allSteps(),
                       .complete = true,
                       .device = deviceOf(*subject, recipe),
                       .whatIf = recipe.whatIf};
  if (branch.steps.empty()) return fail("none of the dump's snapshots can be read");
  if (branch.origin == Origin::Xla) {
    branch.compilation = subject->compilation;
    branch.explainer = xla::makeExplainer(branch.steps, branch.compilation);
  } else if (branch.steps.front()->module->header.verified) {
    branch.explainer = makeExplainer(branch.steps);
  }
  return std::make_shared<const views::Branch>(std::move(branch));
}

Result<views::Position> positionOf(const views::BranchPtr& branch, std::string_view step) {
  return views::Position{branch, HLO_TRY(findStepName(branch->steps, true, step)).value_or(0)};
}

Result<views::BranchPtr> addBranch(Replay& replay, std::span<const SubjectPtr> subjects,
                                   int64_t number) {
  const OpenedDocument::Branch& saved = replay.input->document->branches[number - 1];
  views::BranchPtr branch =
      HLO_TRY(compute(subjects[number - 1], saved.recipe, static_cast<int>(number)));
  for (const QString& wish : unmetWishes(*branch)) replay.warnings.push_back(wish.toStdString());
  for (const OpenedDocument::Timed& timed : saved.timings)
    if (const auto at = positionOf(branch, timed.step); at && timed.isOf(*at->step().module))
      replay.timings[at->step().module] = timed.timings;
    else
      replay.warnings.push_back(timed.whyLeftOut());
  return branch;
}

Result<views::ComparisonPtr> compareSaved(Replay& replay) {
  const document::SavedView& view = replay.view;
  const std::vector<SubjectPtr> subjects = subjectsOf(replay.input);
  const views::Position after =
      HLO_TRY(positionOf(HLO_TRY(addBranch(replay, subjects, view.branch)), view.step));
  if (view.rewrites && *view.rewrites < std::ssize(after.step().rewriteEnds))
    return views::compare(after, *view.rewrites);
  if (!view.compare) return views::compare(after);
  const int64_t number = view.compare->branch.value_or(view.branch);
  const views::BranchPtr other =
      number == view.branch ? after.branch : HLO_TRY(addBranch(replay, subjects, number));
  const views::Position before =
      view.compare->step ? HLO_TRY(positionOf(other, *view.compare->step))
                         : views::Position{other, alignedStep(after, *other).value_or(0)};
  const bool same = other == after.branch && before.index == after.index;
  return same ? views::compare(after) : views::compare(before, after);
}

}  // namespace

std::shared_ptr<const Timings> Replay::timingsOf(const ModulePtr& module) const {
  const auto found = timings.find(module);
  return found == timings.end() ? nullptr : found->second;
}

Result<Replay> replaySession(const std::string& path, const std::optional<std::string>& step) {
  const QString file = QString::fromStdString(path);
  const Reading input = readSession(file, file, HLO_TRY(document::readSessionFile(path)), {});
  if (!input) {
    const Diagnostic& error = input.error().diagnostics.front();
    return failAt(error.where, "{}", error.message);
  }
  const OpenedDocument& saved = *(*input)->document;
  Replay replay{.view = saved.view.value_or(document::SavedView()),
                .annotations = saved.annotations.at(saved.branches.front().under),
                .input = *input};
  for (const Diagnostic& warning : replay.input->source->diagnostics)
    replay.warnings.push_back(warning.message);
  if (step) {
    replay.view.step = *step;
    replay.view.rewrites.reset();
  }
  replay.comparison = HLO_TRY(compareSaved(replay));
  document::Names missing;
  const document::InstructionNames names(*replay.comparison);
  replay.scene = document::sceneOptionsOf(replay.view.graph, *replay.comparison, missing);
  replay.selection = names.find(replay.view.select, missing);
  replay.evidence = names.find(replay.view.evidence, missing);
  if (!missing.empty() && !step)
    replay.warnings.push_back(
        fmt::format("the saved view names what its step lacks: {}", fmt::join(missing, ", ")));
  return replay;
}

}  // namespace hloscope
