#include "core/timeline/layout_diff.h"

#include <algorithm>
#include <map>

namespace hloscope {
namespace {

using Kind = LayoutChange::Kind;

// Finds the accepted decision behind a layout. An instruction has one for each array that it
// reads or writes, and the fact "what" says which.
class DecisionIndex {
 public:
  explicit DecisionIndex(std::span<const Decision> decisions) {
    for (size_t index = 0; index < decisions.size(); ++index) {
      const Decision& decision = decisions[index];
      if (!decision.accepted || decision.instructions.empty()) continue;
      const InstrId subject = decision.instructions.front();
      first_.try_emplace({subject, ""}, index);
      const auto what = std::ranges::find(decision.facts, "what", &Fact::name);
      if (what != decision.facts.end()) first_.try_emplace({subject, toString(*what)}, index);
    }
  }

  std::optional<size_t> find(InstrId id, int64_t leaf) const {
    for (const std::string& what :
         {fmt::format("array {} of its result", leaf), std::string("its result"), std::string()})
      if (const auto found = first_.find({id, what}); found != first_.end()) return found->second;
    return std::nullopt;
  }

 private:
  std::map<std::pair<InstrId, std::string>, size_t> first_;
};

std::optional<Kind> classify(const Shape& from, const Shape& to) {
  if (!from.isArray() || !to.isArray() || from.layout == to.layout) return std::nullopt;
  if (from.dims == to.dims) return Kind::Reordered;
  if (to.isRowMajor() && from.physicalDims() == to.dims) return Kind::Normalized;
  return std::nullopt;
}

void addChanges(const Module& before, const Module& after, const ModuleDiff& diff,
                const Instruction& is, std::vector<LayoutChange>& changes) {
  const InstrId old = diff.beforeOf(is.id);
  if (old == InstrId::None && is.op != Op::Copy) return;
  const Shape& source = old == InstrId::None ? after.operand(is, 0).shape : before[old].shape;
  if (source == is.shape) return;
  const std::vector<const Shape*> from = leaves(source);
  const std::vector<const Shape*> to = leaves(is.shape);
  if (from.size() != to.size()) return;
  for (size_t leaf = 0; leaf < to.size(); ++leaf)
    if (const std::optional<Kind> kind = classify(*from[leaf], *to[leaf]))
      changes.push_back({old == InstrId::None ? Kind::CopyInserted : *kind, is.id,
                         static_cast<int64_t>(leaf), *from[leaf], *to[leaf]});
}

}  // namespace

std::vector<LayoutChange> diffLayouts(const Module& before, const Module& after,
                                      const ModuleDiff& diff, std::span<const Decision> decisions) {
  std::vector<LayoutChange> changes;
  if (diff.empty()) return changes;
  for (const CompId computation : after.computations())
    for (const InstrId id : after[computation].instructions)
      addChanges(before, after, diff, after[id], changes);
  if (changes.empty()) return changes;

  const DecisionIndex index(decisions);
  for (LayoutChange& change : changes) {
    change.decision = index.find(change.instruction, change.leaf);
    if (!change.decision)
      change.decision = index.find(diff.beforeOf(change.instruction), change.leaf);
  }
  std::ranges::stable_partition(
      changes, [](const LayoutChange& change) { return change.kind == Kind::CopyInserted; });
  return changes;
}

}  // namespace hloscope
