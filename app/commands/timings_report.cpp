#include "app/commands/timings_report.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/support/units.h"

namespace hloscope {
namespace {

using Json = nlohmann::ordered_json;

// Columns are counted in characters, and "µ" is two bytes.
size_t displayWidth(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; });
}

// The first two columns are text and the rest numbers.
std::string alignColumns(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths(rows.front().size());
  for (const auto& row : rows)
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], displayWidth(row[i]));
  std::string table;
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - displayWidth(row[i]), ' ');
      table += (i > 0 ? "  " : "") + (i < 2 ? row[i] + padding : padding + row[i]);
    }
    table += '\n';
  }
  return table;
}

// A spreadsheet would take a field that starts with one of these for a formula.
std::string csvField(std::string_view text) {
  std::string field = text.find_first_of("=+-@\t\r") == 0 ? "'" : "";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return field.find_first_of(",\"\r\n") == field.npos ? field : '"' + field + '"';
}

constexpr std::string_view kGivenFusions = "our code for XLA's fusions";

std::optional<double> bytesPerSecond(const KernelTiming& kernel) {
  if (!kernel.measured || kernel.measured->medianUs <= 0) return std::nullopt;
  return 1e6 * static_cast<double>(kernel.bytes) / kernel.measured->medianUs;
}

std::optional<double> shareOfCopy(const KernelTiming& kernel, const Timings& timings) {
  const std::optional<double> rate = bytesPerSecond(kernel);
  if (!rate || !timings.copyBytesPerSecond) return std::nullopt;
  return *rate / *timings.copyBytesPerSecond;
}

std::string formatRate(double rate) { return fmt::format("{:.1f} GB/s", rate / 1e9); }

// One run says nothing of its noise.
std::string formatNoise(const Measured& time, const Timings& timings) {
  return timings.repeats > 1 ? "±" + formatMicros(time.noiseUs) : "±?";
}

int64_t countCalls(const Timings& timings) {
  int64_t calls = 0;
  for (const KernelTiming& kernel : timings.kernels) calls += kernel.calls;
  return calls;
}

// What a step did to the time of the one before: 0 if that is inside the noise.
std::optional<double> changeUs(std::span<const StepTiming> steps, size_t at) {
  if (at == 0 || !steps[at - 1].timings || !steps[at].timings) return std::nullopt;
  if (std::min(steps[at - 1].timings->repeats, steps[at].timings->repeats) < 2) return std::nullopt;
  const Measured before = steps[at - 1].timings->total.value_or(Measured());
  const Measured after = steps[at].timings->total.value_or(Measured());
  return differs(before, after) ? after.medianUs - before.medianUs : 0;
}

std::string kernelTable(const Timings& timings) {
  const bool loops = std::ranges::any_of(
      timings.kernels, [](const KernelTiming& kernel) { return kernel.calls != 1; });
  std::vector<std::vector<std::string>> rows{{"kernel", "kind"}};
  const auto addColumn = [&](const std::string& title, const auto& cell) {
    rows[0].push_back(title);
    for (size_t i = 0; i < timings.kernels.size(); ++i)
      rows[i + 1].push_back(cell(timings.kernels[i]));
  };
  using Kernel = const KernelTiming&;
  for (Kernel kernel : timings.kernels) rows.push_back({kernel.name, kernel.kind});
  if (loops) addColumn("calls", [](Kernel kernel) { return std::to_string(kernel.calls); });
  addColumn("bytes", [](Kernel kernel) { return formatBytes(kernel.bytes); });
  addColumn("flops", [](Kernel kernel) { return formatCount(kernel.flops); });
  if (timings.total) {
    addColumn("measured", [](Kernel kernel) {
      return kernel.measured ? formatMicros(kernel.measured->medianUs) : "not run";
    });
    addColumn("p90", [](Kernel kernel) {
      return kernel.measured ? formatMicros(kernel.measured->p90Us) : "";
    });
    addColumn("rate", [](Kernel kernel) {
      const std::optional<double> rate = bytesPerSecond(kernel);
      return rate ? formatRate(*rate) : "";
    });
  }
  if (timings.copyBytesPerSecond)
    addColumn("of copy", [&](Kernel kernel) {
      const std::optional<double> share = shareOfCopy(kernel, timings);
      return share ? fmt::format("{:.0f}%", 100 * *share) : "";
    });
  addColumn("estimate for " + timings.estimateDevice,
            [](Kernel kernel) { return formatMicros(kernel.estimateUs); });
  std::string text = fmt::format("\n{}\nBytes, flops and estimates come from the cost model{}.\n",
                                 alignColumns(rows), loops ? ". All figures are for one call" : "");
  if (timings.copyBytesPerSecond)
    text += fmt::format("A large copy was measured at {}; what stays in a cache can pass that.\n",
                        formatRate(*timings.copyBytesPerSecond));
  if (timings.target == "cuda" &&
      std::ranges::count(timings.kernels, "library", &KernelTiming::kind) > 0)
    text +=
        "Products and convolutions of f32 run in full precision, where XLA's default is TF32.\n";
  return text;
}

std::string stepTable(std::span<const StepTiming> steps) {
  std::vector<std::vector<std::string>> rows{
      {"step", "pass", "launches", "measured", "noise", "change"}};
  std::string failures;
  for (size_t at = 0; at < steps.size(); ++at) {
    const StepTiming& step = steps[at];
    auto& row = rows.emplace_back(std::vector{std::to_string(step.index), step.pass});
    if (!step.timings) {
      row.insert(row.end(), {"", "not run"});
      failures += fmt::format("Step {}: {}\n", step.index, step.timings.error().message);
      continue;
    }
    const Measured total = step.timings->total.value_or(Measured());
    row.insert(row.end(), {std::to_string(countCalls(*step.timings)), formatMicros(total.medianUs),
                           formatNoise(total, *step.timings)});
    if (const std::optional<double> change = changeUs(steps, at))
      row.push_back(*change == 0 ? "no difference"
                                 : (*change < 0 ? "-" : "+") + formatMicros(std::abs(*change)));
  }
  return "\nThe whole run after each of hloscope's passes that changed the module:\n\n" +
         alignColumns(rows) + failures;
}

std::string csvNumber(std::optional<double> value) {
  return value ? fmt::format("{:.3f}", *value) : "";
}

std::string stepsToCsv(const Timings& last, std::span<const StepTiming> steps) {
  std::string text = "step,pass,launches,median_us,noise_us,change_us,target,device,error\n";
  for (size_t at = 0; at < steps.size(); ++at) {
    const Result<Timings>& timings = steps[at].timings;
    const Measured total = timings ? timings->total.value_or(Measured()) : Measured();
    text += fmt::format("{},{},{},{},{},{},{}\n", steps[at].index, steps[at].pass,
                        timings ? fmt::format("{},{:.3f},{:.3f}", countCalls(*timings),
                                              total.medianUs, total.noiseUs)
                                : ",,",
                        csvNumber(changeUs(steps, at)), last.target, csvField(last.device),
                        timings ? "" : csvField(timings.error().message));
  }
  return text;
}

Json orNull(std::optional<double> value) { return value ? Json(*value) : Json(); }

Json toJson(const std::optional<Measured>& time) {
  if (!time) return nullptr;
  return {{"median", time->medianUs},
          {"min", time->minUs},
          {"p90", time->p90Us},
          {"noise", time->noiseUs}};
}

std::optional<Measured> measuredFrom(const Json& json) {
  if (json.is_null()) return std::nullopt;
  return Measured{json.at("median"), json.at("min"), json.at("p90"), json.at("noise")};
}

Json kernelsToJson(const Timings& timings) {
  Json kernels = Json::array();
  for (const KernelTiming& kernel : timings.kernels) {
    const auto time = [&](double Measured::* which) {
      return kernel.measured ? Json((*kernel.measured).*which) : Json();
    };
    kernels.push_back({{"name", kernel.name},
                       {"instruction", kernel.instruction},
                       {"kind", kernel.kind},
                       {"calls", kernel.calls},
                       {"bytes", kernel.bytes},
                       {"flops", kernel.flops},
                       {"median_us", time(&Measured::medianUs)},
                       {"min_us", time(&Measured::minUs)},
                       {"p90_us", time(&Measured::p90Us)},
                       {"noise_us", time(&Measured::noiseUs)},
                       {"bytes_per_second", orNull(bytesPerSecond(kernel))},
                       {"share_of_copy", orNull(shareOfCopy(kernel, timings))},
                       {"estimate_us", kernel.estimateUs}});
  }
  return kernels;
}

}  // namespace

std::string timingsToTable(const Timings& timings, std::span<const StepTiming> steps) {
  std::string text = fmt::format("Target: {} ({})\n", timings.target, timings.device);
  if (timings.givenFusions)
    text +=
        fmt::format("The module came scheduled, so no pass ran. If XLA optimised it, this is {}.\n",
                    kGivenFusions);
  if (!timings.kernels.empty()) text += kernelTable(timings);
  if (!timings.total)
    return text + "The module ran. This target checks results and is not timed.\n";
  text += fmt::format("Whole run, measured on {}: median {} {} (min {}, p90 {}) of {}.\n",
                      timings.device, formatMicros(timings.total->medianUs),
                      formatNoise(*timings.total, timings), formatMicros(timings.total->minUs),
                      formatMicros(timings.total->p90Us), countOf(timings.repeats, "run"));
  if (timings.graph)
    text += fmt::format("As one CUDA graph: median {} {}.\n", formatMicros(timings.graph->medianUs),
                        formatNoise(*timings.graph, timings));
  text += fmt::format("Compiled in {}; the buffers take {}.\n",
                      formatMicros(1000 * timings.compileMs), formatBytes(timings.bufferBytes));
  return steps.empty() ? text : text + stepTable(steps);
}

std::string timingsToCsv(const Timings& timings, std::span<const StepTiming> steps) {
  if (!steps.empty()) return stepsToCsv(timings, steps);
  std::string text =
      "name,kind,bytes,flops,median_us,estimate_us,target,device,estimate_device,calls,p90_us,"
      "bytes_per_second,share_of_copy\n";
  for (const KernelTiming& kernel : timings.kernels) {
    const auto time = [&](double Measured::* which) {
      return kernel.measured ? csvNumber((*kernel.measured).*which) : "";
    };
    text += fmt::format("{},{},{},{},{},{:.3f},{},{},{},{},{},{},{}\n", csvField(kernel.name),
                        kernel.kind, kernel.bytes, kernel.flops, time(&Measured::medianUs),
                        kernel.estimateUs, timings.target, csvField(timings.device),
                        csvField(timings.estimateDevice), kernel.calls, time(&Measured::p90Us),
                        csvNumber(bytesPerSecond(kernel)), csvNumber(shareOfCopy(kernel, timings)));
  }
  return text;
}

std::string timingsToJson(const Timings& timings, std::span<const StepTiming> steps) {
  Json json{{"target", timings.target},
            {"device", timings.device},
            {"estimate_device", timings.estimateDevice},
            {"compile_ms", timings.compileMs},
            {"buffer_bytes", timings.bufferBytes},
            {"repeats", timings.repeats},
            {"total_us", toJson(timings.total)},
            {"graph_us", toJson(timings.graph)},
            {"copy_bytes_per_second", orNull(timings.copyBytesPerSecond)},
            {"label", timings.givenFusions ? Json(kGivenFusions) : Json()},
            {"kernels", kernelsToJson(timings)}};
  for (size_t at = 0; at < steps.size(); ++at) {
    Json step{{"index", steps[at].index}, {"pass", steps[at].pass}};
    if (const Result<Timings>& own = steps[at].timings)
      step.update({{"total_us", toJson(own->total)},
                   {"change_us", orNull(changeUs(steps, at))},
                   {"kernels", kernelsToJson(*own)}});
    else
      step["error"] = own.error().message;
    json["steps"].push_back(std::move(step));
  }
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Result<Timings> timingsFromJson(std::string_view text) {
  try {
    const Json json = Json::parse(text);
    Timings timings{json.at("target"),     json.at("device"),       json.at("estimate_device"),
                    json.at("compile_ms"), json.at("buffer_bytes"), json.at("repeats")};
    timings.total = measuredFrom(json.at("total_us"));
    timings.graph = measuredFrom(json.at("graph_us"));
    if (const Json& copy = json.at("copy_bytes_per_second"); !copy.is_null())
      timings.copyBytesPerSecond = copy.get<double>();
    for (const Json& kernel : json.at("kernels")) {
      KernelTiming timing{kernel.at("name"),  kernel.at("instruction"), kernel.at("kind"),
                          kernel.at("bytes"), kernel.at("flops"),       kernel.at("estimate_us")};
      if (!kernel.at("median_us").is_null())
        timing.measured = Measured{kernel.at("median_us"), kernel.at("min_us"), kernel.at("p90_us"),
                                   kernel.at("noise_us")};
      timing.calls = kernel.at("calls");
      timings.kernels.push_back(std::move(timing));
    }
    return timings;
  } catch (const Json::exception& error) {
    return fail("the timings cannot be read: {}", error.what());
  }
}

}  // namespace hloscope
