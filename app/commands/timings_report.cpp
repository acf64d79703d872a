#include "app/commands/timings_report.h"

#include <algorithm>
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

}  // namespace

std::string timingsToTable(const Timings& timings) {
  std::string text = fmt::format("Target: {} ({})\n", timings.target, timings.device);
  if (!timings.kernels.empty()) {
    std::vector<std::vector<std::string>> rows{
        {"kernel", "kind", "bytes", "flops", "estimate for " + timings.estimateDevice}};
    if (timings.total) rows[0].insert(rows[0].end() - 1, "measured");
    for (const KernelTiming& kernel : timings.kernels) {
      auto& row = rows.emplace_back(std::vector{kernel.name, kernel.kind, formatBytes(kernel.bytes),
                                                formatCount(kernel.flops)});
      if (kernel.measured) row.push_back(formatMicros(kernel.measured->medianUs));
      row.push_back(formatMicros(kernel.estimateUs));
    }
    text += fmt::format("\n{}\nBytes, flops and estimates come from the cost model.\n",
                        alignColumns(rows));
  }
  if (!timings.total)
    return text + "The module ran. This target checks results and is not timed.\n";
  return text + fmt::format(
                    "Whole run, measured on {}: median {} (min {}, p90 {}) of {}.\n"
                    "Compiled in {}; the buffers take {}.\n",
                    timings.device, formatMicros(timings.total->medianUs),
                    formatMicros(timings.total->minUs), formatMicros(timings.total->p90Us),
                    countOf(timings.repeats, "run"), formatMicros(1000 * timings.compileMs),
                    formatBytes(timings.bufferBytes));
}

std::string timingsToCsv(const Timings& timings) {
  std::string text = "name,kind,bytes,flops,median_us,estimate_us,target,device,estimate_device\n";
  for (const KernelTiming& kernel : timings.kernels)
    text += fmt::format("{},{},{},{},{},{:.3f},{},{},{}\n", csvField(kernel.name), kernel.kind,
                        kernel.bytes, kernel.flops,
                        kernel.measured ? fmt::format("{:.3f}", kernel.measured->medianUs) : "",
                        kernel.estimateUs, timings.target, csvField(timings.device),
                        csvField(timings.estimateDevice));
  return text;
}

std::string timingsToJson(const Timings& timings) {
  Json json{{"target", timings.target},
            {"device", timings.device},
            {"estimate_device", timings.estimateDevice},
            {"compile_ms", timings.compileMs},
            {"buffer_bytes", timings.bufferBytes},
            {"repeats", timings.repeats},
            {"total_us", nullptr},
            {"kernels", Json::array()}};
  if (const auto& total = timings.total)
    json["total_us"] = {{"median", total->medianUs}, {"min", total->minUs}, {"p90", total->p90Us}};
  for (const KernelTiming& kernel : timings.kernels) {
    const auto time = [&](double Measured::* which) {
      return kernel.measured ? Json((*kernel.measured).*which) : Json();
    };
    json["kernels"].push_back({{"name", kernel.name},
                               {"instruction", kernel.instruction},
                               {"kind", kernel.kind},
                               {"bytes", kernel.bytes},
                               {"flops", kernel.flops},
                               {"median_us", time(&Measured::medianUs)},
                               {"min_us", time(&Measured::minUs)},
                               {"p90_us", time(&Measured::p90Us)},
                               {"estimate_us", kernel.estimateUs}});
  }
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Result<Timings> timingsFromJson(std::string_view text) {
  try {
    const Json json = Json::parse(text);
    Timings timings{json.at("target"),     json.at("device"),       json.at("estimate_device"),
                    json.at("compile_ms"), json.at("buffer_bytes"), json.at("repeats")};
    if (const Json& total = json.at("total_us"); !total.is_null())
      timings.total = Measured{total.at("median"), total.at("min"), total.at("p90")};
    for (const Json& kernel : json.at("kernels")) {
      KernelTiming timing{kernel.at("name"),  kernel.at("instruction"), kernel.at("kind"),
                          kernel.at("bytes"), kernel.at("flops"),       kernel.at("estimate_us")};
      if (!kernel.at("median_us").is_null())
        timing.measured =
            Measured{kernel.at("median_us"), kernel.at("min_us"), kernel.at("p90_us")};
      timings.kernels.push_back(std::move(timing));
    }
    return timings;
  } catch (const Json::exception& error) {
    return fail("the timings cannot be read: {}", error.what());
  }
}

}  // namespace hloscope
