#include "core/xla_dump/lineage_links.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/xla_dump/lineage_match.h"

namespace hloscope::xla {
namespace {

using Kind = LineageLink::Kind;

bool isHolder(const Instruction& instruction) {
  return instruction.op == Op::Fusion || instruction.op == Op::Call;
}

// Turns ties between nodes into links between instructions. Plumbing goes where its values went.
class Linker {
 public:
  Linker(const Module& before, const Module& after, const Namesakes& namesakes)
      : namesakes_(namesakes),
        match_(before, after, namesakes),
        a_(match_.before),
        b_(match_.after),
        heirs_(a_.size()) {
    descent_.selves = namesakes.befores;
  }

  Descent run() {
    tieHolders();
    tieElementsAndParameters();
    handOnIds();
    linkOrigins();
    linkHolders();
    linkStandIns();
    return std::move(descent_);
  }

 private:
  const Instruction& was(NodeId node) const { return *a_[node].instruction; }
  const Instruction& is(NodeId node) const { return *b_[node].instruction; }
  bool isGone(NodeId old) const { return namesakes_.afters[indexOf(was(old).id)] == InstrId::None; }
  bool isNew(NodeId node) const {
    return b_.isFirst(node) && namesakes_.befores[indexOf(is(node).id)] == InstrId::None;
  }

  // Nested calls may all give one value, and then they pair up from the inside out.
  void tieHolders() {
    std::map<std::pair<Op, NodeId>, std::vector<NodeId>> open;
    for (NodeId old = a_.size(); old-- > 0;)
      if (a_.isPlumbing(old) && isHolder(was(old)) && isGone(old))
        open[{was(old).op, a_[old].source}].push_back(old);
    for (NodeId node = 0; node < b_.size(); ++node) {
      if (!b_.isPlumbing(node) || !isHolder(is(node)) || match_.origins[node]) continue;
      const Tie value = match_.origins[b_[node].source];
      if (const auto found = open.find({is(node).op, value.node}); found != open.end()) {
        std::vector<NodeId>& alike = found->second;
        match_.origins[node] = {alike.back(), value.certain, true};
        if (alike.size() > 1) alike.pop_back();
      } else {
        tieByResult(node);
      }
    }
  }

  // A new fusion comes from whatever gave its first result.
  void tieByResult(NodeId node) {
    const NodeId root = b_[node].source;
    const bool several = is(root).op == Op::Tuple && b_[root].inputCount > 0;
    const NodeId first = several ? b_.inputs(root)[0] : root;
    const Tie result = match_.origins[first];
    if (!result || b_[first].holder == kNoNode) return;
    const NodeId holder = a_[result.node].holder;
    if (holder != kNoNode && was(holder).op == is(node).op)
      match_.origins[node] = {holder, result.certain && b_[first].holder == node,
                              givesResult(holder, result.node)};
    else
      match_.origins[node] = {result.node, result.certain, false};
  }

  bool givesResult(NodeId holder, NodeId old) const {
    const NodeId root = a_[holder].source;
    return root == old || (was(root).op == Op::Tuple && std::ranges::count(a_.inputs(root), old));
  }

  void tieElementsAndParameters() {
    // A parameter by its holder and its value, and an element by its value alone.
    std::map<std::pair<NodeId, NodeId>, std::vector<NodeId>> open;
    for (NodeId old = a_.size(); old-- > 0;)
      if (a_.isPlumbing(old) && !isHolder(was(old)) && isGone(old))
        open[{was(old).op == Op::Parameter ? a_[old].holder : kNoNode, a_[old].source}].push_back(
            old);
    for (NodeId node = 0; node < b_.size(); ++node) {
      if (!b_.isPlumbing(node) || isHolder(is(node)) || match_.origins[node]) continue;
      const bool isParameter = is(node).op == Op::Parameter;
      const Tie value = match_.origins[b_[node].source];
      const Tie holder = isParameter ? match_.origins[b_[node].holder] : Tie{kNoNode, true, true};
      const auto found = open.find({holder.node, value.node});
      if (!isParameter && found == open.end() && value) tieToFusion(node, value);
      if (!holder.same || found == open.end()) continue;
      std::vector<NodeId>& alike = found->second;
      // Several may read one value, and a pass may drop them and make others.
      match_.origins[node] = {alike.back(), false, true};
      if (alike.size() > 1) alike.pop_back();
    }
  }

  // When fusions merge, an element of the whole takes the place of each.
  void tieToFusion(NodeId element, Tie value) {
    const NodeId fusion = a_[value.node].holder;
    if (fusion != kNoNode && was(fusion).op == Op::Fusion && a_[fusion].source == value.node &&
        b_[element].holder == kNoNode)
      match_.origins[element] = {fusion, value.certain, false};
  }

  // Of several clones, one takes the id.
  void handOnIds() {
    const auto merit = [&](NodeId node) {
      const Tie tie = match_.origins[node];
      return std::tuple(tie.same, b_[b_[node].source].live, tie.certain);
    };
    for (NodeId node = 0; node < b_.size(); ++node)
      if (const Tie tie = match_.origins[node];
          tie && (!heirs_[tie.node] || merit(node) > merit(heirs_[tie.node].node)))
        heirs_[tie.node] = {node, tie.certain, tie.same};
    std::set<InstrId> given;
    for (NodeId old = 0; old < a_.size(); ++old) {
      const Tie heir = heirs_[old];
      if (!heir.same || !isGone(old) || !isNew(heir.node) || !given.insert(was(old).id).second)
        continue;
      descent_.selves[indexOf(is(heir.node).id)] = was(old).id;
      if (!heir.certain) descent_.guessed.push_back(is(heir.node).id);
    }
  }

  void link(NodeId old, NodeId node, Kind kind, bool certain) {
    const InstrId from = was(old).id, to = is(node).id;
    if (descent_.selves[indexOf(to)] != from && made_.insert({from, to, kind}).second)
      descent_.links.push_back({from, to, kind, certain});
  }

  void linkOrigins() {
    for (NodeId node = 0; node < b_.size(); ++node)
      if (const Tie tie = match_.origins[node]; tie && isNew(node))
        link(tie.node, node, Kind::Derived, tie.certain);
    for (const auto& [old, node] : match_.merged) link(old, node, Kind::Derived, false);
  }

  // A fusion also carries on those whose members it took in.
  void linkHolders() {
    for (const bool certain : {true, false})
      for (NodeId node = 0; node < b_.size(); ++node) {
        const Tie tie = match_.origins[node];
        if (!tie || tie.certain != certain || b_.isPlumbing(node) || !b_[node].live) continue;
        const NodeId from = a_[tie.node].holder, to = b_[node].holder;
        if (from != kNoNode && to != kNoNode && was(from).op == Op::Fusion &&
            is(to).op == Op::Fusion && is(node).op != Op::Constant)
          link(from, to, Kind::Derived, certain);
      }
  }

  void linkStandIns() {
    for (NodeId old = 0; old < a_.size(); ++old) {
      if (!match_.retired[old] || !a_.isFirst(old) || heirs_[old].same) continue;
      Tie heir = match_.standIns[old];
      if (was(old).op == Op::Call || (was(old).op == Op::GetTupleElement && a_[old].used))
        if (const NodeId source = a_[old].source; source != old)
          heir = heirs_[source] ? heirs_[source] : match_.standIns[source];
      // The users of an element that went into a fusion have gone with it.
      if (heir && (!a_.isPlumbing(old) || b_[heir.node].holder == kNoNode))
        link(old, heir.node, Kind::Replaced, heir.certain);
    }
  }

  const Namesakes& namesakes_;
  FlowMatch match_;
  const Flow& a_;
  const Flow& b_;
  std::vector<Tie> heirs_;  // by node before
  std::set<std::tuple<InstrId, InstrId, Kind>> made_;
  Descent descent_;
};

}  // namespace

Descent findDescent(const Module& before, const Module& after, const Namesakes& namesakes) {
  const auto count = static_cast<int64_t>(namesakes.count);
  if (count == before.instructionCount() && count == after.instructionCount())
    return {.selves = namesakes.befores};
  return Linker(before, after, namesakes).run();
}

}  // namespace hloscope::xla
