#include "views/graph/narrowing.h"

#include <algorithm>

#include "core/timeline/lineage.h"
#include "views/common/wording.h"
#include "views/graph/flow.h"

namespace hloscope::views {
namespace {

using Ids = std::unordered_set<InstrId>;
using Lists = std::vector<std::vector<InstrId>>;

// An instruction with more neighbours than this, such as a root tuple, brings none as context.
constexpr size_t kMostContext = 16;

void showNeighbourhood(const Module& module, std::span<const InstrId> focus, int radius,
                       Narrowing& narrowing) {
  const Lists callers = findCallers(module);
  std::vector<InstrId> frontier;
  // An instruction inside a fusion is shown in its fusion, opened, among that one's neighbours.
  for (InstrId id : focus) {
    for (const InstrId above : wayUp(module, callers, id)) {
      if (above == id) continue;
      if (module[above].op != Op::Fusion) break;
      narrowing.opened.insert(id = above);
    }
    if (narrowing.top == CompId::None) narrowing.top = module[id].parent;
    if (module[id].parent != narrowing.top) continue;
    frontier.push_back(id);
    narrowing.show(module[id]);
  }
  const Lists users = findUsers(module);
  for (int distance = 0; distance < radius && !frontier.empty(); ++distance) {
    std::vector<InstrId> next;
    for (const InstrId id : frontier) {
      // Sharing a constant does not make two instructions neighbours.
      if (distance > 0 && isTrivial(module, module[id], false)) continue;
      for (const auto* list : {&module[id].operands, &users[indexOf(id)]}) {
        for (const InstrId neighbour : *list) {
          if (narrowing.shows(neighbour)) continue;
          narrowing.show(module[neighbour]);
          next.push_back(neighbour);
        }
      }
    }
    frontier = std::move(next);
  }
}

// The instructions on any path from one to the other; empty if there is none.
Ids between(const Module& module, InstrId from, InstrId to) {
  const auto forSources = [&](InstrId id, const auto& visit) {
    for (const auto* list : {&module[id].operands, &module[id].controlPredecessors})
      for (const InstrId source : *list) visit(source);
  };
  Ids below{from};
  for (const InstrId id : module[module[from].parent].instructions)
    forSources(id, [&](InstrId source) {
      if (below.contains(source)) below.insert(id);
    });
  if (!below.contains(to)) return {};
  Ids found{to};
  for (std::vector<InstrId> pending{to}; !pending.empty();) {
    const InstrId id = pending.back();
    pending.pop_back();
    forSources(id, [&](InstrId source) {
      if (below.contains(source) && found.insert(source).second) pending.push_back(source);
    });
  }
  return found;
}

// Ends in different computations are joined through their callers, in the innermost they share.
void showPaths(const Module& module, InstrId first, InstrId second, Narrowing& narrowing) {
  const Lists callers = findCallers(module);
  std::vector<InstrId> a = wayUp(module, callers, first);
  std::vector<InstrId> b = wayUp(module, callers, second);
  while (a.size() > 1 && b.size() > 1 && a.back() == b.back()) {
    a.pop_back();
    b.pop_back();
  }
  narrowing.top = module[a.back()].parent;
  Ids ids;
  if (module[b.back()].parent == narrowing.top) {
    ids = between(module, a.back(), b.back());
    if (ids.empty()) ids = between(module, b.back(), a.back());
  }
  if (ids.empty())
    narrowing.note = QString("No path leads from %1 to %2, or back.")
                         .arg(shown(module[first].name, 40), shown(module[second].name, 40));
  for (const std::vector<InstrId>* way : {&a, &b}) {
    narrowing.opened.insert(way->begin() + 1, way->end());
    ids.insert(way->back());
  }
  for (const InstrId id : ids) narrowing.show(module[id]);
}

void showFocus(const Comparison& comparison, Side side, const SceneOptions& options,
               Narrowing& narrowing) {
  const Module& module = *comparison.side(side).module;
  const std::span<const InstrId> focus = options.focus;
  if (options.paths && focus.size() > 1) {
    const std::vector<InstrId> first = comparison.counterparts(focus.first(1), side);
    const std::vector<InstrId> second = comparison.counterparts(focus.subspan(1, 1), side);
    if (!first.empty() && !second.empty()) showPaths(module, first[0], second[0], narrowing);
  } else {
    showNeighbourhood(module, comparison.counterparts(focus, side), options.radius, narrowing);
  }
  if (narrowing.top == CompId::None)
    narrowing.note = "Nothing here corresponds to the instruction in focus.";
}

InstrId partnerOf(const Comparison& comparison, Side side, InstrId id) {
  return side == Side::Before ? comparison.diff.afterOf(id) : comparison.diff.beforeOf(id);
}

// Shows the changes, and the neighbours of those that are more than a new operand or a new body.
void showChanges(const Comparison& comparison, Side side, std::array<Narrowing, 2>& both) {
  const ComparedModule& compared = comparison.side(side);
  const Module& module = *compared.module;
  const Side otherSide = side == Side::Before ? Side::After : Side::Before;
  const Module& other = *comparison.side(otherSide).module;
  Narrowing& here = both[static_cast<size_t>(side)];
  Narrowing& there = both[static_cast<size_t>(otherSide)];
  const Lists users = findUsers(module);
  const Lists callers = findCallers(module);
  const std::vector<InstrId> fusions = findFusions(other);
  Ids slight;
  for (const InstructionChange& change : comparison.diff.changed)
    if (std::ranges::all_of(change.kinds, [&](ChangeKind kind) {
          return kind == ChangeKind::Operands || kind == ChangeKind::Name ||
                 (kind == ChangeKind::Body &&
                  (*comparison.after.module)[change.after].op != Op::Fusion);
        }))
      slight.insert(side == Side::Before ? change.before : change.after);

  const auto show = [&](InstrId id) {
    here.show(module[id]);
    // Context is the same on both sides, so that the two pictures can be laid over each other.
    if (const InstrId partner = partnerOf(comparison, side, id);
        partner != InstrId::None && fusions[indexOf(other[partner].parent)] == InstrId::None)
      there.show(other[partner]);
  };
  for (const CompId computation : module.computations()) {
    const std::vector<InstrId>& above = callers[indexOf(computation)];
    if (!above.empty() && facts(module[above.front()].op).kind != OpKind::Control) continue;
    for (const InstrId id : module[computation].instructions) {
      const InstrId partner = partnerOf(comparison, side, id);
      const bool died =
          partner != InstrId::None && here.dead[indexOf(id)] != there.dead[indexOf(partner)];
      if (compared.markOf(id) == Mark::None && !died) continue;
      show(id);
      if (!above.empty() && here.opened.insert(above.front()).second)
        for (const InstrId caller : wayUp(module, callers, above.front())) {
          here.opened.insert(caller);
          show(caller);
        }
      if (slight.contains(id) && !died) continue;
      for (const auto* list : {&module[id].operands, &users[indexOf(id)]})
        if (list->size() <= kMostContext) std::ranges::for_each(*list, show);
    }
  }
}

}  // namespace

std::vector<InstrId> Narrowing::shownIn(const Module& module, CompId computation) const {
  std::vector<InstrId> ids = postOrder(module, computation);
  if (narrowed_.contains(computation)) std::erase_if(ids, [&](InstrId id) { return !shows(id); });
  return ids;
}

int64_t Narrowing::countIn(const Module& module, CompId computation) const {
  const std::vector<InstrId>& ids = module[computation].instructions;
  if (!narrowed_.contains(computation)) return std::ssize(ids);
  return std::ranges::count_if(ids, [&](InstrId id) { return shows(id); });
}

void Narrowing::show(const Instruction& instruction) {
  shown_.insert(instruction.id);
  narrowed_.insert(instruction.parent);
}

std::array<Narrowing, 2> narrow(const Comparison& comparison, const SceneOptions& options) {
  std::array<Narrowing, 2> both;
  auto& [before, after] = both;
  after.dead = findDeadCode(*comparison.after.module);
  before.dead = comparison.changed() ? findDeadCode(*comparison.before.module) : after.dead;
  const bool onlyChanges = options.onlyChanges && options.focus.empty();
  if (onlyChanges && !comparison.diff.empty())
    for (const Side side : {Side::Before, Side::After}) showChanges(comparison, side, both);
  for (const Side side : {Side::Before, Side::After}) {
    Narrowing& narrowing = both[static_cast<size_t>(side)];
    const Module& module = *comparison.side(side).module;
    if (!options.focus.empty()) {
      showFocus(comparison, side, options, narrowing);
    } else if (!onlyChanges || std::ranges::any_of(module.entry().instructions, [&](InstrId id) {
                 return narrowing.shows(id);
               })) {
      narrowing.top = module.header.entry;
    } else {
      narrowing.note = "No instruction of this graph changed.";
    }
  }
  return both;
}

std::vector<InstrId> wayUp(const Module& module, const std::vector<std::vector<InstrId>>& callers,
                           InstrId id) {
  std::vector<InstrId> way{id};
  while (!callers[indexOf(module[way.back()].parent)].empty())
    way.push_back(callers[indexOf(module[way.back()].parent)].front());
  return way;
}

}  // namespace hloscope::views
