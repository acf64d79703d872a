#include "core/xla_dump/kernels.h"

#include "app/commands/commands.h"
#include "app/commands/input.h"
#include "app/commands/json.h"
#include "core/support/units.h"
#include "core/timeline/lookup.h"
#include "core/xla_dump/buffers.h"
#include "core/xla_dump/profile.h"

namespace hloscope {
namespace {

struct Report {
  xla::CompilationPtr compilation;
  xla::Kernels kernels;
  xla::Buffers buffers;
  std::optional<xla::ProfileTimes> times;
};

Result<std::string> codeOf(const Input& input, const KernelsArguments& arguments) {
  const xla::Compilation& compilation = *input.compilation;
  const std::string& name =
      (*input.module)[HLO_TRY(findByName(*input.module, arguments.code))].name;
  const std::vector<xla::KernelCode> index = xla::indexCode(compilation);
  const xla::KernelCode* code = xla::findCode(index, xla::readKernels(compilation).kernelOf(name));
  if (code == nullptr)
    return fail(
        "the dump has no code for {}; XLA writes none for a library call, a copy, or an "
        "instruction inside a fusion",
        name);
  const std::string emit = !arguments.emit.empty() ? arguments.emit : code->ptx ? "ptx" : "llvm";
  const std::optional<xla::File>& file = emit == "ptx"    ? code->ptx
                                         : emit == "llvm" ? code->optimizedLlvm
                                                          : code->llvm;
  if (!file) return fail("the dump has no {} for {}", emit, name);
  return compilation.read(*file);
}

Result<Report> gather(const Input& input, const KernelsArguments& arguments) {
  const xla::Compilation& compilation = *input.compilation;
  Report report{input.compilation, xla::readKernels(compilation), xla::readBuffers(compilation)};
  if (report.kernels.file.empty()) report.kernels.thunks = xla::inferThunks(*input.module);
  const Device device = xla::readTargetDevice(compilation).value_or(h100());
  if (!arguments.profile.empty())
    report.times =
        HLO_TRY(xla::importProfile(arguments.profile, *input.module, &compilation, device));
  else if (auto found = xla::findProfile(compilation, *input.module, device))
    report.times = std::move(*found);
  for (const auto* problems : {&report.kernels.problems, &report.buffers.problems})
    for (const std::string& problem : *problems) printWarning(arguments.path, problem);
  if (report.times)
    for (const std::string& warning : report.times->warnings)
      printWarning(report.times->file, warning);
  return report;
}

Json memoryJson(const xla::Buffers& buffers) {
  Json live = Json::array();
  for (const xla::PeakValue& value : buffers.peak)
    live.push_back(
        {{"instruction", value.instruction}, {"index", value.index}, {"bytes", value.bytes}});
  Json json = {{"allocated_bytes", orNull(buffers.allocatedBytes)},
               {"allocations", buffers.allocations.size()},
               {"live_range_peak_bytes", orNull(buffers.peakBytes)},
               {"live_at_peak", std::move(live)}};
  if (buffers.peakTime >= 0) json["peak_instruction"] = buffers.sequence[buffers.peakTime];
  return json;
}

Json profileJson(const xla::ProfileTimes& times) {
  Json kernels = Json::array();
  for (const KernelTiming& kernel : times.timings.kernels)
    kernels.push_back({{"name", kernel.name},
                       {"instruction", kernel.instruction},
                       {"calls", kernel.calls},
                       {"median_us", kernel.measured->medianUs},
                       {"min_us", kernel.measured->minUs},
                       {"p90_us", kernel.measured->p90Us}});
  return {{"file", times.file},
          {"device", times.timings.device},
          {"runs", times.timings.repeats},
          {"kernels", std::move(kernels)}};
}

std::string asJson(const Report& report) {
  Json thunks = Json::array();
  for (const xla::Thunk& thunk : report.kernels.thunks) {
    thunks.push_back({{"id", thunk.id},
                      {"depth", thunk.depth},
                      {"branch", thunk.branch},
                      {"kind", thunk.kind},
                      {"instruction", thunk.instruction}});
    if (thunk.launch)
      thunks.back().update({{"kernel", thunk.kernel},
                            {"grid", thunk.launch->grid},
                            {"threads", thunk.launch->threads},
                            {"shared_bytes", thunk.launch->sharedBytes}});
  }
  return dump({{"id", report.compilation->id},
               {"thunks_inferred", report.kernels.file.empty()},
               {"thunks", std::move(thunks)},
               {"memory", memoryJson(report.buffers)},
               {"profile", report.times ? profileJson(*report.times) : Json()}}) +
         '\n';
}

std::string thunkTable(const xla::Kernels& kernels) {
  std::vector<std::string> names;
  size_t width = std::size("instruction");
  for (const xla::Thunk& thunk : kernels.thunks) {
    names.push_back(fmt::format("{:{}}{}{}{}", "", 2 * thunk.depth, thunk.branch,
                                thunk.branch.empty() ? "" : ": ", thunk.instruction));
    width = std::max(width, names.back().size());
  }
  const auto line = [&](const auto& id, const auto& name, const auto&... cells) {
    std::string text =
        fmt::format("{:>5}  {:<{}}  {:<18}{:>14}{:>12}{:>11}  {}", id, name, width, cells...);
    return text.erase(text.find_last_not_of(' ') + 1) + '\n';
  };
  std::string text =
      kernels.file.empty()
          ? "XLA wrote no thunks, so these are the final module's instructions that do work.\n"
          : line("thunk", "instruction", "kind", "blocks", "threads", "shared", "kernel");
  for (size_t index = 0; const xla::Thunk& thunk : kernels.thunks)
    text += thunk.launch
                ? line(thunk.id, names[index++], thunk.kind, xla::toString(thunk.launch->grid),
                       xla::toString(thunk.launch->threads), formatBytes(thunk.launch->sharedBytes),
                       thunk.kernel)
                : line(thunk.id, names[index++], thunk.kind, "", "", "", "");
  return text;
}

std::string memoryText(const xla::Buffers& buffers) {
  if (!buffers.allocatedBytes) return "\nThe dump has no buffer assignment.\n";
  std::string text = fmt::format("\nXLA allocates {}: the memory that a run takes.\n",
                                 formatBytes(*buffers.allocatedBytes));
  if (buffers.peakTime < 0) return text;
  text += fmt::format(
      "It reports a peak of {}, at {}. That sums values, so two that share a buffer count "
      "twice.\n",
      formatBytes(*buffers.peakBytes), buffers.sequence[buffers.peakTime]);
  constexpr size_t kMaxListed = 20;
  for (const xla::PeakValue& value :
       std::span(buffers.peak).first(std::min(buffers.peak.size(), kMaxListed)))
    text += fmt::format("{:>12}  {}{}\n", formatBytes(value.bytes), value.instruction,
                        value.index == "{}" ? "" : value.index);
  if (buffers.peak.size() > kMaxListed)
    text += fmt::format("{:>12}  and {} more, which --json lists\n", "",
                        buffers.peak.size() - kMaxListed);
  return text;
}

std::string timesText(const xla::ProfileTimes& times) {
  const auto line = [](const auto&... cells) {
    return fmt::format("{:>12}{:>12}{:>12}{:>7}  {}\n", cells...);
  };
  std::vector<KernelTiming> kernels = times.timings.kernels;
  std::ranges::stable_sort(kernels, std::greater(), [](const KernelTiming& kernel) {
    return kernel.measured->medianUs * static_cast<double>(kernel.calls);
  });
  std::string text = fmt::format("\nXLA's code, measured on {} in {}, from {}\n{}",
                                 times.timings.device, countOf(times.timings.repeats, "run"),
                                 times.file, line("median", "min", "p90", "calls", "instruction"));
  for (const KernelTiming& kernel : kernels)
    text += line(formatMicros(kernel.measured->medianUs), formatMicros(kernel.measured->minUs),
                 formatMicros(kernel.measured->p90Us), kernel.calls, kernel.name);
  return text;
}

Result<std::string> answer(const Input& input, const KernelsArguments& arguments) {
  if (!input.compilation)
    return fail(
        "this is one module, and XLA's kernels are only in a dump; 'hloscope run' lists ours");
  if (!input.module->header.scheduled) return fail("the dump ends before XLA made any kernel");
  if (!arguments.code.empty()) return codeOf(input, arguments);
  const Report report = HLO_TRY(gather(input, arguments));
  if (arguments.json) return asJson(report);
  return fmt::format("{}, as XLA compiled it\n{}{}{}", report.compilation->id,
                     thunkTable(report.kernels), memoryText(report.buffers),
                     report.times ? timesText(*report.times) : "");
}

}  // namespace

int kernelsCommand(const KernelsArguments& arguments) {
  const std::optional<Input> input = openInput(arguments, Accept::Any);
  if (!input) return kExitBadInput;
  const Status done = answer(*input, arguments).and_then([](const std::string& text) {
    return writeOutput("", text);
  });
  return done ? kExitDone : reportError(arguments.path, done.error());
}

}  // namespace hloscope
