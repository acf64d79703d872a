#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/timeline/timings.h"
#include "gpu/plan/backend.h"

namespace hloscope::gpu {

// A while that has not ended after this long is taken to be endless.
inline constexpr double kDefaultLoopSeconds = 60;

struct MeasureOptions {
  std::optional<int64_t> repeats;  // unset: until the median is steady
  bool coldCache = false;
  double loopSeconds = kDefaultLoopSeconds;
  std::function<void(int64_t runs, double done)> progress;  // `done` goes from 0 to at most 1
};

struct Measurements {
  int64_t repeats = 0;
  Measured total;
  std::optional<Measured> graph;   // the whole plan as one CUDA graph
  std::vector<Measured> launches;  // each summed over its calls in one run
  std::vector<int64_t> calls;
};

Status writeConstants(const Plan& plan, Backend& backend);
Status writeRandomArguments(const Plan& plan, Backend& backend);

// Runs the plan once and waits. Returns how often each launch ran.
Result<std::vector<int64_t>> execute(const Plan& plan, Backend& backend, double loopSeconds);

// Runs once to warm up, then repeatedly. The results are in memory afterwards.
Result<Measurements> measure(const Plan& plan, Backend& backend, const MeasureOptions& options);

Measured summarizeSamples(std::vector<double> samplesUs);

}  // namespace hloscope::gpu
