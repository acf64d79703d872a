#include "views/graph/unfolding.h"

#include <algorithm>
#include <deque>

namespace hloscope::views {
namespace {

// More instructions than this in the changed fusions, and opening them hides the rest. An
// overview, which is to fit a window, has room for fewer.
constexpr size_t kMaxOpened = 48, kMaxOpenedInOverview = 12;
// Groups of groups open by themselves until the overview has about this many boxes.
constexpr int kOverviewBoxes = 24;

std::vector<InstrId> fewChangedFusions(const Comparison& comparison, bool overview) {
  const Module& module = *comparison.after.module;
  std::vector<InstrId> fusions;
  size_t total = 0;
  for (const KernelChange& change : comparison.fusions) {
    if (!module.contains(change.kernel) || module[change.kernel].op != Op::Fusion) continue;
    fusions.push_back(change.kernel);
    total += module[module[change.kernel].callees.front()].instructions.size();
  }
  if (total > (overview ? kMaxOpenedInOverview : kMaxOpened)) fusions.clear();
  return fusions;
}

// Parts of a part say nothing that is worth room in an overview.
bool hasNamedParts(const Group& group) {
  return std::ranges::any_of(group.children,
                             [](const Group& child) { return child.kind != Group::Kind::Part; });
}

}  // namespace

Unfolding::Unfolding(const Comparison& comparison, Side side, const SceneOptions& options,
                     const Narrowing& narrowing)
    : comparison_(comparison), side_(side), options_(options), opened_(narrowing.opened) {
  // In the other two forms, what went into a fusion is in plain view already.
  if (side == Side::After && options.fusions == SceneOptions::Opened::Changed &&
      !options.onlyChanges && !options.overlaid)
    for (const InstrId fusion : fewChangedFusions(comparison, options.grouped))
      opened_.insert(fusion);
  if (options.revealed.empty()) return;
  const Module& module = *comparison.side(side).module;
  const std::vector<std::vector<InstrId>> callers = findCallers(module);
  for (const InstrId id : comparison.counterparts(options.revealed, side)) {
    const std::vector<InstrId> way = wayUp(module, callers, id);
    onTheWay_.insert(way.begin(), way.end());
    above_.insert(way.begin() + 1, way.end());
  }
}

Openness Unfolding::ofCaller(const Instruction& caller, bool insideFusion) const {
  const bool fusion = caller.op == Op::Fusion;
  auto toggled = options_.toggled.find(caller.id);
  if (toggled == options_.toggled.end())
    toggled = options_.toggled.find(side_ == Side::Before ? comparison_.diff.afterOf(caller.id)
                                                          : comparison_.diff.beforeOf(caller.id));
  const bool open =
      toggled != options_.toggled.end()
          ? toggled->second
          : opened_.contains(caller.id) ||
                (fusion && !insideFusion && options_.fusions == SceneOptions::Opened::All);
  if (open) return Openness::Open;
  return above_.contains(caller.id) && (!fusion || options_.revealInFusions) ? Openness::Revealed
                                                                             : Openness::Closed;
}

// Ascending. An operand that has no box is revealed in its first user.
std::vector<int> Unfolding::revealedIn(const Flow& flow) const {
  std::vector<int> members;
  std::unordered_set<InstrId> sought = onTheWay_;
  for (int at = 0; at < flow.size() && !sought.empty(); ++at) {
    const Member& member = flow.members()[at];
    size_t found = sought.erase(member.id());
    for (const InstrId operand : member.instruction->operands) {
      if (!flow.isInlined(operand)) continue;
      found += sought.erase(operand);
      for (const InstrId source : (*comparison_.side(member.side).module)[operand].operands)
        found += sought.erase(source);
    }
    if (found > 0) members.push_back(at);
  }
  return members;
}

std::map<std::string, Openness> Unfolding::ofGroups(const Flow& flow, const Group& whole,
                                                    const std::string& key) const {
  std::map<std::string, Openness> open;
  if (whole.children.empty()) return open;
  const std::vector<int> revealed = revealedIn(flow);
  const auto reveals = [&](const Group& group) {
    const auto first = std::ranges::lower_bound(revealed, group.begin);
    return first != revealed.end() && *first < group.end;
  };
  const auto byHand = [&](const std::string& its) {
    const auto found = options_.groups.find(its);
    return found == options_.groups.end() ? std::nullopt : std::optional(found->second);
  };
  // Decided first and alone, so that opening one group by hand closes no other.
  std::unordered_set<const Group*> overview;
  int boxes = whole.boxCount();
  for (std::deque<const Group*> pending{&whole}; !pending.empty(); pending.pop_front()) {
    for (const Group& child : pending.front()->children) {
      if (child.kind == Group::Kind::Repeat || !hasNamedParts(child) ||
          boxes + child.boxCount() > kOverviewBoxes)
        continue;
      boxes += child.boxCount();
      overview.insert(&child);
      pending.push_back(&child);
    }
  }
  for (std::deque pending{std::pair(&whole, key)}; !pending.empty(); pending.pop_front()) {
    const Group& parent = *pending.front().first;
    const auto keyOf = [&](const Group& child) {
      return pending.front().second + '/' + child.name;
    };
    // Whoever opens a repeat wants to see one of its blocks.
    const bool showFirst = parent.kind == Group::Kind::Repeat &&
                           std::ranges::none_of(parent.children, [&](auto& child) {
                             return reveals(child) || byHand(keyOf(child)).has_value();
                           });
    for (const Group& child : parent.children) {
      const bool wanted = byHand(keyOf(child)).value_or(overview.contains(&child));
      if (!wanted && !reveals(child) && !(showFirst && &child == &parent.children.front()))
        continue;
      open[keyOf(child)] = wanted ? Openness::Open : Openness::Revealed;
      pending.emplace_back(&child, keyOf(child));
    }
  }
  return open;
}

}  // namespace hloscope::views
