#include "core/timeline/layout_diff.h"

#include <algorithm>
#include <unordered_map>

namespace hloscope {
namespace {

using Kind = LayoutChange::Kind;

// For each instruction, the first accepted decision that has it as its subject, or failing that
// the first that names it at all.
std::unordered_map<InstrId, size_t> indexDecisions(std::span<const Decision> decisions) {
  std::unordered_map<InstrId, size_t> found;
  for (size_t index = 0; index < decisions.size(); ++index)
    if (decisions[index].accepted && !decisions[index].instructions.empty())
      found.try_emplace(decisions[index].instructions.front(), index);
  for (size_t index = 0; index < decisions.size(); ++index)
    if (decisions[index].accepted)
      for (const InstrId id : decisions[index].instructions) found.try_emplace(id, index);
  return found;
}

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

  const std::unordered_map<InstrId, size_t> deciding = indexDecisions(decisions);
  for (LayoutChange& change : changes) {
    auto found = deciding.find(change.instruction);
    if (found == deciding.end()) found = deciding.find(diff.originOf(change.instruction));
    if (found != deciding.end()) change.decision = found->second;
  }
  std::ranges::stable_partition(
      changes, [](const LayoutChange& change) { return change.kind == Kind::CopyInserted; });
  return changes;
}

}  // namespace hloscope
