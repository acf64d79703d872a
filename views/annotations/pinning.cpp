#include "views/annotations/pinning.h"

#include <algorithm>

#include "core/support/whole_number.h"
#include "core/timeline/counterpart.h"

namespace hloscope::views {
namespace {

std::optional<InstrId> findIn(const Module& module, const Pin& pin) {
  const std::string_view name = std::string_view(pin.name).substr(pin.name.starts_with('%'));
  if (pin.computation.empty()) return module.findInstruction(name);
  for (const CompId computation : module.computations())
    if (module[computation].name == pin.computation)
      for (const InstrId id : module[computation].instructions)
        if (module[id].name == name) return id;
  return std::nullopt;
}

// With a step, the pin may also name what that step removed.
std::optional<Place> findPin(const Branch& branch, const Pin& pin) {
  const std::vector<StepPtr>& steps = branch.steps;
  if (pin.step.empty()) {
    for (size_t index = 0; index < steps.size(); ++index)
      if (index == 0 || steps[index]->changed())
        if (const auto id = findIn(*steps[index]->module, pin)) return Place{index, *id};
    return std::nullopt;
  }
  const std::optional<size_t> step = findStep(branch, pin.step);
  if (!step) return std::nullopt;
  for (const size_t index : {*step, *step - (*step > 0 ? 1 : 0)})
    if (const auto id = findIn(*steps[index]->module, pin)) return Place{index, *id};
  return std::nullopt;
}

Pin nameIn(const Module& module, InstrId id) {
  Pin pin{.name = module[id].name};
  if (module.findInstruction(pin.name) != id) pin.computation = module[module[id].parent].name;
  return pin;
}

// Across branches, the module before has other ids than its step's.
InstrId sameByName(const Module& from, InstrId id, const Module& to) {
  if (!from.contains(id)) return InstrId::None;
  return findIn(to, nameIn(from, id)).value_or(InstrId::None);
}

bool isRenumbered(const Comparison& comparison, Side side) {
  return comparison.span == Span::Branches && side == Side::Before;
}

InstrId followPin(const Pin& pin, const Comparison& comparison, Side side) {
  const ComparedModule& here = comparison.side(side);
  const std::optional<Place> place = findPin(*here.branch, pin);
  if (!place) return InstrId::None;
  InstrId id = counterpart(here.branch->steps, *place, here.index);
  if (isRenumbered(comparison, side)) return sameByName(*here.step().module, id, *here.module);
  // Part of the way through a pass, it may still be what it was before.
  if (comparison.rewrites && !here.module->contains(id))
    id = counterpart(here.branch->steps, *place, comparison.before.index);
  return here.module->contains(id) ? id : InstrId::None;
}

bool belongsTo(const Annotation& annotation, const Branch& branch) {
  return annotation.branch.empty() || annotation.branch == branch.name.toStdString();
}

}  // namespace

std::optional<size_t> findStep(const Branch& branch, std::string_view numberOrPass) {
  const size_t count = branch.steps.size();
  if (const std::optional<size_t> number = wholeNumberIn(numberOrPass))
    return *number < count ? number : std::nullopt;
  if (numberOrPass == "last") return branch.complete ? std::optional(count - 1) : std::nullopt;
  const std::string_view pass = numberOrPass.substr(0, numberOrPass.find('#'));
  const bool counted = pass != numberOrPass;
  const size_t run = counted ? wholeNumberIn(numberOrPass.substr(pass.size() + 1)).value_or(0) : 0;
  std::optional<size_t> found;
  for (size_t index = 0, runs = 0; index < count; ++index) {
    if (branch.steps[index]->pass != pass) continue;
    if (++runs == run) return index;
    if (!counted && (!found || branch.steps[index]->changed())) found = index;
  }
  return found;
}

bool isShown(const Annotation& annotation, const Comparison& comparison, Side side) {
  const Position& here = comparison.side(comparison.span == Span::Step ? Side::After : side);
  const Branch& branch = *here.branch;
  return belongsTo(annotation, branch) &&
         (annotation.from.empty() ||
          findStep(branch, annotation.from).value_or(SIZE_MAX) <= here.index) &&
         here.index <= findStep(branch, annotation.until).value_or(SIZE_MAX);
}

std::vector<InstrId> followPins(const Annotation& annotation, const Comparison& comparison,
                                Side side) {
  std::vector<InstrId> ids;
  ids.reserve(annotation.pins.size());
  for (const Pin& pin : annotation.pins) ids.push_back(followPin(pin, comparison, side));
  return ids;
}

bool isPinnedBefore(const Annotation& annotation, const Comparison& comparison) {
  return comparison.span != Span::Branches && !annotation.pins.empty() &&
         findStep(comparison.branch(), annotation.pins.front().step) == comparison.before.index;
}

std::optional<size_t> captionIn(std::span<const Annotation> annotations,
                                const Comparison& comparison) {
  for (size_t index = annotations.size(); index-- > 0;)
    if (annotations[index].kind == Annotation::Kind::Caption &&
        isShown(annotations[index], comparison, Side::After))
      return index;
  return std::nullopt;
}

std::string nameOfStep(const Position& position) {
  if (position.index == 0) return "0";
  const Branch& branch = *position.branch;
  const std::string& pass = position.step().pass;
  if (branch.complete && std::ranges::count(branch.steps, pass, &Step::pass) == 1) return pass;
  // A dump is a record, so its numbers never change.
  if (branch.origin == Origin::Xla) return std::to_string(position.index);
  const auto soFar = std::span(branch.steps).first(position.index + 1);
  return fmt::format("{}#{}", pass, std::ranges::count(soFar, pass, &Step::pass));
}

void pinTo(Annotation& annotation, const Comparison& comparison, std::span<const InstrId> ids) {
  for (InstrId id : ids) {
    const Side side = comparison.after.step().module->contains(id) ? Side::After : Side::Before;
    const ComparedModule& here = comparison.side(side);
    const Module& module = *here.step().module;
    if (isRenumbered(comparison, side)) id = sameByName(*here.module, id, module);
    if (!module.contains(id)) continue;
    const std::vector<StepPtr>& steps = here.branch->steps;
    if (const InstrId origin = counterpart(steps, {here.index, id}, 0);
        origin != InstrId::None && counterpart(steps, {0, origin}, here.index) == id) {
      annotation.pins.push_back(nameIn(*steps.front()->module, origin));
      continue;
    }
    annotation.pins.push_back(nameIn(module, id));
    annotation.pins.back().step = nameOfStep(here);
    annotation.branch = here.branch->name.toStdString();
  }
}

std::vector<std::string> checkPins(const Branch& branch, std::span<const Annotation> annotations) {
  std::vector<std::string> faults;
  for (size_t index = 0; index < annotations.size(); ++index) {
    const Annotation& annotation = annotations[index];
    if (!belongsTo(annotation, branch)) continue;
    const auto hasStep = [&](const std::string& step) {
      if (step.empty() || findStep(branch, step)) return true;
      faults.push_back(fmt::format("annotation {}: there is no step '{}'", index + 1, step));
      return false;
    };
    hasStep(annotation.from);
    hasStep(annotation.until);
    for (const Pin& pin : annotation.pins)
      if (hasStep(pin.step) && !findPin(branch, pin))
        faults.push_back(fmt::format("annotation {}: there is no instruction '{}' at {}", index + 1,
                                     pin.name, pin.step.empty() ? "any step" : "step " + pin.step));
  }
  return faults;
}

}  // namespace hloscope::views
