#include "views/common/bridging.h"

#include <algorithm>
#include <set>

#include "views/common/kernel_pairing.h"
#include "views/common/kinship.h"

namespace hloscope::views {
namespace {

InstrId idAt(size_t index) { return static_cast<InstrId>(index); }

// Decisions go on naming instructions that neither end of the bridge has.
void adoptDecisions(const Step& step, Step& bridge) {
  const size_t offset = bridge.decisions.size();
  for (Decision decision : step.decisions) {
    for (size_t& earlier : decision.because) earlier += offset;
    decision.rewritesBefore = 0;
    for (const Decision* each = &decision; each != nullptr; each = each->cause.get())
      for (const auto* ids : {&each->instructions, &each->evidence})
        for (const InstrId id : *ids)
          if (const Instruction* named = step.find(id); named && !bridge.find(id))
            bridge.transient[id] = std::make_shared<const Instruction>(*named);
    bridge.decisions.push_back(std::move(decision));
  }
}

// A diff goes by the first link to each instruction, so those that pair up on the way forward lead.
std::vector<LineageLink> reversed(const Module& earlier, const Module& later,
                                  std::vector<LineageLink> lineage) {
  const ModuleDiff forward = diffModules(earlier, later, lineage);
  for (const InstructionChange& change : forward.changed)
    if (change.before != change.after) lineage.push_back({change.before, change.after});
  std::ranges::reverse(lineage);
  for (LineageLink& link : lineage) std::swap(link.from, link.to);
  return lineage;
}

// Gives the instructions and computations of one module the ids of their partners in another,
// and the rest ids that the other does not use.
class Renumbering {
 public:
  Renumbering(const Module& module, const Module& other, const ModuleDiff& pairing)
      : module_(module), ids_(pairing.afters), computations_(module.computationLimit(), kNone) {
    ids_.resize(module.idLimit(), InstrId::None);
    std::vector<bool> taken(other.computationLimit());
    const auto pair = [&](CompId was, CompId is) {
      if (computations_[indexOf(was)] != kNone || taken[indexOf(is)]) return;
      computations_[indexOf(was)] = is;
      taken[indexOf(is)] = true;
    };
    pair(module.header.entry, other.header.entry);
    std::vector<std::pair<CompId, CompId>> callees;
    size_t freeId = other.idLimit(), freeComputation = other.computationLimit();
    for (size_t index = 0; index < module.idLimit(); ++index) {
      if (!module.contains(idAt(index))) continue;
      if (ids_[index] == InstrId::None) {
        ids_[index] = idAt(freeId++);
        continue;
      }
      const std::vector<CompId>&was = module[idAt(index)].callees, &is = other[ids_[index]].callees;
      for (size_t i = 0; i < std::min(was.size(), is.size()); ++i)
        callees.emplace_back(was[i], is[i]);
    }
    for (const auto& [was, is] : callees) pair(was, is);
    for (CompId& id : computations_)
      if (id == kNone) id = static_cast<CompId>(freeComputation++);
    for (const auto& [was, is] : callees) calledAlike_.emplace(of(was), is);
  }

  InstrId of(InstrId id) const { return id == InstrId::None ? id : ids_[indexOf(id)]; }
  CompId of(CompId id) const { return computations_[indexOf(id)]; }
  // One reducer may do the work of several on the other side.
  bool same(CompId was, CompId is) const { return was == is || calledAlike_.contains({was, is}); }

  Module apply() const {
    Module result;
    result.header = module_.header;
    result.header.entry = of(module_.header.entry);
    for (const CompId id : module_.computations()) {
      Computation computation = module_[id];
      for (const InstrId member : computation.instructions)
        result.setInstruction(of(member), renumbered(module_[member]));
      renumber(computation.instructions);
      renumber(computation.parameters);
      computation.root = of(computation.root);
      result.setComputation(of(id), std::move(computation));
    }
    return result;
  }

 private:
  static constexpr CompId kNone = CompId::None;

  template <typename Id>
  void renumber(std::vector<Id>& ids) const {
    for (Id& id : ids) id = of(id);
  }

  InstructionPtr renumbered(Instruction instruction) const {
    instruction.id = of(instruction.id);
    instruction.parent = of(instruction.parent);
    renumber(instruction.operands);
    renumber(instruction.controlPredecessors);
    renumber(instruction.callees);
    return std::make_shared<const Instruction>(std::move(instruction));
  }

  const Module& module_;
  std::vector<InstrId> ids_;
  std::vector<CompId> computations_;
  std::set<std::pair<CompId, CompId>> calledAlike_;
};

ModuleDiff pairInstructions(const Position& from, const Position& to) {
  const Module &before = *from.step().module, &after = *to.step().module;
  if (!before.header.verified || !after.header.verified) return {};
  if (const std::optional<ModuleDiff> kin = pairByAncestry(from, to)) return *kin;
  return pairByKernels(before, after);
}

}  // namespace

StepPtr bridgeSteps(const Position& from, const Position& to) {
  const bool forward = from.index <= to.index;
  const Position& last = forward ? to : from;
  Step bridge{.pass = forward
                          ? fmt::format("The way from step {} to {}", from.index, to.index)
                          : fmt::format("The way back from step {} to {}", from.index, to.index),
              .pipeline = to.step().pipeline,
              .before = from.step().module,
              .module = to.step().module};
  for (size_t index = std::min(from.index, to.index) + 1; index <= last.index; ++index) {
    const Step& step = *last.branch->steps[index];
    bridge.lineage.insert(bridge.lineage.end(), step.lineage.begin(), step.lineage.end());
    bridge.guessed.insert(bridge.guessed.end(), step.guessed.begin(), step.guessed.end());
    if (forward) adoptDecisions(step, bridge);
  }
  std::ranges::sort(bridge.guessed);
  if (!forward)
    bridge.lineage = reversed(*bridge.module, *bridge.before, std::move(bridge.lineage));
  return std::make_shared<const Step>(std::move(bridge));
}

Bridge bridgeBranches(const Position& from, const Position& to) {
  const ModulePtr& after = to.step().module;
  const ModuleDiff pairing = pairInstructions(from, to);
  const Renumbering renumbering(*from.step().module, *after, pairing);
  Step step{.pass = "The switch from " + from.branch->name.toStdString(),
            .pipeline = to.step().pipeline,
            .before = std::make_shared<const Module>(renumbering.apply()),
            .module = after};

  ModuleDiff diff;
  diff.afters.assign(step.before->idLimit(), InstrId::None);
  diff.befores.assign(after->idLimit(), InstrId::None);
  diff.origins.assign(std::max(after->idLimit(), step.before->idLimit()), InstrId::None);
  for (size_t index = 0; index < diff.origins.size(); ++index) {
    const InstrId id = idAt(index);
    const bool was = step.before->contains(id);
    diff.origins[index] = was ? id : renumbering.of(pairing.originOf(id));
    if (was && after->contains(id)) diff.befores[index] = diff.afters[index] = id;
    if (!was && diff.origins[index] != InstrId::None)
      step.lineage.push_back({diff.origins[index], id});
  }
  if (step.before->header.verified && after->header.verified)
    listChanges(
        *step.before, *after, diff,
        [&](CompId was, CompId is) { return renumbering.same(was, is); }, /*namesCount=*/false);
  return {std::make_shared<const Step>(std::move(step)), std::move(diff)};
}

}  // namespace hloscope::views
