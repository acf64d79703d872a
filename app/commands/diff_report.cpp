#include "app/commands/diff_report.h"

#include <algorithm>
#include <array>

#include "app/commands/json.h"
#include "core/analysis/source_lines.h"
#include "core/text/printer.h"

namespace hloscope {
namespace {

using KernelKind = xla::KernelPair::Kind;

std::vector<std::string_view> kindsOf(const InstructionChange& change) {
  std::vector<std::string_view> kinds(change.kinds.size());
  std::ranges::transform(change.kinds, kinds.begin(),
                         [](ChangeKind kind) { return spelling(kind); });
  return kinds;
}

template <typename T>
Json orNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json nameOrNull(const Module& module, InstrId id) {
  return id == InstrId::None ? Json() : Json(module[id].name);
}

const Step& stepOf(const DumpsReport& dumps, const xla::StepPair& pair) {
  return pair.before ? *dumps.before[*pair.before] : *dumps.after[*pair.after];
}

Json metricsToJson(const std::vector<Metric>& all) {
  Json metrics = Json::object();
  for (const Metric& metric : all) {
    const auto number = [&](double value) {
      return metric.unit == Metric::Unit::Micros ? Json(value) : Json(static_cast<uint64_t>(value));
    };
    metrics[std::string(metric.name)] = {{"before", number(metric.before)},
                                         {"after", number(metric.after)}};
  }
  return metrics;
}

Json snapshotToJson(const DiffReport& report) {
  Json links = Json::array();
  for (const LineageLink& link : report.links)
    links.push_back({{"before", (*report.before)[link.from].name},
                     {"after", (*report.after)[link.to].name},
                     {"kind", link.kind == LineageLink::Kind::Derived ? "made-from" : "replaced"},
                     {"certain", link.certain}});
  return {{"step", report.index},
          {"pass", report.snapshot->pass},
          {"file", report.snapshot->file},
          {"lineage", std::move(links)}};
}

Json kernelsToJson(const DiffReport& report) {
  Json kernels = Json::array();
  for (const xla::KernelPair& pair : *report.kernels)
    kernels.push_back(
        {{"before", nameOrNull(*report.before, pair.before)},
         {"after", nameOrNull(*report.after, pair.after)},
         {"kind", spelling(pair.kind)},
         {"repeats",
          nameOrNull(pair.after == InstrId::None ? *report.before : *report.after, pair.repeats)}});
  return kernels;
}

Json dumpsToJson(const DumpsReport& dumps) {
  Json options = Json::array(), passes = Json::array();
  for (const xla::OptionChange& option : dumps.diff.options)
    options.push_back({{"name", option.name},
                       {"before", orNull(option.before)},
                       {"after", orNull(option.after)}});
  for (const xla::StepPair& pair : dumps.diff.steps)
    passes.push_back({{"pipeline", stepOf(dumps, pair).pipeline},
                      {"pass", stepOf(dumps, pair).pass},
                      {"before", orNull(pair.before)},
                      {"after", orNull(pair.after)},
                      {"comparable", pair.comparable}});
  Json parting = dumps.diff.parting ? passes[*dumps.diff.parting] : Json();
  if (dumps.diff.parting) parting["certain"] = dumps.diff.partsExactly;
  return {{"options", std::move(options)},
          {"passes", std::move(passes)},
          {"parts_at", std::move(parting)}};
}

std::string lineOf(std::string_view mark, const Module& module, InstrId id) {
  const CompId parent = module[id].parent;
  return fmt::format(
      "{} {}{}\n", mark,
      printInstruction(module, module[id], {.metadata = false, .maxConstantElements = 8}),
      parent == module.header.entry ? "" : "  // in " + module[parent].name);
}

std::string describeInstructions(const DiffReport& report) {
  const Module &before = *report.before, &after = *report.after;
  std::vector<const LineageLink*> origins(after.idLimit());
  for (const LineageLink& link : report.links)
    if (link.kind == LineageLink::Kind::Derived && origins[indexOf(link.to)] == nullptr)
      origins[indexOf(link.to)] = &link;
  std::string text;
  for (const InstrId id : report.diff.removed) text += lineOf("-", before, id);
  for (const InstrId id : report.diff.added) {
    text += lineOf("+", after, id);
    if (const LineageLink* origin = origins[indexOf(id)])
      text += fmt::format("    from {}{}\n", before[origin->from].name,
                          origin->certain ? "" : " (guessed)");
  }
  for (const InstructionChange& change : report.diff.changed) {
    text += fmt::format("~ {}: {}\n", after[change.after].name, fmt::join(kindsOf(change), ", "));
    if (change.kinds != std::vector{ChangeKind::Body})
      text += lineOf("    was", before, change.before) + lineOf("    now", after, change.after);
  }
  return text;
}

std::string describeSnapshot(const DiffReport& report) {
  return fmt::format("XLA's step {}, {}: {}\n", report.index, report.snapshot->pass,
                     report.snapshot->file);
}

std::string describeOptions(const xla::CompilationDiff& diff) {
  if (!diff.problems.empty()) return {};
  if (diff.options.empty()) return "No option differs.\n";
  std::string text = "Options\n";
  for (const xla::OptionChange& option : diff.options)
    text += fmt::format("  {}: {} -> {}\n", option.name, option.before.value_or("(default)"),
                        option.after.value_or("(default)"));
  return text;
}

std::string describePasses(const DumpsReport& dumps) {
  const auto number = [](std::optional<size_t> index) {
    return index ? std::to_string(*index) : "-";
  };
  const auto row = [&](const xla::StepPair& pair) {
    const Step& step = stepOf(dumps, pair);
    return fmt::format("  {:>5} {:>5}  {}{}\n", number(pair.before), number(pair.after), step.pass,
                       step.pipeline.empty() ? "" : fmt::format(" (in {})", step.pipeline));
  };
  std::string lone;
  bool wasComparable = true;  // else a step also holds the work of those that were not dumped
  for (const xla::StepPair& pair : dumps.diff.steps)
    if (std::exchange(wasComparable, pair.comparable) && pair.comparable &&
        !(pair.before && pair.after) && stepOf(dumps, pair).changed())
      lone += row(pair);
  const std::string text =
      lone.empty() ? "" : "\nPasses that changed only one of the two, with their steps\n" + lone;
  if (!dumps.diff.parting)
    return text + (dumps.diff.whollyComparable() ? "\nThe graphs never part.\n"
                                                 : "\nThe graphs are alike wherever both dumps "
                                                   "show them, but some passes are not in both.\n");
  const xla::StepPair& parting = dumps.diff.steps[*dumps.diff.parting];
  if (!parting.comparable) return text + "\nThe graphs differ from the input on.\n";
  return text +
         (dumps.diff.partsExactly
              ? "\nThe graphs part at\n"
              : "\nSome passes are not in both dumps. The graphs part at or before\n") +
         row(parting);
}

std::string describeKernels(const DiffReport& report) {
  const Module &before = *report.before, &after = *report.after;
  const SourceLines oldSource(before), source(after);
  std::array<int64_t, 6> counts{};
  std::string rows;
  for (const xla::KernelPair& pair : *report.kernels) {
    ++counts[static_cast<size_t>(pair.kind)];
    if (pair.kind == KernelKind::Same) continue;
    const bool gone = pair.after == InstrId::None;
    const Instruction& kernel = gone ? before[pair.before] : after[pair.after];
    std::string remark;
    if (pair.kind == KernelKind::Changed) remark = ", was " + before[pair.before].name;
    if (pair.repeats != InstrId::None)
      remark = gone ? ", repeated " + before[pair.repeats].name
                    : ", repeats " + after[pair.repeats].name;
    std::vector<int64_t> lines;
    for (const SourceLine& line : (gone ? oldSource : source).linesOf(kernel))
      lines.push_back(line.line);
    if (!lines.empty())
      remark += fmt::format(", line{} {}", lines.size() > 1 ? "s" : "", fmt::join(lines, " "));
    rows += fmt::format("  {:<10} {} {}{}\n", spelling(pair.kind), kernel.name,
                        toString(kernel.shape, false), remark);
  }
  std::vector<std::string> parts;
  for (size_t kind = 0; kind < counts.size(); ++kind)
    if (counts[kind] > 0)
      parts.push_back(fmt::format("{} {}", counts[kind], spelling(static_cast<KernelKind>(kind))));
  return rows.empty() ? "" : fmt::format("\nKernels: {}\n{}", fmt::join(parts, ", "), rows);
}

// Before fusion each instruction is a kernel, and their list has said it all.
bool hasFusions(const Module& module) {
  return std::ranges::any_of(module.computations(), [&](CompId computation) {
    return std::ranges::any_of(module[computation].instructions,
                               [&](InstrId id) { return module[id].op == Op::Fusion; });
  });
}

std::string describeMetrics(const std::vector<Metric>& metrics, const Device& device) {
  std::string text;
  for (const Metric& metric : metrics) {
    text += fmt::format("  {:<23}{:>11} -> {:>11}", metric.label, metric.format(metric.before),
                        metric.format(metric.after));
    if (metric.before > 0 && metric.format(metric.before) != metric.format(metric.after))
      text += fmt::format("  {:+.1f}%", 100 * (metric.after / metric.before - 1));
    text += '\n';
  }
  return metrics.empty() ? text : text + fmt::format("Estimates are for {}.\n", device.name);
}

}  // namespace

std::string asJson(const DiffReport& report) {
  const Module &before = *report.before, &after = *report.after;
  Json added = Json::array(), removed = Json::array(), changed = Json::array();
  for (const InstrId id : report.diff.added) added.push_back(after[id].name);
  for (const InstrId id : report.diff.removed) removed.push_back(before[id].name);
  for (const InstructionChange& change : report.diff.changed)
    changed.push_back({{"before", before[change.before].name},
                       {"after", after[change.after].name},
                       {"kinds", kindsOf(change)}});
  Json json = {{"added", std::move(added)},
               {"removed", std::move(removed)},
               {"changed", std::move(changed)},
               {"others", report.others},
               {"metrics", metricsToJson(report.metrics)},
               {"failures", report.failures}};
  if (report.snapshot) json.update(snapshotToJson(report));
  if (report.kernels) json["kernels"] = kernelsToJson(report);
  if (report.dumps) json.update(dumpsToJson(*report.dumps));
  return dump(json) + '\n';
}

std::string asText(const DiffReport& report, const Device& device) {
  const ModuleDiff& diff = report.diff;
  const bool fused = hasFusions(*report.before) || hasFusions(*report.after);
  std::string text = report.snapshot ? describeSnapshot(report) : "";
  if (report.dumps) text += describeOptions(report.dumps->diff) + describePasses(*report.dumps);
  // Of two whole compilations the kernels tell the story; --json lists the instructions too.
  if (!report.dumps || !fused) text += describeInstructions(report);
  for (const std::string& other : report.others) text += fmt::format("~ {}\n", other);
  if (report.kernels && fused) text += describeKernels(report);
  text += diff.empty() ? "No instruction changed.\n"
                       : fmt::format("\n{} added, {} removed, {} changed.\n", diff.added.size(),
                                     diff.removed.size(), diff.changed.size());
  return text + describeMetrics(report.metrics, device);
}

}  // namespace hloscope
