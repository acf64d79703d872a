#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/ir/module.h"

namespace hloscope::xla {

using NodeId = uint32_t;
inline constexpr NodeId kNoNode = UINT32_MAX;

// An instruction in one place where it runs.
struct Node {
  const Instruction* instruction = nullptr;
  // The node whose value it has. That is itself, unless it is plumbing: a fusion, an opened call,
  // one of their parameters, or an element of a tuple that is in sight.
  NodeId source = kNoNode;
  NodeId holder = kNoNode;  // the fusion or opened call whose body it is in
  uint32_t firstInput = 0, inputCount = 0;
  bool used = false;  // as an operand
  bool live = false;  // a result or an effect of the program depends on it
  // Hashes of what it computes from the program's parameters. `work` is blind to layouts, and to
  // how an array's elements are arranged in dimensions.
  uint64_t value = 0, work = 0;
};

// A module's data flow with the walls of fusions and calls taken out, so that it looks the same
// before and after fusing, cloning and inlining. Inputs come before their users, and a body before
// its holder.
class Flow {
 public:
  // A call that `kept` gives a partner, by id, stays closed.
  Flow(const Module& module, const std::vector<InstrId>& kept);

  NodeId size() const { return nodes_.size(); }
  const Node& operator[](NodeId node) const { return nodes_[node]; }
  bool isPlumbing(NodeId node) const { return nodes_[node].source != node; }
  // The sources of its operands, and then the roots of what it calls. None for plumbing.
  std::span<const NodeId> inputs(NodeId node) const {
    return std::span(inputs_).subspan(nodes_[node].firstInput, nodes_[node].inputCount);
  }
  std::span<const NodeId> operands(NodeId node) const {
    return inputs(node).first(isPlumbing(node) ? 0 : nodes_[node].instruction->operands.size());
  }
  // The body of a shared computation has nodes for each call. These stand for its instructions.
  NodeId first(InstrId id) const { return first_[indexOf(id)]; }
  bool isFirst(NodeId node) const { return first(nodes_[node].instruction->id) == node; }
  NodeId root() const { return root_; }
  bool verified() const { return module_.header.verified; }

  // Whether it has its operand's elements, in another arrangement at most.
  bool onlyMoves(NodeId node) const;

  void hash(NodeId node);  // from its inputs, which must have been hashed
  void takeHashes(NodeId node, const Node& from);

 private:
  bool opens(const Instruction& caller, bool insideCall) const;
  void planOpening();
  NodeId addBody(CompId computation, const Instruction* caller, bool insideCall);
  void addInstruction(const Instruction& instruction, const Instruction* caller, bool insideCall);
  NodeId passedOn(const Instruction& instruction, const Instruction* caller) const;
  NodeId sourceOf(InstrId id) const { return nodes_[latest_[indexOf(id)]].source; }
  void markLive();

  const Module& module_;
  const std::vector<InstrId>& kept_;
  std::vector<CompId> order_;
  std::vector<int> callSites_;
  bool opensShared_ = true;
  std::vector<Node> nodes_;
  std::vector<NodeId> inputs_, first_, latest_, roots_;
  NodeId root_ = kNoNode;
};

}  // namespace hloscope::xla
