#include "core/xla_dump/explainer.h"

#include <algorithm>

#include "core/timeline/authority.h"
#include "core/timeline/counterpart.h"
#include "core/timeline/history.h"
#include "core/xla_dump/explainer_causes.h"
#include "core/xla_dump/explainer_fusion.h"
#include "core/xla_dump/explainer_records.h"
#include "core/xla_dump/lineage.h"
#include "core/xla_dump/snapshots.h"

namespace hloscope::xla {
namespace {

const Rule kUnlisted{"dump.unlisted-pass", Rule::Trace,
                     "The change happened outside any pass that was dumped.",
                     "No pass that XLA dumped made {0}: it did so between two snapshots."};
const Rule kAfterLoss{
    kUnlisted, "The snapshot before cannot be read, so the pass that made {0} is not known."};

// Whether the id has passed to another instruction.
bool isRemade(const Step& step, InstrId id) {
  return step.before->contains(id) && step.module->contains(id) && !onlyRenames(step.pass) &&
         (*step.before)[id].name != (*step.module)[id].name;
}

std::string describeHome(const Module& module, InstrId id) {
  const InstrId fusion = findFusions(module)[indexOf(module[id].parent)];
  return fusion == InstrId::None ? "" : ", in " + module[fusion].name;
}

class DumpExplainer final : public Explainer {
 public:
  DumpExplainer(std::vector<StepPtr> steps, CompilationPtr compilation)
      : steps_(std::move(steps)), compilation_(std::move(compilation)) {}

  Origin origin() const override { return Origin::Xla; }
  const std::vector<StepPtr>& steps() const override { return steps_; }

  Biography explain(Place place) const override {
    Biography biography = writeBiography(steps_, place);
    findCreation(biography);
    followClones(biography);
    std::erase_if(biography.history, [&](const Event& event) {
      return event.kind != Event::Kind::Renamed && isRemade(*steps_[event.step], event.instruction);
    });
    for (Event& event : biography.history) amend(event);
    biography.layouts.clear();  // XLA logs no chain of constraints
    for (Decision& finding : findingsAbout(*steps_[place.step], place.id))
      biography.findings.push_back({place.step, std::move(finding)});
    return biography;
  }

  FusionAnswer explain(Place first, Place second) const override {
    return explainFusion(steps_, *compilation_, first, second);
  }

 private:
  bool isUnlisted(size_t step) const {
    return steps_[step]->pass == kUnlistedStep || steps_[step]->pass == kFinalStep;
  }

  // An id outlives clones, but the instruction itself only lasts as long as its name.
  void findCreation(Biography& biography) const {
    const InstrId id = biography.place.id;
    size_t& index = biography.createdAt = biography.place.step;
    for (; index > 0 && steps_[index]->before->contains(id); --index) {
      const Step& step = *steps_[index];
      if (isRemade(step, id)) break;
      biography.certain &= !std::ranges::binary_search(step.guessed, id);
    }
    biography.certain &= !isUnlisted(index);
  }

  // XLA often leaves the original behind as dead code, and the story goes on with the clone.
  void followClones(Biography& biography) const {
    std::vector<Event>& history = biography.history;
    InstrId id = biography.place.id;
    for (size_t index = biography.place.step + 1; index < steps_.size(); ++index) {
      const Step& step = *steps_[index];
      const InstrId next = successorIn(step, id);
      if (next == id) continue;
      if (next == InstrId::None || step.before->contains(next)) break;
      std::erase_if(
          history, [&](const Event& each) { return each.instruction == id && each.step >= index; });
      for (Event& event : writeBiography(steps_, {index, next}).history)
        if (event.instruction == next) history.push_back(std::move(event));
      id = next;
    }
    std::ranges::stable_sort(history, {}, &Event::step);
  }

  void amend(Event& event) const {
    const Step& step = *steps_[event.step];
    const InstrId id = event.instruction;
    if (isRemade(step, id)) {
      const Instruction& made = (*step.module)[id];
      event.kind = Event::Kind::Created;
      event.text = fmt::format("is made from {}, as {} {}", (*step.before)[id].name,
                               toString(made.shape), made.opcode());
    }
    if (event.kind == Event::Kind::Created) event.text += describeHome(*step.module, id);
    event.decision.reset();
    if (event.kind == Event::Kind::Created && isUnlisted(event.step))
      event.decision =
          Decision{isLost(*steps_[std::max<size_t>(event.step, 1) - 1]) ? &kAfterLoss : &kUnlisted,
                   true,
                   {id},
                   {{"file", step.file}}};
    if (event.kind != Event::Kind::Created && event.kind != Event::Kind::Relaid) return;
    for (const Decision& decision : step.decisions)
      if (!decision.instructions.empty() && decision.instructions[0] == id &&
          (authorityOf(decision) == Authority::Inferred || decision.rule->id == kFusedRule)) {
        event.decision = decision;
        break;
      }
  }

  std::vector<StepPtr> steps_;
  CompilationPtr compilation_;
};

}  // namespace

void addReasons(Step& step, const Compilation& compilation) {
  step.decisions = inferLayoutCauses(step);
  addRecords(step, compilation);
}

std::unique_ptr<Explainer> makeExplainer(std::vector<StepPtr> steps, CompilationPtr compilation) {
  return std::make_unique<DumpExplainer>(std::move(steps), std::move(compilation));
}

}  // namespace hloscope::xla
