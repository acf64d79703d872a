#include "views/graph/correspondence.h"

#include <algorithm>

namespace hloscope::views {
namespace {

InstrId namesake(const Instruction& instruction, const Comparison& comparison) {
  const Instruction* found = comparison.find(instruction.id);
  return found != nullptr && found->name == instruction.name ? instruction.id : InstrId::None;
}

// The member, and if it is a fusion the instructions that do its work.
std::vector<Member> withBody(const Module& module, const Member& member) {
  std::vector<Member> members{member};
  if (member.instruction->op == Op::Fusion && !member.instruction->callees.empty())
    for (const InstrId id : kernelMembers(module, member.id()))
      members.push_back({&module[id], member.side});
  return members;
}

}  // namespace

Correspondence::Correspondence(ScenePtr old, ComparisonPtr comparison, Side side)
    : old_(std::move(old)), comparison_(std::move(comparison)), side_(side) {
  const ModulePtr& was = old_->module();
  const ModulePtr& is = comparison_->side(side).module;
  for (const Comparison* each : {old_->comparison().get(), comparison_.get()}) {
    const auto spans = [&](const ModulePtr& before, const ModulePtr& after) {
      return each->before.module == before && each->after.module == after;
    };
    if (was == is || !each->verified() || !(spans(was, is) || spans(is, was))) continue;
    bridge_ = each;
    forward_ = spans(was, is);
  }
  if (bridge_ == nullptr) return;
  const std::vector<LineageLink>& links = bridge_->step->lineage;
  for (auto link = links.rbegin(); link != links.rend(); ++link) {
    if (bridge_->after.module->contains(link->to))
      successors_[link->from] = link->to;
    else if (const auto next = successors_.find(link->to); next != successors_.end())
      successors_[link->from] = InstrId(next->second);
  }
}

InstrId Correspondence::oldId(const Member& member) const {
  if (bridge_ == nullptr || member.side != side_)
    return namesake(*member.instruction, *old_->comparison());
  return forward_ ? bridge_->diff.beforeOf(member.id()) : bridge_->diff.afterOf(member.id());
}

InstrId Correspondence::newId(const Member& member) const {
  if (bridge_ == nullptr || member.side != old_->side())
    return namesake(*member.instruction, *comparison_);
  if (!forward_) return bridge_->diff.originOf(member.id());
  const InstrId same = bridge_->diff.afterOf(member.id());
  const auto successor = successors_.find(member.id());
  return same == InstrId::None && successor != successors_.end() ? successor->second : same;
}

int Correspondence::same(const SceneNode& node) const {
  if (node.isGroup()) return old_->nodeOfGroup(node.group);
  const InstrId id = oldId(node.members.front());
  const int found = old_->nodeOf(id);
  return found >= 0 && old_->nodes()[found].id == id ? found : -1;
}

std::vector<int> Correspondence::sources(const SceneNode& node) const {
  std::vector<int> nodes;
  const auto add = [&](const Member& member) {
    InstrId id = oldId(member);
    if (id == InstrId::None && bridge_ != nullptr && member.side == side_) {
      const auto successor = successors_.find(member.id());
      if (forward_) id = bridge_->diff.originOf(member.id());
      if (!forward_ && successor != successors_.end()) id = successor->second;
    }
    if (const int found = old_->nodeOf(id); found >= 0 && (nodes.empty() || nodes.back() != found))
      nodes.push_back(found);
  };
  const Member& first = node.members.front();
  std::ranges::for_each(
      node.isGroup() ? node.members : withBody(*comparison_->side(first.side).module, first), add);
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

int Correspondence::heir(const SceneNode& node, const Scene& scene) const {
  const Member& last = node.members.back();
  for (const Member& member : withBody(old_->moduleOf(last), last))
    if (const int found = scene.nodeOf(newId(member)); found >= 0) return found;
  return -1;
}

NodeMatch matchNodes(const ScenePtr& old, const Scene& scene) {
  const Correspondence correspondence(old, scene.comparison(), scene.side());
  NodeMatch match{.targets = std::vector(old->nodes().size(), -1)};
  for (int node = 0; node < std::ssize(scene.nodes()); ++node)
    if (const int same = match.same.emplace_back(correspondence.same(scene.nodes()[node]));
        same >= 0)
      match.targets[same] = node;
  for (size_t node = 0; node < match.targets.size(); ++node)
    if (match.targets[node] < 0)
      match.targets[node] = correspondence.heir(old->nodes()[node], scene);
  return match;
}

}  // namespace hloscope::views
