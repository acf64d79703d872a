#include "app/window/override_names.h"

#include <algorithm>

#include "core/timeline/lineage.h"

namespace hloscope {
namespace {

// Each costs a sweep over the lineage, and a kernel's last few members nearly always tell it apart.
constexpr size_t kMaxMembers = 8;

// Passes drop and remake these freely, so they say little about which kernel is meant.
bool isIncidental(const Instruction& instruction) {
  const OpKind kind = facts(instruction.op).kind;
  return kind == OpKind::Source || kind == OpKind::Broadcast || kind == OpKind::Reindex ||
         kind == OpKind::Tuple || instruction.op == Op::Bitcast;
}

// The names in the first step that could stand for the instruction, best first.
std::vector<std::string> namesBehind(std::span<const StepPtr> steps, size_t index, InstrId id) {
  const Module &input = *steps.front()->module, &module = *steps[index]->module;
  std::vector<InstrId> members = input.contains(id) ? std::vector{id} : kernelMembers(module, id);
  std::ranges::reverse(members);
  std::ranges::stable_partition(members, [&](InstrId each) { return !isIncidental(module[each]); });
  members.resize(std::min(members.size(), kMaxMembers));

  std::vector<std::string> names;
  for (const InstrId member : members) {
    const Heirs heirs = findOrigins(steps, index, member);
    std::vector<InstrId> origins(heirs.ids().rbegin(), heirs.ids().rend());
    std::ranges::stable_partition(
        origins, [&](InstrId each) { return input[each].op == module[member].op; });
    origins.resize(std::min(origins.size(), kMaxMembers));
    for (const InstrId origin : origins)
      if (input.findInstruction(input[origin].name) == origin) names.push_back(input[origin].name);
  }
  return names;
}

Result<std::vector<std::string>> namesFor(const views::Comparison& comparison, InstrId id) {
  const views::Position &after = comparison.after, &before = comparison.before;
  const Instruction* instruction = comparison.find(id);
  if (instruction == nullptr) return fail("the instruction is not in this step");
  const bool ours = comparison.origin == Origin::Hloscope;
  std::vector<std::string> names;
  if (after.step().module->contains(id))
    names =
        ours ? namesBehind(after.branch->steps, after.index, id) : std::vector{instruction->name};
  else if (ours && comparison.span != views::Span::Branches && before.step().module->contains(id))
    names = namesBehind(before.branch->steps, before.index, id);
  else
    return fail("{} is not in the module after this step", instruction->name);
  if (names.empty()) return fail("{} stands for no instruction of the input", instruction->name);
  return names;
}

}  // namespace

Result<views::PairOverride> nameOverride(const views::Comparison& comparison,
                                         views::PairOverride::Kind kind, InstrId first,
                                         InstrId second) {
  const std::vector<std::string> a = HLO_TRY(namesFor(comparison, first));
  const std::vector<std::string> b = HLO_TRY(namesFor(comparison, second));
  // A producer that was copied into both kernels tells neither from the other.
  const auto ownName = [](const auto& names, const auto& others) {
    const auto own = std::ranges::find_if(
        names, [&](const std::string& name) { return std::ranges::count(others, name) == 0; });
    return own == names.end() ? names.front() : *own;
  };
  views::PairOverride wish{kind, ownName(a, b), ownName(b, a)};
  if (wish.first == wish.second) return fail("both were made from {}", wish.first);
  return wish;
}

}  // namespace hloscope
