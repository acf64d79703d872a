#include "views/common/comparison.h"

#include <unordered_set>

#include "core/analysis/kernel_shape.h"
#include "core/xla_dump/snapshots.h"
#include "views/common/bridging.h"
#include "views/common/wording.h"

namespace hloscope::views {
namespace {

Timings estimateKernels(const Module& module, const Device& device) {
  Timings timings{.estimateDevice = device.name};
  for (const InstrId id : findLaunches(module)) {
    const Instruction& kernel = module[id];
    const KernelCost cost = kernelCost(module, kernel);
    timings.kernels.push_back({.name = kernel.name,
                               .instruction = kernel.name,
                               .kind = std::string(spelling(classifyKernel(module, kernel).kind)),
                               .bytes = cost.bytes(),
                               .flops = cost.flops,
                               .estimateUs = estimateUs(cost, device)});
  }
  return timings;
}

void markChanges(Comparison& comparison) {
  std::vector<Mark>& before = comparison.before.marks;
  std::vector<Mark>& after = comparison.after.marks;
  before.resize(comparison.before.module->idLimit());
  after.resize(comparison.after.module->idLimit());
  for (const InstrId id : comparison.diff.removed) before[indexOf(id)] = Mark::Removed;
  for (const InstrId id : comparison.diff.added) after[indexOf(id)] = Mark::Added;
  for (const InstructionChange& change : comparison.diff.changed)
    before[indexOf(change.before)] = after[indexOf(change.after)] = Mark::Changed;
}

std::shared_ptr<Comparison> begin(Span span, const Position& before, const Position& after,
                                  const StepPtr& step) {
  return std::make_shared<Comparison>(Comparison{.span = span,
                                                 .step = step,
                                                 .origin = after.branch->origin,
                                                 .index = after.index,
                                                 .before = {before, step->before},
                                                 .after = {after, step->module}});
}

void estimate(ComparedModule& side) {
  side.summary = summaryOf(*side.module, side.branch->device);
  if (side.module->header.verified)
    side.estimates = estimateKernels(*side.module, side.branch->device);
}

// `diff` is given if the step's lineage would not tell it.
void analyse(Comparison& comparison, std::optional<ModuleDiff> diff = std::nullopt) {
  const Module& before = *comparison.before.module;
  const Module& after = *comparison.after.module;
  estimate(comparison.after);
  if (comparison.changed() || comparison.span == Span::Branches) {
    estimate(comparison.before);
  } else {
    comparison.before.summary = comparison.after.summary;
    comparison.before.estimates = comparison.after.estimates;
  }
  if (!comparison.verified()) return;
  const Step& step = *comparison.step;
  comparison.diff = diff ? std::move(*diff) : diffModules(before, after, step.lineage);
  comparison.fusions = diffFusions(before, after, comparison.diff);
  comparison.layouts = diffLayouts(before, after, comparison.diff, step.decisions);
  comparison.schedule = diffSchedules(before, after, comparison.diff);
  comparison.estimates = comparison.after.estimates;
  markChanges(comparison);
}

QString placeText(const Position& position, bool withBranch) {
  QString step = stepTitle(position.index, position.step());
  if (!withBranch) return step;
  const Branch& branch = *position.branch;
  const bool last =
      branch.complete && position.index > 0 && position.index + 1 == branch.steps.size();
  return branch.name + ": " + (last ? "last step" : step.front().toLower() + step.mid(1));
}

}  // namespace

std::vector<Side> Comparison::visible(Sides wanted) const {
  if (!changed() || wanted == Sides::After) return {Side::After};
  if (wanted == Sides::Before) return {Side::Before};
  return {Side::Before, Side::After};
}

const Instruction* Comparison::find(InstrId id) const {
  if (after.module->contains(id)) return &(*after.module)[id];
  if (before.module->contains(id)) return &(*before.module)[id];
  return step->find(id);
}

std::vector<InstrId> Comparison::counterparts(std::span<const InstrId> ids, Side which) const {
  const Module& module = *side(which).module;
  std::vector<InstrId> found;
  std::unordered_set<InstrId> missing;
  for (const InstrId id : ids) {
    const InstrId other = which == Side::Before ? diff.originOf(id) : diff.afterOf(id);
    if (module.contains(id))
      found.push_back(id);
    else if (module.contains(other))
      found.push_back(other);
    else
      missing.insert(id);
  }
  if (which == Side::Before || missing.empty()) return found;
  for (const LineageLink& link : step->lineage) {
    if (!missing.contains(link.from)) continue;
    if (module.contains(link.to))
      found.push_back(link.to);
    else
      missing.insert(link.to);
  }
  return found;
}

QString Comparison::title() const {
  if (span != Span::Step)
    return caption(Side::After) + ", against " +
           (span == Span::Steps ? QString("step %1").arg(before.index) : before.branch->name);
  QString text = stepTitle(index, *step);
  if (rewrites) text += QString(", rewrite %1 of %2").arg(*rewrites).arg(step->rewriteEnds.size());
  return text;
}

QString Comparison::caption(Side which) const {
  if (span != Span::Step) return placeText(side(which), span == Span::Branches);
  const QString pass = shown(step->pass);
  if (index == 0) return "The module as given";
  if (which == Side::Before) return "Before " + pass;
  if (rewrites)
    return QString("After %1 of %2")
        .arg(*rewrites)
        .arg(counted(std::ssize(step->rewriteEnds), "rewrite"));
  if (step->failure) return "Before " + pass + ", which failed";
  if (xla::isLost(*step)) return "Before " + pass + ", whose snapshot cannot be read";
  if (const xla::Compilation* dump = branch().compilation.get();
      !changed() && dump != nullptr && dump->final && index + 1 == dump->snapshots.size())
    return "XLA's final module";
  return changed() ? "After " + pass : "Unchanged by " + pass;
}

QString Comparison::cause() const { return shown(step->pass); }

ComparisonPtr compare(const Position& step, std::optional<size_t> rewrites) {
  const StepPtr& its = step.branch->steps[step.index];
  const auto result = begin(Span::Step, {step.branch, step.index - (step.index > 0)}, step, its);
  if (rewrites && *rewrites < its->rewriteEnds.size()) {
    result->rewrites = rewrites;
    result->after.module =
        *rewrites == 0 ? its->before : std::make_shared<const Module>(its->replay(*rewrites));
  }
  analyse(*result);
  return result;
}

ComparisonPtr compare(const Position& before, const Position& after) {
  if (before.branch->id != after.branch->id) {
    Bridge bridge = bridgeBranches(before, after);
    const auto result = begin(Span::Branches, before, after, bridge.step);
    analyse(*result, std::move(bridge.diff));
    return result;
  }
  if (before.index + 1 == after.index) return compare(after);
  const auto result = begin(Span::Steps, before, after, bridgeSteps(before, after));
  analyse(*result);
  return result;
}

ComparisonPtr compare(const StepPtr& step, size_t index, Origin origin, const Device& device,
                      std::optional<size_t> rewrites) {
  Branch branch{.origin = origin, .steps = std::vector(index, inputStep(step->before))};
  branch.steps.push_back(step);
  branch.device = device;
  return compare({std::make_shared<const Branch>(std::move(branch)), index}, rewrites);
}

ComparisonPtr firstLook(const Position& input) {
  const auto result = begin(Span::Step, input, input, input.branch->steps[input.index]);
  result->analysed = false;
  return result;
}

ModuleSummary summaryOf(const Module& module, const Device& device) {
  if (module.header.verified) return summarize(module, device);
  return {.instructions = module.instructionCount()};
}

QString describeOrigin(Origin origin) {
  return origin == Origin::Hloscope ? "hloscope's passes, not XLA's" : "XLA's passes, from a dump";
}

}  // namespace hloscope::views
