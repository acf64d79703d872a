#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/device.h"
#include "core/ir/module.h"
#include "core/xla_dump/compare.h"

// The figures by which `diff` compares two modules.

namespace hloscope {

struct Metric {
  enum class Unit : uint8_t { Count, Bytes, Micros };
  std::string_view name, label;
  Unit unit;
  double before = 0, after = 0;

  std::string format(double value) const;
};

std::vector<Metric> compareMetrics(const Module& before, const Module& after, const Device& device);
// Those of XLA's own figures that both dumps have.
std::vector<Metric> compareTotals(const xla::Totals& before, const xla::Totals& after);

// How far a metric may grow.
struct Limit {
  std::string_view word;    // as typed. If XLA's figures are at hand, one may go by this name
  std::string_view metric;  // otherwise this one; or kAnyChange
  double allowed = 0;
  bool inPercent = false;

  const Metric* find(const std::vector<Metric>& metrics) const;
  bool isBrokenBy(const Metric& measured) const;
};

inline constexpr std::string_view kAnyChange = "any";

// From --fail-on: "kernels,traffic=5%,peak=1024".
Result<std::vector<Limit>> parseLimits(std::string_view list);

}  // namespace hloscope
