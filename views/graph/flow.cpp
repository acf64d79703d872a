#include "views/graph/flow.h"

#include <algorithm>
#include <numeric>
#include <queue>
#include <set>
#include <unordered_map>

namespace hloscope::views {
namespace {

std::unordered_set<InstrId> chooseInlined(const Module& module, std::span<const InstrId> shown,
                                          bool crowded) {
  std::unordered_set<InstrId> trivial;
  std::unordered_set<InstrId> inlined;
  for (const InstrId id : shown) {
    const Instruction& instruction = module[id];
    for (const InstrId operand : instruction.operands)
      if (trivial.contains(operand)) inlined.insert(operand);
    if (isTrivial(module, instruction, crowded) && module[instruction.parent].root != id)
      trivial.insert(id);
  }
  for (const InstrId id : shown)
    for (const InstrId predecessor : module[id].controlPredecessors) inlined.erase(predecessor);
  return inlined;
}

}  // namespace

bool isTrivial(const Module& module, const Instruction& instruction, bool crowded) {
  if (!instruction.controlPredecessors.empty()) return false;
  const Instruction* source =
      instruction.operands.size() == 1 ? &module.operand(instruction, 0) : nullptr;
  switch (instruction.op) {
    case Op::Constant: return crowded || instruction.shape.isScalar();
    case Op::Broadcast:
      return source != nullptr && source->op == Op::Constant && source->shape.isScalar();
    case Op::Parameter:
    case Op::Iota: return crowded && instruction.operands.empty();
    case Op::GetTupleElement: return crowded && source != nullptr && source->op == Op::Parameter;
    default: return false;
  }
}

Flow::Adjacency::Adjacency(std::span<const FlowEdge> all, int members, int FlowEdge::* end)
    : edges(all.size()), starts(members + 1) {
  for (const FlowEdge& edge : all) ++starts[edge.*end + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<int> next = starts;
  for (const FlowEdge& edge : all) edges[next[edge.*end]++] = edge;
}

Flow::Flow(const Module& module, Side side, std::span<const InstrId> shown, bool crowded)
    : inlined_(chooseInlined(module, shown, crowded)) {
  std::unordered_map<InstrId, int> positions(shown.size());
  std::vector<int> lastUser;
  std::vector<FlowEdge> edges;
  for (const InstrId id : shown) {
    if (isInlined(id)) continue;
    const Instruction& instruction = module[id];
    const int here = size();
    for (const auto* list : {&instruction.operands, &instruction.controlPredecessors})
      for (const InstrId source : *list)
        if (const auto from = positions.find(source);
            from != positions.end() && std::exchange(lastUser[from->second], here) != here)
          edges.push_back({from->second, here, list != &instruction.operands});
    positions.emplace(id, here);
    lastUser.push_back(-1);
    members_.push_back({&instruction, side});
  }
  setEdges(edges);
}

void Flow::setEdges(std::span<const FlowEdge> edges) {
  incoming_ = {edges, size(), &FlowEdge::to};
  outgoing_ = {edges, size(), &FlowEdge::from};
}

void Flow::overlay(const Flow& before, const ModuleDiff& diff) {
  std::unordered_map<InstrId, int> positions;
  for (int member = 0; member < size(); ++member) positions[members_[member].id()] = member;
  std::vector<int> moved;
  for (const Member& member : before.members_) {
    const auto kept = positions.find(diff.afterOf(member.id()));
    moved.push_back(kept == positions.end() ? size() : kept->second);
    if (kept == positions.end()) members_.push_back(member);
  }
  inlined_.insert(before.inlined_.begin(), before.inlined_.end());

  std::set<std::pair<int, int>> gone;
  for (const FlowEdge& edge : before.incoming_.edges)
    gone.emplace(moved[edge.from], moved[edge.to]);
  std::vector<FlowEdge> edges = incoming_.edges;
  for (FlowEdge& edge : edges)
    if (gone.erase({edge.from, edge.to}) == 0) edge.mark = Mark::Added;
  for (const FlowEdge& edge : before.incoming_.edges)
    if (gone.contains({moved[edge.from], moved[edge.to]}))
      edges.push_back({moved[edge.from], moved[edge.to], edge.control, Mark::Removed});
  setEdges(edges);
  reorder(topologicalOrder());
}

// Where a pass has turned a dependence round, the two sides together have a cycle. The members
// after come first and are in order, so taking the first one left breaks only edges that are gone.
std::vector<int> Flow::topologicalOrder() const {
  std::vector<int64_t> waiting;
  std::priority_queue<int, std::vector<int>, std::greater<>> ready;
  for (int member = 0; member < size(); ++member) {
    waiting.push_back(std::ssize(edgesInto(member)));
    if (waiting.back() == 0) ready.push(member);
  }
  std::vector<int> order;
  for (int firstLeft = 0; std::ssize(order) < size();) {
    if (ready.empty()) {
      while (waiting[firstLeft] <= 0) ++firstLeft;
      waiting[firstLeft] = 0;
      ready.push(firstLeft);
    }
    order.push_back(ready.top());
    ready.pop();
    for (const FlowEdge& edge : edgesFrom(order.back()))
      if (--waiting[edge.to] == 0) ready.push(edge.to);
  }
  return order;
}

void Flow::reorder(std::span<const int> order) {
  std::vector<int> positions(order.size());
  std::vector<Member> members;
  for (const int old : order) {
    positions[old] = static_cast<int>(members.size());
    members.push_back(members_[old]);
  }
  std::vector<FlowEdge> edges;
  for (const int old : order)
    for (const FlowEdge& edge : edgesInto(old))
      if (positions[edge.from] < positions[old])
        edges.push_back({positions[edge.from], positions[old], edge.control, edge.mark});
  members_ = std::move(members);
  setEdges(edges);
}

std::vector<bool> findDeadCode(const Module& module) {
  std::vector<bool> dead(module.idLimit());
  // What a fragment leaves unused may well be used in the rest of its module.
  if (!module.header.verified) return dead;
  std::vector<bool> needed(module.idLimit());
  std::vector<bool> hasEffect(module.computationLimit());
  for (const CompId computation : module.computations()) {
    const std::vector<InstrId>& listed = module[computation].instructions;
    needed[indexOf(module[computation].root)] = true;
    for (auto id = listed.rbegin(); id != listed.rend(); ++id) {
      const Instruction& instruction = module[*id];
      if (instruction.hasSideEffect() || std::ranges::any_of(instruction.callees, [&](CompId c) {
            return static_cast<bool>(hasEffect[indexOf(c)]);
          }))
        needed[indexOf(*id)] = hasEffect[indexOf(computation)] = true;
      if (!needed[indexOf(*id)]) {
        dead[indexOf(*id)] = instruction.op != Op::Parameter;
        continue;
      }
      for (const auto* list : {&instruction.operands, &instruction.controlPredecessors})
        for (const InstrId source : *list) needed[indexOf(source)] = true;
    }
  }
  return dead;
}

}  // namespace hloscope::views
