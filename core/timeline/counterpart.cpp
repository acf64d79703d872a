#include "core/timeline/counterpart.h"

#include <algorithm>

namespace hloscope {
namespace {

// By id: whether a result or an effect of the program needs it.
std::vector<bool> findNeeded(const Module& module) {
  std::vector<bool> needed(module.idLimit()), called(module.computationLimit());
  called[indexOf(module.header.entry)] = true;
  const std::vector<CompId> order = module.computations();
  for (auto computation = order.rbegin(); computation != order.rend(); ++computation) {
    if (!called[indexOf(*computation)]) continue;
    const std::vector<InstrId>& listed = module[*computation].instructions;
    needed[indexOf(module[*computation].root)] = true;
    for (auto id = listed.rbegin(); id != listed.rend(); ++id) {
      const Instruction& each = module[*id];
      if (each.op == Op::Parameter || each.hasSideEffect()) needed[indexOf(*id)] = true;
      if (!needed[indexOf(*id)]) continue;
      for (const InstrId operand : each.operands) needed[indexOf(operand)] = true;
      for (const CompId callee : each.callees) called[indexOf(callee)] = true;
    }
  }
  return needed;
}

InstrId predecessorIn(const Step& step, InstrId id) {
  for (auto link = step.lineage.rbegin(); !step.before->contains(id); ++link) {
    if (link == step.lineage.rend()) return InstrId::None;
    // An instruction's links stand together, and the first is its main origin.
    if (link->to == id && link->kind == LineageLink::Kind::Derived)
      id = std::ranges::find_if(step.lineage, [&](const LineageLink& each) {
             return each.to == id && each.kind == LineageLink::Kind::Derived;
           })->from;
  }
  return id;
}

}  // namespace

InstrId successorIn(const Step& step, InstrId id) {
  const Module& module = *step.module;
  std::vector<InstrId> heirs{id};
  std::vector<bool> replaces{false};
  // A pass of ours may rewrite what it has just made, so links chain in the order recorded.
  for (const LineageLink& link : step.lineage)
    if (link.from == id ||
        (!step.before->contains(link.from) && std::ranges::count(heirs, link.from))) {
      heirs.push_back(link.to);
      replaces.push_back(link.kind == LineageLink::Kind::Replaced);
    }
  if (heirs.size() == 1) return module.contains(id) ? id : InstrId::None;
  const std::vector<bool> needed = findNeeded(module);
  const auto merit = [&](size_t at) {
    if (!module.contains(heirs[at])) return std::tuple(false, false, false, false, false);
    return std::tuple(true, bool{needed[indexOf(heirs[at])]}, at == 0,
                      module[heirs[at]].op == (*step.before)[id].op, bool{replaces[at]});
  };
  size_t best = 0;
  for (size_t at = 1; at < heirs.size(); ++at)
    if (merit(at) > merit(best)) best = at;
  return module.contains(heirs[best]) ? heirs[best] : InstrId::None;
}

InstrId counterpart(std::span<const StepPtr> steps, Place from, size_t toStep) {
  InstrId id = steps[from.step]->module->contains(from.id) ? from.id : InstrId::None;
  for (size_t index = from.step + 1; index <= toStep && id != InstrId::None; ++index)
    id = successorIn(*steps[index], id);
  for (size_t index = from.step; index > toStep && id != InstrId::None; --index)
    id = predecessorIn(*steps[index], id);
  return id;
}

}  // namespace hloscope
