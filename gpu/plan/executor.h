#pragma once

#include <optional>
#include <vector>

#include "core/timeline/timings.h"
#include "gpu/plan/backend.h"

namespace hloscope::gpu {

struct MeasureOptions {
  std::optional<int64_t> repeats;  // unset: as many as fit in about half a second, from 3 to 200
  bool coldCache = false;
};

struct Measurements {
  int64_t repeats = 0;
  Measured total;
  std::vector<Measured> launches;
};

Status writeConstants(const Plan& plan, Backend& backend);
Status writeRandomArguments(const Plan& plan, Backend& backend);

// Runs every launch once and waits.
Status execute(const Plan& plan, Backend& backend);

// Runs once to warm up, then repeatedly. The results are in memory afterwards.
Result<Measurements> measure(const Plan& plan, Backend& backend, const MeasureOptions& options);

Measured summarizeSamples(std::vector<double> samplesUs);

}  // namespace hloscope::gpu
