#include "app/commands/metrics.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/analysis/cost.h"
#include "core/support/units.h"
#include "core/text/suggestion.h"

namespace hloscope {
namespace {

using Unit = Metric::Unit;

struct Spelling {
  std::string_view word, metric;
};

constexpr std::array kSpellings{Spelling{"instructions", "instructions"},
                                Spelling{"kernels", "kernels"},
                                Spelling{"launches", "kernels"},
                                Spelling{"copies", "copies"},
                                Spelling{"products", "products"},
                                Spelling{"traffic", "traffic"},
                                Spelling{"peak", "peak"},
                                Spelling{"memory", "peak"},
                                Spelling{"time", "time"},
                                Spelling{kAnyChange, kAnyChange}};

// Sums of estimates in another order differ in their last bits.
constexpr double kRounding = 1e-9;

double countCopies(const Module& module) {
  double copies = 0;
  for (const CompId computation : module.computations())
    for (const InstrId id : module[computation].instructions)
      if (module[id].op == Op::Copy || module[id].op == Op::Transpose) ++copies;
  return copies;
}

double countProducts(const Module& module) {
  return std::ranges::count_if(findLaunches(module),
                               [&](InstrId id) { return xla::isMatrixProduct(module, id); });
}

Result<Limit> parseLimit(std::string_view text) {
  const std::string_view word = text.substr(0, text.find('='));
  const auto known = std::ranges::find(kSpellings, word, &Spelling::word);
  if (known == kSpellings.end()) {
    std::vector<std::string_view> words(kSpellings.size());
    std::ranges::transform(kSpellings, words.begin(), &Spelling::word);
    return fail("there is no metric called '{}'; the metrics, nearest first, are: {}", word,
                fmt::join(nearestNames(word, words, words.size()), ", "));
  }
  Limit limit{known->word, known->metric, 0, text.ends_with('%')};
  if (word == text) return limit;
  const char* end = text.data() + text.size() - (limit.inPercent ? 1 : 0);
  const auto parsed = std::from_chars(text.data() + word.size() + 1, end, limit.allowed);
  if (parsed.ec != std::errc() || parsed.ptr != end || !std::isfinite(limit.allowed) ||
      limit.allowed < 0 || limit.metric == kAnyChange)
    return fail("'{}' is not a metric with an allowance, as in kernels=2 or traffic=5%", text);
  return limit;
}

}  // namespace

std::string Metric::format(double value) const {
  if (unit == Unit::Micros) return formatMicros(value);
  const auto whole = static_cast<int64_t>(std::min(value, 9e18));
  return unit == Unit::Bytes ? formatBytes(whole) : std::to_string(whole);
}

std::vector<Metric> compareMetrics(const Module& before, const Module& after,
                                   const Device& device) {
  const ModuleSummary was = summarize(before, device), is = summarize(after, device);
  const auto metric = [&](std::string_view name, std::string_view label, Unit unit, auto field) {
    return Metric{name, label, unit, static_cast<double>(was.*field),
                  static_cast<double>(is.*field)};
  };
  return {metric("instructions", "instructions", Unit::Count, &ModuleSummary::instructions),
          metric("kernels", "kernels", Unit::Count, &ModuleSummary::kernels),
          {"copies", "copies and transposes", Unit::Count, countCopies(before), countCopies(after)},
          {"products", "matrix products", Unit::Count, countProducts(before), countProducts(after)},
          metric("traffic", "traffic (estimated)", Unit::Bytes, &ModuleSummary::trafficBytes),
          metric("peak", "peak of the schedule", Unit::Bytes, &ModuleSummary::peakBytes),
          metric("time", "time (estimated)", Unit::Micros, &ModuleSummary::estimateUs)};
}

std::vector<Metric> compareTotals(const xla::Totals& before, const xla::Totals& after) {
  std::vector<Metric> metrics;
  const auto add = [&](std::string_view name, std::string_view label, Unit unit, auto field) {
    if (before.*field && after.*field)
      metrics.push_back({name, label, unit, static_cast<double>(*(before.*field)),
                         static_cast<double>(*(after.*field))});
  };
  add("launches", "launches (XLA)", Unit::Count, &xla::Totals::launches);
  add("memcpys", "copy thunks (XLA)", Unit::Count, &xla::Totals::copies);
  add("memory", "memory allocated (XLA)", Unit::Bytes, &xla::Totals::allocatedBytes);
  return metrics;
}

const Metric* Limit::find(const std::vector<Metric>& metrics) const {
  for (const std::string_view name : {word, metric})
    if (const auto found = std::ranges::find(metrics, name, &Metric::name); found != metrics.end())
      return &*found;
  return nullptr;
}

bool Limit::isBrokenBy(const Metric& measured) const {
  const double most = measured.before + (inPercent ? measured.before * allowed / 100 : allowed);
  return measured.after > most * (measured.unit == Unit::Micros ? 1 + kRounding : 1);
}

Result<std::vector<Limit>> parseLimits(std::string_view list) {
  std::vector<Limit> limits;
  while (true) {
    const size_t comma = list.find(',');
    limits.push_back(HLO_TRY(parseLimit(list.substr(0, comma))));
    if (comma == list.npos) return limits;
    list.remove_prefix(comma + 1);
  }
}

}  // namespace hloscope
