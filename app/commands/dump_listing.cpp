#include "app/commands/dump_listing.h"

#include <set>

#include "app/commands/input.h"
#include "app/commands/json.h"
#include "core/analysis/cost.h"
#include "core/support/units.h"
#include "core/xla_dump/buffers.h"
#include "core/xla_dump/fusion_log.h"
#include "core/xla_dump/kernels.h"
#include "core/xla_dump/snapshots.h"

namespace hloscope {
namespace {

using xla::Compilation;
using xla::CompilationPtr;
using Kind = xla::Snapshot::Kind;

Result<std::vector<CompilationPtr>> chosenModules(const xla::Dump& dump,
                                                  const std::optional<std::string>& module) {
  if (!module) return dump.modules;
  return std::vector{dump.modules[HLO_TRY(xla::findModule(dump, module))]};
}

// A missing snapshot is among the compilation's own problems. What is odd about an instruction
// stays so for many snapshots, and is `said` once.
std::vector<Diagnostic> diagnosticsOf(const xla::Snapshot& snapshot, const xla::Reading& reading,
                                      std::set<std::string>& said) {
  std::vector<Diagnostic> diagnostics = reading.warnings;
  std::erase_if(diagnostics,
                [&](const Diagnostic& each) { return !said.insert(each.message).second; });
  if (reading.failure && snapshot.kind != Kind::Missing)
    diagnostics.push_back({Severity::Warning, reading.failure->where, reading.failure->message});
  return diagnostics;
}

class Checker {
 public:
  Loaded check(const std::string& path, const std::optional<std::string>& module,
               const std::optional<std::string>& step) {
    if (const Status done = checkAll(path, module, step); !done) {
      loaded_.modules.clear();
      loaded_.diagnostics.push_back({.message = done.error().message});
    }
    return std::move(loaded_);
  }

 private:
  Status checkAll(const std::string& path, const std::optional<std::string>& module,
                  const std::optional<std::string>& step) {
    const xla::Dump dump = HLO_TRY(xla::openDump(path));
    for (const std::string& problem : dump.problems) warn(problem);
    for (const CompilationPtr& compilation : HLO_TRY(chosenModules(dump, module))) {
      for (const std::string& problem : compilation->problems)
        warn(fmt::format("{}: {}", compilation->id, problem));
      if (step)
        HLO_CHECK(checkStep(*compilation, *step));
      else
        checkSteps(*compilation);
    }
    if (loaded_.modules.empty()) return fail("no snapshot can be read");
    return {};
  }

  Status checkStep(const Compilation& compilation, std::string_view step) {
    const xla::Snapshot& snapshot = *HLO_TRY(xla::chooseSnapshot(compilation, step));
    const Loaded one = xla::loadSnapshot(compilation, snapshot);
    if (one.modules.empty()) return fail("{}", placed(snapshot, one.diagnostics.front()));
    for (const Diagnostic& diagnostic : one.diagnostics) warn(placed(snapshot, diagnostic));
    loaded_.modules.push_back(one.modules.front());
    return {};
  }

  void checkSteps(const Compilation& compilation) {
    xla::SnapshotWalk walk(compilation);
    ModulePtr last;
    std::set<std::string> said;
    while (const std::optional<xla::Reading> reading = walk.next()) {
      const xla::Snapshot& snapshot = compilation.snapshots[reading->index];
      for (const Diagnostic& diagnostic : diagnosticsOf(snapshot, *reading, said))
        warn(placed(snapshot, diagnostic));
      last = reading->module;
    }
    if (last)
      loaded_.modules.push_back(std::move(last));
    else
      warn(xla::loadLast(compilation).error().message);
    checkReports(compilation);
  }

  void checkReports(const Compilation& compilation) {
    for (const auto& problems :
         {xla::readKernels(compilation).problems, xla::readBuffers(compilation).problems})
      for (const std::string& problem : problems)
        warn(fmt::format("{}: {}", compilation.id, problem));
    if (const xla::FusionLog log = xla::readFusionLog(compilation); !log.problem.empty())
      warn(fmt::format("{}: {}", log.file, log.problem));
    for (const xla::FusionFrames& frames : xla::readFusionFrames(compilation))
      if (!frames.problem.empty()) warn(fmt::format("{}: {}", frames.file, frames.problem));
  }

  // The diagnostic's own position would be taken for one in the dump's path.
  static std::string placed(const xla::Snapshot& snapshot, const Diagnostic& diagnostic) {
    const SourceSpan& where = diagnostic.where;
    return fmt::format(
        "{}{}: {}", snapshot.kind == Kind::Missing ? "the input" : snapshot.file().path,
        where.known() ? fmt::format(":{}:{}", where.line, where.column) : "", diagnostic.message);
  }

  void warn(std::string message) {
    loaded_.diagnostics.push_back({.severity = Severity::Warning, .message = std::move(message)});
  }

  Loaded loaded_;
};

struct Row {
  xla::Reading reading;  // without its module
  int64_t instructions = 0;
  std::optional<ModuleSummary> summary;  // unless it is ill-typed
};

struct Listing {
  CompilationPtr compilation;
  xla::Overview overview;
  Device device;
  std::vector<Row> rows;
};

Listing list(const CompilationPtr& compilation, const Device& device) {
  Listing listing{compilation, xla::readOverview(*compilation), device};
  const std::string& path = compilation->dumpPath;
  for (const std::string& problem : compilation->problems)
    printWarning(path, fmt::format("{}: {}", compilation->id, problem));
  std::set<std::string> said;
  xla::SnapshotWalk walk(*compilation);
  while (std::optional<xla::Reading> reading = walk.next()) {
    const xla::Snapshot& snapshot = compilation->snapshots[reading->index];
    for (const Diagnostic& diagnostic : diagnosticsOf(snapshot, *reading, said))
      printDiagnostic(snapshot.kind == Kind::Missing ? path : compilation->pathOf(snapshot.file()),
                      diagnostic);
    const ModulePtr module = std::move(reading->module);
    Row row{std::move(*reading), module->instructionCount()};
    if (!listing.rows.empty() && !row.reading.changed)
      row.summary = listing.rows.back().summary;
    else if (module->header.verified)
      row.summary = summarize(*module, device);
    listing.rows.push_back(std::move(row));
  }
  if (listing.rows.empty()) printWarning(path, xla::loadLast(*compilation).error().message);
  return listing;
}

Json toJson(const Row& row, const xla::Snapshot& snapshot) {
  const xla::Reading& reading = row.reading;
  Json json = {{"index", reading.index},
               {"pipeline", snapshot.pipeline},
               {"pass", snapshot.after.empty() ? reading.pass : snapshot.after},
               {"changed", reading.changed},
               {"instructions", row.instructions}};
  if (reading.changed) json["changed_by"] = reading.pass;
  if (snapshot.kind != Kind::Missing) json["file"] = snapshot.file().path;
  if (const std::optional<ModuleSummary>& summary = row.summary)
    json.update({{"kernels", summary->kernels},
                 {"traffic_bytes", summary->trafficBytes},
                 {"peak_bytes", summary->peakBytes},
                 {"estimate_us", summary->estimateUs}});
  if (!reading.notes.empty()) json["notes"] = reading.notes;
  if (reading.failure) json["error"] = reading.failure->message;
  return json;
}

std::string asJson(const xla::Dump& opened, const std::vector<Listing>& listings) {
  Json modules = Json::array();
  for (const auto& [compilation, overview, device, rows] : listings) {
    Json steps = Json::array();
    for (const Row& row : rows)
      steps.push_back(toJson(row, compilation->snapshots[row.reading.index]));
    modules.push_back({{"id", compilation->id},
                       {"name", compilation->name},
                       {"origin", "xla"},
                       {"backend", compilation->backend},
                       {"signature", overview.signature},
                       {"kernels", orNull(overview.kernels)},
                       {"allocated_bytes", orNull(overview.allocatedBytes)},
                       {"estimate_device", device.name},
                       {"problems", compilation->problems},
                       {"hint", compilation->hint},
                       {"steps", std::move(steps)}});
  }
  return dump({{"modules", std::move(modules)},
               {"problems", opened.problems},
               {"unknown_files", opened.unknown}}) +
         '\n';
}

std::string moduleTable(const std::vector<Listing>& listings) {
  size_t width = 0;
  for (const Listing& listing : listings) width = std::max(width, listing.compilation->id.size());
  const auto line = [&](const auto& id, const auto&... cells) {
    return fmt::format("{:<{}}{:>14}{:>9}{:>12}  {}\n", id, width, cells...);
  };
  const auto count = [](const std::optional<int64_t>& value) {
    return value ? std::to_string(*value) : "-";
  };
  std::string text = line("module", "instructions", "kernels", "allocated", "signature");
  for (const auto& [compilation, overview, device, rows] : listings)
    text += line(compilation->id, count(overview.instructions), count(overview.kernels),
                 overview.allocatedBytes ? formatBytes(*overview.allocatedBytes) : "-",
                 overview.signature);
  return text;
}

std::string stepTable(const Listing& listing) {
  std::string rows;
  size_t shown = 0;
  const auto line = [](const auto&... cells) {
    return fmt::format("{:>4}  {:<38}{:>13}{:>9}{:>12}{:>12}  {}\n", cells...);
  };
  for (const auto& [reading, instructions, summary] : listing.rows) {
    if (reading.index > 0 && !reading.changed && !reading.failure) continue;
    const xla::Snapshot& snapshot = listing.compilation->snapshots[reading.index];
    const std::string& where =
        snapshot.kind == Kind::InsidePass ? snapshot.after : snapshot.pipeline;
    ++shown;
    if (reading.failure)
      rows += line(reading.index, reading.pass, "unreadable", "", "", "", where);
    else if (!summary)
      rows += line(reading.index, reading.pass, instructions, "-", "-", "-", where);
    else
      rows += line(reading.index, reading.pass, instructions, summary->kernels,
                   formatBytes(summary->trafficBytes), formatBytes(summary->peakBytes), where);
  }
  return fmt::format(
      "\n{}, through XLA's passes; {} of {} changed nothing\n{}{}", listing.compilation->id,
      listing.rows.size() - shown, countOf(std::ssize(listing.rows), "step"),
      line("step", "pass", "instructions", "kernels", "traffic", "peak", "in"), rows);
}

std::string asText(const xla::Dump& dump, const std::vector<Listing>& listings) {
  std::string text = moduleTable(listings);
  for (const Listing& listing : listings) text += stepTable(listing);
  text +=
      "\nThe allocated bytes are XLA's, as are the kernels of a GPU module in the first table. A "
      "step's\n"
      "kernels, traffic and peak are hloscope's estimates; the peak is that of the listed order.\n";
  constexpr size_t kMaxListed = 20;
  if (const size_t count = dump.unknown.size(); count > 0)
    text +=
        fmt::format("\n{} of a kind that hloscope does not read:\n  {}\n{}",
                    countOf(std::ssize(dump.unknown), "file"),
                    fmt::join(std::span(dump.unknown).first(std::min(count, kMaxListed)), "\n  "),
                    count > kMaxListed ? "  and more, which --json lists\n" : "");
  return text;
}

Status listAll(const xla::Dump& dump, const StepsArguments& arguments) {
  HLO_CHECK(refusePassFlags(arguments.pipeline));
  const Device device = HLO_TRY(findDevice(arguments.pipeline.device));
  std::vector<Listing> listings;
  std::string hint;
  for (const CompilationPtr& compilation : HLO_TRY(chosenModules(dump, arguments.module))) {
    listings.push_back(list(compilation, device));
    if (hint.empty()) hint = compilation->hint;
  }
  if (std::ranges::all_of(listings, [](const Listing& each) { return each.rows.empty(); }))
    return fail("no snapshot can be read");
  if (!hint.empty()) printWarning(dump.path, hint);
  return writeOutput("", (arguments.json ? asJson : asText)(dump, listings));
}

}  // namespace

Loaded checkDump(const std::string& path, const std::optional<std::string>& module,
                 const std::optional<std::string>& step) {
  return Checker().check(path, module, step);
}

int listSnapshots(const StepsArguments& arguments) {
  const std::optional<xla::Dump> dump = openDump(arguments.path);
  return dump ? listSnapshots(*dump, arguments) : kExitBadInput;
}

int listSnapshots(const xla::Dump& dump, const StepsArguments& arguments) {
  const Status done = listAll(dump, arguments);
  return done ? kExitDone : reportError(arguments.path, done.error());
}

}  // namespace hloscope
