#include <algorithm>

#include "app/commands/commands.h"
#include "app/commands/diff_report.h"
#include "app/commands/input.h"
#include "core/analysis/aliasing.h"
#include "core/timeline/matching.h"
#include "core/xla_dump/lineage.h"
#include "core/xla_dump/snapshots.h"

namespace hloscope {
namespace {

Result<std::vector<std::string>> findFailures(const DiffReport& report,
                                              const std::vector<Limit>& limits) {
  std::vector<std::string> failures;
  for (const Limit& limit : limits) {
    const Metric* metric = limit.find(report.metrics);
    if (limit.metric == kAnyChange) {
      if (!report.diff.empty() || !report.others.empty())
        failures.emplace_back("the modules differ");
    } else if (metric == nullptr) {
      return fail("cannot tell whether {} grew: a module is ill-typed", limit.word);
    } else if (limit.isBrokenBy(*metric)) {
      failures.push_back(fmt::format("{} grew from {} to {}", metric->name,
                                     metric->format(metric->before),
                                     metric->format(metric->after)));
    }
  }
  return failures;
}

Signature signatureOf(const Module& module) {
  Signature declared{.result = module.root(module.header.entry).shape};
  for (const InstrId id : module.entry().parameters)
    declared.parameters.push_back(module[id].shape);
  return module.header.entryLayout.value_or(declared);
}

std::vector<std::string> findOtherDifferences(const Module& before, const Module& after,
                                              const ModuleDiff& diff) {
  std::vector<std::string> others;
  for (const CompId computation : before.computations())
    if (const InstrId was = diff.afterOf(before[computation].root); was != InstrId::None)
      if (const Computation& now = after[after[was].parent]; now.root != was)
        others.push_back(fmt::format("{} returns {} instead of {}", now.name, after[now.root].name,
                                     after[was].name));
  if (signatureOf(before) != signatureOf(after))
    others.emplace_back("the shapes or layouts of the inputs and results differ");
  const std::vector<Alias> donated = findDonations(before), donatedNow = findDonations(after);
  if (!std::ranges::is_permutation(donated, donatedNow))
    others.push_back(fmt::format("the donated inputs differ: {} before, {} now", donated.size(),
                                 donatedNow.size()));
  return others;
}

// To XLA a new name is a new instruction, unless the pass does nothing but rename.
void separateRemade(const Step& step, DiffReport& report) {
  ModuleDiff& diff = report.diff;
  std::vector<bool> guessed(step.module->idLimit());
  for (const InstrId id : step.guessed) guessed[indexOf(id)] = true;
  for (const LineageLink& link : step.lineage)
    if (link.from == diff.beforeOf(link.to) && !link.certain) guessed[indexOf(link.to)] = true;
  std::erase_if(diff.changed, [&](const InstructionChange& change) {
    if (xla::onlyRenames(step.pass) || change.kinds[0] != ChangeKind::Name) return false;
    diff.removed.push_back(change.before);
    diff.added.push_back(change.after);
    report.links.push_back(
        {change.before, change.after, LineageLink::Kind::Derived, !guessed[indexOf(change.after)]});
    return true;
  });
  std::ranges::sort(diff.removed);
  std::ranges::sort(diff.added);
  for (const LineageLink& link : step.lineage)
    if (link.from != diff.beforeOf(link.to)) report.links.push_back(link);
}

Result<DiffReport> compareStep(const Input& input, const DiffArguments& arguments) {
  Timeline timeline(HLO_TRY(stepSourceOf(input, arguments.pipeline)));
  const size_t index = HLO_TRY(timeline.findStep(*arguments.step));
  const StepPtr step = timeline.step(index);
  if (step->failure) return tl::unexpected(*step->failure);
  if (xla::isLost(*step))
    return fail("what step {} changed is not known. {}", index, fmt::join(step->notes, " "));
  DiffReport report{step->before, step->module,
                    diffModules(*step->before, *step->module, step->lineage)};
  if (!input.compilation) return report;
  report.snapshot = step;
  report.index = index;
  separateRemade(*step, report);
  for (const std::string& note : step->notes)
    printWarning(arguments.path, fmt::format("step {}: {}", index, note));
  return report;
}

DiffReport compareModules(const ModulePtr& before, const ModulePtr& after) {
  DiffReport report{before, after, diffByStructure(*before, *after)};
  report.others = findOtherDifferences(*before, *after, report.diff);
  if (before->header.verified && after->header.verified)
    report.kernels = xla::pairKernels(*before, *after);
  return report;
}

// Steps are numbered anew in each compilation, so --step names one of the first.
Result<DiffReport> compareDumps(const Input& first, const Input& second,
                                const DiffArguments& arguments) {
  Timeline timeline(HLO_TRY(stepSourceOf(first, arguments.pipeline)));
  DumpsReport dumps{.before = timeline.allSteps(),
                    .after = Timeline(xla::makeStepSource(second.compilation)).allSteps()};
  const size_t index = HLO_TRY(timeline.findStep(arguments.step.value_or("last")));
  ModulePtr before = dumps.before[index]->module;
  ModulePtr after = dumps.after[xla::alignedStep(dumps.before, index, dumps.after)]->module;
  xla::elideAlike(before, after);
  DiffReport report = compareModules(before, after);
  dumps.diff = xla::compareCompilations({dumps.before, first.compilation.get()},
                                        {dumps.after, second.compilation.get()});
  for (const std::string& problem : dumps.diff.problems) printWarning("hloscope", problem);
  for (const std::string& problem : dumps.diff.damage) printWarning("hloscope", problem);
  if (index + 1 == dumps.before.size())
    report.metrics = compareTotals(dumps.diff.before, dumps.diff.after);
  report.dumps = std::move(dumps);
  return report;
}

Result<ModulePtr> moduleToCompare(const Input& input, const DiffArguments& arguments) {
  if (!arguments.step) return input.module;
  if (input.compilation)
    return fail(
        "--step cannot name both a step of XLA's and one of hloscope's; give two dumps, "
        "or two modules");
  return HLO_TRY(stepOf(input.module, arguments.step, arguments.pipeline))->module;
}

Result<DiffReport> compare(const Input& first, const std::optional<Input>& second,
                           const DiffArguments& arguments) {
  if (!second) return compareStep(first, arguments);
  if (first.compilation && second->compilation) return compareDumps(first, *second, arguments);
  const ModulePtr before = HLO_TRY(moduleToCompare(first, arguments));
  return compareModules(before, HLO_TRY(moduleToCompare(*second, arguments)));
}

// Ids differ from run to run, and so may the module that is the largest.
std::optional<Input> openCounterpart(const xla::Compilation& first,
                                     const DiffArguments& arguments) {
  const std::string& path = *arguments.otherPath;
  const std::optional<xla::Dump> dump = openDump(path);
  if (!dump) return std::nullopt;
  Result<Input> opened = [&]() -> Result<Input> {
    std::optional<size_t> index = xla::findCounterpart(*dump, first);
    if (!index) index = HLO_TRY(xla::findModule(*dump, arguments.module));
    const xla::CompilationPtr& second = dump->modules[*index];
    if (second->id != first.id && dump->modules.size() > 1)
      printWarning(path, fmt::format("comparing {} with {}", first.id, second->id));
    for (const std::string& problem : second->problems)
      printWarning(path, fmt::format("{}: {}", second->id, problem));
    return Input{HLO_TRY(xla::loadLast(*second)).module, second, path};
  }();
  if (opened) return std::move(*opened);
  reportError(path, opened.error());
  return std::nullopt;
}

Status diff(const Input& first, const std::optional<Input>& second,
            const DiffArguments& arguments) {
  const Device device = HLO_TRY(findDevice(arguments.pipeline.device));
  DiffReport report = HLO_TRY(compare(first, second, arguments));
  if (report.before->header.verified && report.after->header.verified) {
    const std::vector<Metric> ours = compareMetrics(*report.before, *report.after, device);
    report.metrics.insert(report.metrics.end(), ours.begin(), ours.end());
  }
  if (arguments.failOn)
    report.failures = HLO_TRY(findFailures(report, HLO_TRY(parseLimits(*arguments.failOn))));
  HLO_CHECK(writeOutput("", arguments.json ? asJson(report) : asText(report, device)));
  if (!report.failures.empty()) return fail("{}", fmt::join(report.failures, "; "));
  return {};
}

}  // namespace

int diffCommand(const DiffArguments& arguments) {
  const auto open = [&](const std::string& path) {
    const bool needsTypes = !xla::isDump(path) && (arguments.step || arguments.failOn);
    return openInput({path, arguments.module}, needsTypes ? Accept::Verified : Accept::Any);
  };
  const std::optional<Input> first = open(arguments.path);
  if (!first) return kExitBadInput;
  std::optional<Input> second;
  if (arguments.otherPath) {
    second = first->compilation && xla::isDump(*arguments.otherPath)
                 ? openCounterpart(*first->compilation, arguments)
                 : open(*arguments.otherPath);
    if (!second) return kExitBadInput;
  }
  const Status done = diff(*first, second, arguments);
  return done ? kExitDone : reportError(arguments.otherPath.value_or(arguments.path), done.error());
}

}  // namespace hloscope
