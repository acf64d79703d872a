#include "app/window/recipe.h"

#include <QFileInfo>
#include <algorithm>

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

// The default pipeline's table, cut down and reordered. Unlike a list for --passes, it still
// simplifies to a fixed point, for which those passes must stand together.
std::vector<Pass> passTable(const views::WhatIf& whatIf) {
  if (!whatIf.passes) return {allPasses().begin(), allPasses().end()};
  std::vector<Pass> table;
  bool looped = false;
  for (const std::string& name : *whatIf.passes) {
    const auto found = std::ranges::find(allPasses(), name, &Pass::name);
    if (found == allPasses().end()) continue;
    Pass pass = *found;
    if (pass.group == kSimplification && std::exchange(looped, true) &&
        table.back().group != kSimplification)
      pass.group = "simplification, once";
    table.push_back(pass);
  }
  return table;
}

// Our passes. A module that they cannot take is a timeline of one step.
class OurSteps final : public StepSource {
 public:
  OurSteps(SubjectPtr subject, Recipe recipe)
      : subject_(std::move(subject)),
        recipe_(std::move(recipe)),
        table_(passTable(recipe_.whatIf)) {}

  Origin origin() const override { return Origin::Hloscope; }

  StepPtr next() override {
    if (!std::exchange(started_, true)) return start();
    return passes_ ? passes_->next() : nullptr;
  }

 private:
  ModulePtr input() const {
    if (!recipe_.snapshot) return subject_->input->modules[subject_->module];
    const StepPtr snapshot = subject_->snapshots->step(*recipe_.snapshot);
    return snapshot ? snapshot->module : nullptr;
  }

  StepPtr start() {
    const ModulePtr module = input();
    if (!module) return nullptr;
    Step first = *inputStep(module);
    if (module->header.verified) {
      // All else that could be wrong with the options has been left out of them.
      passes_ = makePipeline(module, optionsFor(*module, first.notes), table_).value();
      passes_->next();
    }
    return std::make_shared<const Step>(std::move(first));
  }

  // The text may have been edited or reloaded since the wishes were made.
  PipelineOptions optionsFor(const Module& module, std::vector<std::string>& notes) const {
    PipelineOptions options;
    if (const Result<Device> device = findDevice(recipe_.whatIf.device))
      options.device = *device;
    else
      notes.push_back(fmt::format("Estimates are for the {}: {}.", options.device.name,
                                  device.error().message));
    for (const PairOverride& wish : recipe_.whatIf.overrides) {
      const std::string& sought = module.findInstruction(wish.first) ? wish.second : wish.first;
      if (module.findInstruction(sought))
        options.overrides.push_back(
            {wish.kind == PairOverride::Veto ? Override::Veto : Override::Force, wish.first,
             wish.second});
      else
        notes.push_back(fmt::format("The {} no longer matches: no instruction is called {}.",
                                    wishText(wish).toStdString(), sought));
    }
    return options;
  }

  SubjectPtr subject_;
  Recipe recipe_;
  std::vector<Pass> table_;  // the pipeline points into it
  std::unique_ptr<StepSource> passes_;
  bool started_ = false;
};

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
  return share(std::make_unique<OurSteps>(subject, recipe));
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
  return xla::alignedStep(own.steps, position.index, other.steps);
}

}  // namespace hloscope
