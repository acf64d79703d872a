#include "core/xla_dump/lineage.h"

#include <algorithm>
#include <unordered_map>

#include "core/xla_dump/lineage_links.h"

namespace hloscope::xla {
namespace {

template <typename Text>
bool sameText(const std::shared_ptr<Text>& a, const std::shared_ptr<Text>& b) {
  return a == b || (a && b && *a == *b);
}

// Copies a snapshot into the ids of the module before.
class Renumberer {
 public:
  Renumberer(const Module& before, const Module& snapshot, std::vector<InstrId> selves)
      : before_(before),
        snapshot_(snapshot),
        ids_(std::move(selves)),
        computations_(snapshot.computationLimit(), CompId::None),
        taken_(before.computationLimit()) {
    const std::vector<CompId> order = snapshot.computations();
    pairComputations(order);
    // Ids are never given out twice, so the limits never fall.
    size_t idLimit = before.idLimit(), computationLimit = before.computationLimit();
    for (const CompId computation : order) {
      if ((*this)(computation) == CompId::None)
        computations_[indexOf(computation)] = static_cast<CompId>(computationLimit++);
      for (const InstrId id : snapshot[computation].instructions)
        if ((*this)(id) == InstrId::None) ids_[indexOf(id)] = static_cast<InstrId>(idLimit++);
    }
    result_.setInstruction(static_cast<InstrId>(idLimit - 1), nullptr);
    result_.setComputation(static_cast<CompId>(computationLimit - 1), std::nullopt);
    for (const CompId computation : order) copy(computation);
    copyHeader();
  }

  InstrId operator()(InstrId id) const { return ids_[indexOf(id)]; }
  CompId operator()(CompId id) const { return computations_[indexOf(id)]; }
  bool changed() const {
    return changed_ || result_.instructionCount() != before_.instructionCount();
  }
  Module take() { return std::move(result_); }

 private:
  void pair(CompId was, CompId is) {
    if (taken_[indexOf(was)] || (*this)(is) != CompId::None) return;
    taken_[indexOf(was)] = true;
    computations_[indexOf(is)] = was;
  }

  // By name, and failing that by the caller.
  void pairComputations(const std::vector<CompId>& order) {
    pair(before_.header.entry, snapshot_.header.entry);
    std::unordered_map<std::string_view, CompId> names;
    for (size_t index = 0; index < before_.computationLimit(); ++index)
      if (const auto id = static_cast<CompId>(index); before_.contains(id))
        names.emplace(before_[id].name, id);
    for (const CompId id : order)
      if (const auto was = names.find(snapshot_[id].name); was != names.end())
        pair(was->second, id);
    for (const CompId computation : order)
      for (const InstrId id : snapshot_[computation].instructions) {
        const std::vector<CompId>& now = snapshot_[id].callees;
        if (now.empty() || (*this)(id) == InstrId::None) continue;
        const std::vector<CompId>& old = before_[(*this)(id)].callees;
        for (size_t slot = 0; slot < std::min(old.size(), now.size()); ++slot)
          pair(old[slot], now[slot]);
      }
  }

  template <typename Id>
  std::vector<Id> renumbered(std::vector<Id> list) const {
    for (Id& id : list) id = id == Id::None ? id : (*this)(id);
    return list;
  }

  bool isUnchanged(const Instruction& was, const Instruction& is) const {
    const auto same = [&](const auto& old, const auto& now) {
      return std::ranges::equal(old, now, {}, {}, std::cref(*this));
    };
    return was.parent == (*this)(is.parent) && was.op == is.op && was.name == is.name &&
           same(was.operands, is.operands) && same(was.callees, is.callees) &&
           same(was.controlPredecessors, is.controlPredecessors) && was.shape == is.shape &&
           was.attrs == is.attrs && sameText(was.metadata, is.metadata);
  }

  // A record of the snapshot would keep its whole block alive, so a changed one is copied.
  InstructionPtr recordOf(const Instruction& is) {
    const InstrId id = (*this)(is.id);
    if (before_.contains(id) && isUnchanged(before_[id], is)) return before_.record(id);
    changed_ = true;
    auto record = std::make_shared<Instruction>(is);
    record->id = id;
    record->parent = (*this)(is.parent);
    record->operands = renumbered(std::move(record->operands));
    record->controlPredecessors = renumbered(std::move(record->controlPredecessors));
    record->callees = renumbered(std::move(record->callees));
    if (before_.contains(id) && sameText(before_[id].metadata, is.metadata))
      record->metadata = before_[id].metadata;
    if (before_.contains(id) && sameText(before_[id].attrs.literal, is.attrs.literal))
      record->attrs.literal = before_[id].attrs.literal;
    return record;
  }

  void copy(CompId computation) {
    const Computation& is = snapshot_[computation];
    for (const InstrId id : is.instructions)
      result_.setInstruction((*this)(id), recordOf(snapshot_[id]));
    Computation next{is.name, renumbered(is.instructions), renumbered(is.parameters),
                     (*this)(is.root), is.other};
    const CompId id = (*this)(computation);
    const auto fields = [](const Computation& each) {
      return std::tie(each.name, each.instructions, each.root, each.other);
    };
    changed_ |= !before_.contains(id) || fields(before_[id]) != fields(next);
    result_.setComputation(id, std::move(next));
  }

  void copyHeader() {
    ModuleHeader& header = result_.header = snapshot_.header;
    header.entry = (*this)(header.entry);
    if (sameText(header.stackFrames, before_.header.stackFrames))
      header.stackFrames = before_.header.stackFrames;
    const auto fields = [](const ModuleHeader& each) {
      return std::tie(each.name, each.scheduled, each.entryLayout, each.other, each.stackFrames);
    };
    changed_ |= fields(header) != fields(before_.header);
  }

  const Module& before_;
  const Module& snapshot_;
  std::vector<InstrId> ids_;          // by the snapshot's id
  std::vector<CompId> computations_;  // likewise
  std::vector<bool> taken_;           // by computation before
  Module result_;
  bool changed_ = false;
};

}  // namespace

bool onlyRenames(std::string_view pass) {
  return pass == "rename-instructions" || pass == "rename_fusions" ||
         pass == "sanitize-constant-names";
}

Step followSnapshot(const ModulePtr& before, const Module& snapshot, std::string pass) {
  Descent descent =
      findDescent(*before, snapshot, findNamesakes(*before, snapshot, onlyRenames(pass)));
  Renumberer renumber(*before, snapshot, std::move(descent.selves));
  Step step{.pass = std::move(pass), .before = before, .module = before};
  if (!renumber.changed()) return step;
  step.module = std::make_shared<const Module>(renumber.take());
  step.lineage = std::move(descent.links);
  for (LineageLink& link : step.lineage) link.to = renumber(link.to);
  for (const InstrId id : descent.guessed) step.guessed.push_back(renumber(id));
  std::ranges::sort(step.guessed);
  return step;
}

}  // namespace hloscope::xla
