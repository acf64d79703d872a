#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/commands/metrics.h"
#include "core/timeline/module_diff.h"
#include "core/xla_dump/compare.h"

// What `diff` prints: for a person, and as one line of JSON.

namespace hloscope {

struct DumpsReport {
  std::vector<StepPtr> before, after;
  xla::CompilationDiff diff;
};

struct DiffReport {
  ModulePtr before, after;
  ModuleDiff diff;
  std::vector<std::string> others;  // differences that are no instruction's
  std::vector<Metric> metrics;      // XLA's, and ours if both are verified
  std::vector<std::string> failures;

  // For one step of a dump.
  StepPtr snapshot;
  size_t index = 0;
  std::vector<LineageLink> links;

  // For two inputs.
  std::optional<std::vector<xla::KernelPair>> kernels;
  std::optional<DumpsReport> dumps;
};

std::string asText(const DiffReport& report, const Device& device);
std::string asJson(const DiffReport& report);

}  // namespace hloscope
