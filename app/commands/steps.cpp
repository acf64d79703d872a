#include <algorithm>

#include "app/commands/commands.h"
#include "app/commands/dump_listing.h"
#include "app/commands/input.h"
#include "app/commands/json.h"
#include "app/commands/session_input.h"
#include "app/document/session_file.h"
#include "core/analysis/cost.h"
#include "core/support/units.h"

namespace hloscope {
namespace {

struct Row {
  std::string pass, pipeline;
  bool changed;
  ModuleSummary summary;
  int64_t rewrites, decisions;
  std::optional<Error> failure;
};

struct Listing {
  std::string id, name;
  std::vector<Row> rows;
};

// Steps are let go as they come, since each holds a module.
Result<std::vector<Row>> runSteps(const Input& input, const PassArguments& pipeline,
                                  const Device& device) {
  HLO_CHECK(requireVerified(*input.module));
  const std::unique_ptr<StepSource> source = HLO_TRY(stepSourceOf(input, pipeline));
  std::vector<Row> rows;
  while (const StepPtr step = source->next())
    rows.push_back(
        {step->pass, step->pipeline, step->changed(),
         rows.empty() || step->changed() ? summarize(*step->module, device) : rows.back().summary,
         std::ssize(step->rewriteEnds), std::ssize(step->decisions), step->failure});
  return rows;
}

// What --module takes: the name, or the number where modules share one.
std::string idOf(const std::vector<ModulePtr>& modules, size_t index) {
  const auto nameOf = [](const ModulePtr& module) { return module->header.name; };
  const std::string name = nameOf(modules[index]);
  return std::ranges::count(modules, name, nameOf) == 1 && !name.empty()
             ? name
             : std::to_string(index + 1);
}

std::string asJson(const std::vector<Listing>& listings, const Device& device) {
  Json modules = Json::array();
  for (const Listing& listing : listings) {
    Json steps = Json::array();
    for (const Row& row : listing.rows) {
      steps.push_back({{"index", steps.size()},
                       {"pipeline", row.pipeline},
                       {"pass", row.pass},
                       {"changed", row.changed},
                       {"instructions", row.summary.instructions},
                       {"kernels", row.summary.kernels},
                       {"traffic_bytes", row.summary.trafficBytes},
                       {"peak_bytes", row.summary.peakBytes},
                       {"estimate_us", row.summary.estimateUs},
                       {"rewrites", row.rewrites},
                       {"decisions", row.decisions}});
      if (row.failure) steps.back()["error"] = row.failure->message;
    }
    modules.push_back({{"id", listing.id},
                       {"name", listing.name},
                       {"origin", "hloscope"},
                       {"estimate_device", device.name},
                       {"steps", std::move(steps)}});
  }
  return dump({{"modules", std::move(modules)}}) + '\n';
}

std::string asText(const std::vector<Listing>& listings, const Device& device) {
  constexpr std::string_view kColumns = "{:>4}  {:<25}{:>9}{:>14}{:>9}{:>12}{:>12}{:>11}\n";
  std::string text;
  for (const Listing& listing : listings) {
    text += fmt::format("{}, through hloscope's passes\n", listing.id);
    text += fmt::format(kColumns, "step", "pass", "rewrites", "instructions", "kernels", "traffic",
                        "peak", "estimate");
    for (size_t index = 0; const Row& row : listing.rows) {
      const ModuleSummary& summary = row.summary;
      text +=
          index == 0 || row.changed
              ? fmt::format(kColumns, index, row.pass, row.rewrites, summary.instructions,
                            summary.kernels, formatBytes(summary.trafficBytes),
                            formatBytes(summary.peakBytes), formatMicros(summary.estimateUs))
              : fmt::format("{:>4}  {:<25}{:>9}\n", index, row.pass, row.failure ? "failed" : "-");
      ++index;
    }
    text += '\n';
  }
  return text + fmt::format(
                    "Traffic and time are estimates for {}. The peak is the schedule's, of "
                    "the listed order.\n",
                    device.name);
}

Status listSteps(const std::vector<ModulePtr>& modules, const std::optional<std::string>& choice,
                 const StepsArguments& arguments, const Input& given = {}) {
  const Device device = HLO_TRY(deviceOf(given, arguments.pipeline));
  std::optional<size_t> only;
  if (choice) only = HLO_TRY(findModule(modules, *choice));
  std::vector<Listing> listings;
  for (size_t index = 0; index < modules.size(); ++index)
    if (only.value_or(index) == index)
      listings.push_back({idOf(modules, index), modules[index]->header.name,
                          HLO_TRY(runSteps({.module = modules[index], .saved = given.saved},
                                           arguments.pipeline, device))});
  HLO_CHECK(writeOutput("", (arguments.json ? asJson : asText)(listings, device)));
  for (const Listing& listing : listings)
    if (const std::optional<Error>& failure = listing.rows.back().failure)
      return tl::unexpected(*failure);
  return {};
}

}  // namespace

int stepsCommand(const StepsArguments& arguments) {
  if (arguments.start || document::isSessionFile(arguments.path)) {
    const std::optional<Input> input = openInput(arguments);
    if (!input) return kExitBadInput;
    if (const xla::Dump* dump = savedDumpOf(*input)) return listSnapshots(*dump, arguments);
    const Status done = listSteps({input->module}, std::nullopt, arguments, *input);
    return done ? kExitDone : reportError(input->path, done.error());
  }
  if (xla::isDump(arguments.path)) return listSnapshots(arguments);
  const Loaded loaded = loadFile(arguments.path);
  for (const Diagnostic& diagnostic : loaded.diagnostics)
    printDiagnostic(arguments.path, diagnostic);
  if (loaded.modules.empty()) return kExitBadInput;
  const Status done = listSteps(loaded.modules, arguments.module, arguments);
  return done ? kExitDone : reportError(arguments.path, done.error());
}

}  // namespace hloscope
