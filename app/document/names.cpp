#include "app/document/names.h"

#include <algorithm>

#include "app/document/lines.h"
#include "core/support/whole_number.h"
#include "core/text/suggestion.h"
#include "passes/pipeline.h"

namespace hloscope::document {
namespace {

using views::Side;

constexpr std::string_view kBefore = "before:";

bool runsOnce(std::string_view pass) {
  const auto found = std::ranges::find(allPasses(), pass, &Pass::name);
  return found != allPasses().end() && found->group != kSimplification;
}

tl::unexpected<Error> noSuchStep(std::span<const StepPtr> steps, std::string_view name) {
  std::vector<std::string_view> passes;
  for (const StepPtr& step : steps) passes.push_back(step->pass);
  return fail("there is no step '{}'{}", name, didYouMean(name, passes));
}

std::string qualifiedName(const Module& module, const Instruction& instruction) {
  return module[instruction.parent].name + '/' + instruction.name;
}

}  // namespace

std::string stepName(std::span<const StepPtr> steps, size_t index, Origin origin) {
  if (index == 0) return "input";
  if (origin == Origin::Xla) return std::to_string(index);
  const std::string& pass = steps[index]->pass;
  if (runsOnce(pass)) return pass;
  return fmt::format("{}#{}", pass, std::ranges::count(steps.first(index + 1), pass, &Step::pass));
}

Result<std::optional<size_t>> findStepName(std::span<const StepPtr> steps, bool complete,
                                           std::string_view name) {
  if (steps.empty())
    return complete ? fail("there is no step at all") : Result<std::optional<size_t>>();
  if (name == "input") return 0;
  if (const auto number = wholeNumberIn(name); number && *number < steps.size()) return number;
  std::string_view rest = name;
  const std::string_view pass = takeUpTo(rest, "#");
  const std::optional<size_t> run = wholeNumberIn(rest);
  // A pass of XLA's may have the name of one of ours, and run any number of times.
  const bool once = runsOnce(pass) && steps.front()->file.empty();
  std::optional<size_t> found;
  for (size_t index = 0, runs = 0; index < steps.size(); ++index) {
    if (steps[index]->pass != pass) continue;
    if (++runs == run || (once && rest.empty())) return index;
    if (rest.empty() && (!found || steps[index]->changed())) found = index;
  }
  if (!complete) return std::nullopt;
  if (name == "last") return steps.size() - 1;
  if (!found) return noSuchStep(steps, name);
  return found;
}

Result<size_t> findStepName(Timeline& timeline, std::string_view name) {
  for (std::vector<StepPtr> steps;;) {
    StepPtr next = timeline.step(steps.size());
    const bool complete = next == nullptr;
    if (!complete) steps.push_back(std::move(next));
    if (const std::optional<size_t> found = HLO_TRY(findStepName(steps, complete, name)))
      return *found;
  }
}

InstrId InstructionNames::findOn(Side side, std::string_view name) const {
  const Module& module = *comparison_.side(side).module;
  Index& index = indices_[static_cast<size_t>(side)];
  if (index.empty())
    for (const CompId computation : module.computations())
      for (const InstrId id : module[computation].instructions) {
        index.emplace(qualifiedName(module, module[id]), id);
        if (computation == module.header.entry)
          index[module[id].name] = id;
        else
          index.emplace(module[id].name, id);
      }
  const auto found = index.find(std::string(name));
  return found == index.end() ? InstrId::None : found->second;
}

InstrId InstructionNames::find(std::string_view name) const {
  if (name.starts_with(kBefore)) return findOn(Side::Before, name.substr(kBefore.size()));
  if (name.starts_with('%')) name.remove_prefix(1);
  const InstrId after = findOn(Side::After, name);
  return after != InstrId::None ? after : findOn(Side::Before, name);
}

std::vector<InstrId> InstructionNames::find(std::span<const std::string> names,
                                            std::vector<std::string>& missing) const {
  std::vector<InstrId> ids;
  for (const std::string& name : names)
    if (const InstrId id = find(name); id != InstrId::None)
      ids.push_back(id);
    else
      missing.push_back(name);
  return ids;
}

std::vector<std::string> InstructionNames::of(std::span<const InstrId> ids) const {
  std::vector<std::string> names;
  for (const InstrId id : ids) {
    const bool stays = comparison_.after.module->contains(id);
    const Module& module = *comparison_.side(stays ? Side::After : Side::Before).module;
    if (!module.contains(id)) continue;
    const std::string plain = module[id].name, qualified = qualifiedName(module, module[id]);
    const std::array forms{plain, qualified, std::string(kBefore) + plain,
                           std::string(kBefore) + qualified};
    const auto apt = std::ranges::find(forms, id, [&](const auto& form) { return find(form); });
    if (apt != forms.end()) names.push_back(*apt);
  }
  return names;
}

// 64-bit FNV-1a. Files hold these, so it must never change.
std::string fingerprintOf(const Module& module) {
  uint64_t hash = 0xcbf29ce484222325;
  const auto add = [&hash](std::string_view word) {
    for (const unsigned char c : word) hash = (hash ^ c) * 0x100000001b3;
    hash = (hash ^ ' ') * 0x100000001b3;
  };
  for (const CompId computation : module.computations())
    for (const InstrId id : module[computation].instructions) {
      const Instruction& instruction = module[id];
      add(instruction.name);
      add(facts(instruction.op).spelling);
      add(toString(instruction.shape, false));
      for (const InstrId operand : instruction.operands) add(module[operand].name);
    }
  return fmt::format("{:016x}", hash);
}

}  // namespace hloscope::document
