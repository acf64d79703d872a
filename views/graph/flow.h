#pragma once

#include <span>
#include <unordered_set>
#include <vector>

#include "views/graph/scene.h"

namespace hloscope::views {

struct FlowEdge {
  int from = 0, to = 0;  // members
  bool control = false;
  Mark mark = Mark::None;
};

// The instructions of one computation that get a box, in topological order, and the edges between
// them. It has no text, so it is cheap even where nearly all will be hidden in groups.
class Flow {
 public:
  // `shown` are in topological order. Trivial operands are written into their users, and a crowded
  // graph counts more as trivial.
  Flow(const Module& module, Side side, std::span<const InstrId> shown, bool crowded);

  // Adds the members and edges that only `before` has, and marks the edges that differ.
  void overlay(const Flow& before, const ModuleDiff& diff);
  // `order` gives, for each new position, the old one. It must be topological.
  void reorder(std::span<const int> order);

  int size() const { return static_cast<int>(members_.size()); }
  const std::vector<Member>& members() const { return members_; }
  std::span<const FlowEdge> edgesInto(int member) const { return incoming_.of(member); }
  std::span<const FlowEdge> edgesFrom(int member) const { return outgoing_.of(member); }
  bool isInlined(InstrId id) const { return inlined_.contains(id); }

 private:
  struct Adjacency {
    std::vector<FlowEdge> edges;
    std::vector<int> starts;

    Adjacency() = default;
    Adjacency(std::span<const FlowEdge> all, int members, int FlowEdge::* end);
    std::span<const FlowEdge> of(int member) const {
      return std::span(edges).subspan(starts[member], starts[member + 1] - starts[member]);
    }
  };

  void setEdges(std::span<const FlowEdge> edges);
  std::vector<int> topologicalOrder() const;

  std::vector<Member> members_;
  Adjacency incoming_, outgoing_;
  std::unordered_set<InstrId> inlined_;
};

bool isTrivial(const Module& module, const Instruction& instruction, bool crowded);

// By id: whether neither a root nor a side effect depends on it. Parameters are never dead.
std::vector<bool> findDeadCode(const Module& module);

}  // namespace hloscope::views
