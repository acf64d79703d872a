#include "app/window/recipe.h"

#include <QFileInfo>
#include <algorithm>

#include "app/document/what_if_steps.h"
#include "core/xla_dump/compare.h"
#include "core/xla_dump/dump.h"
#include "passes/pipeline.h"
#include "views/common/background_job.h"
#include "views/common/wording.h"
#include "views/text/text_view.h"

namespace hloscope {
namespace {

using views::PairOverride;
using views::shown;

QString wishText(const PairOverride& wish) {
  return (wish.kind == PairOverride::Veto ? "veto " : "force ") + shown(wish.first, 60) + ", " +
         shown(wish.second, 60);
}

QStringList passChanges(const std::vector<std::string>& passes) {
  QStringList off;
  std::vector<std::string> inDefaultOrder;
  for (const std::string_view name : passNames())
    if (std::ranges::count(passes, name) > 0)
      inDefaultOrder.emplace_back(name);
    else
      off << shown(name);
  QStringList parts;
  if (!off.empty())
    parts << (off.size() > 2 ? QString("%1 passes off").arg(off.size()) : "no " + off.join(" or "));
  if (passes != inDefaultOrder) parts << "passes reordered";
  return parts;
}

std::shared_ptr<Timeline> share(std::unique_ptr<StepSource> source) {
  return views::destroyedInBackground(std::make_shared<Timeline>(std::move(source)));
}

}  // namespace

Subject::Subject(InputPtr input, size_t module, Role role, QString label)
    : input(std::move(input)), module(module), role(role), label(std::move(label)) {
  if (!this->input->dump) return;
  compilation = this->input->dump->modules[module];
  std::unique_ptr<StepSource> source = xla::makeStepSource(compilation);
  headings = source->headings();
  snapshots = share(std::move(source));
}

Origin originOf(const Subject& subject, const Recipe& recipe) {
  return subject.compilation && !recipe.snapshot ? Origin::Xla : Origin::Hloscope;
}

QString nameOf(const Subject& subject, const Recipe& recipe) {
  if (originOf(subject, recipe) == Origin::Xla)
    return "XLA, " + (subject.label.isEmpty() ? subject.input->source->name : subject.label);
  const views::WhatIf& whatIf = recipe.whatIf;
  QStringList parts;
  if (recipe.snapshot)
    parts << QString("our passes from %1").arg(*recipe.snapshot, 4, 10, QChar('0'));
  for (const PairOverride& wish : whatIf.overrides) parts << wishText(wish);
  if (whatIf.passes) parts << passChanges(*whatIf.passes);
  if (whatIf.device != views::WhatIf().device)
    parts << "on " + QFileInfo(QString::fromStdString(whatIf.device)).fileName();
  if (!subject.label.isEmpty()) return (QStringList(subject.label) + parts).join("; ");
  const QString name = parts.empty() ? "default passes" : parts.join("; ");
  return name.front().toUpper() + name.mid(1);
}

std::shared_ptr<Timeline> timelineOf(const SubjectPtr& subject, const Recipe& recipe) {
  if (originOf(*subject, recipe) == Origin::Xla) return subject->snapshots;
  const auto start = [subject, from = recipe.snapshot]() -> ModulePtr {
    if (!from) return subject->input->modules[subject->module];
    const StepPtr snapshot = subject->snapshots->step(*from);
    return snapshot ? snapshot->module : nullptr;
  };
  return share(makeWhatIfSteps(start, recipe.whatIf));
}

Device deviceOf(const Subject& subject, const Recipe& recipe) {
  if (originOf(subject, recipe) == Origin::Xla)
    return xla::readTargetDevice(*subject.compilation).value_or(h100());
  return findDevice(recipe.whatIf.device).value_or(h100());
}

QStringList unmetWishes(const views::Branch& branch) {
  QStringList sentences;
  if (branch.origin == Origin::Xla || branch.steps.empty()) return sentences;
  for (const std::string& note : branch.steps.front()->notes) sentences << shown(note);
  if (branch.whatIf.overrides.empty()) return sentences;
  // They close the step of the pipeline's last pass.
  for (const StepPtr& step : branch.steps)
    for (auto each = step->decisions.rbegin();
         each != step->decisions.rend() && each->rule->id == "override.unmatched"; ++each)
      sentences << "The " + shown(step->describe(*each)).remove(0, qsizetype{sizeof("--") - 1});
  sentences.removeDuplicates();
  return sentences;
}

std::optional<size_t> alignedStep(const views::Position& position, const views::Branch& other) {
  const views::Branch& own = *position.branch;
  const bool alike = own.origin == other.origin;
  if (other.steps.empty()) return std::nullopt;
  if (alike && position.index == 0) return 0;
  if (!other.complete) return std::nullopt;
  if (!alike || (own.complete && position.index + 1 == own.steps.size()))
    return other.steps.size() - 1;
  // The last step so far must not be taken for the last of all.
  std::vector<StepPtr> steps = own.steps;
  if (!own.complete) steps.push_back(std::make_shared<const Step>());
  return xla::alignedStep(steps, position.index, other.steps);
}

}  // namespace hloscope
