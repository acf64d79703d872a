#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/device.h"
#include "core/ir/module.h"
#include "core/timeline/timings.h"
#include "gpu/plan/executor.h"

namespace hloscope::gpu {

enum class Target { Cuda, Host, Simt, Interpreter };

std::string_view spelling(Target target);
std::optional<Target> targetFromSpelling(std::string_view name);

struct Gpu {
  std::string name;
  int computeCapability = 0;
};

// Asks a runner (see RunOptions::runner) for its GPU. The error says what is missing.
Result<Gpu> findGpu(const std::string& runner);

struct RunOptions {
  Target target = Target::Host;
  Device device = h100();  // for the estimates
  // One for each of argumentShapes(). Unset: seeded random values, the same on every target.
  std::optional<std::vector<Literal>> inputs;
  bool wantOutputs = false;
  std::optional<int64_t> repeats;
  bool coldCache = false;
  double loopSeconds = kDefaultLoopSeconds;
  bool measuresCopy = false;  // the device's copy bandwidth, to set the kernels' beside
  uint64_t blockSeed = 0;     // for simt: the order in which blocks run
  // `done` is a rough share of the whole run, from 0 to 1.
  std::function<void(double done, const std::string& stage)> progress;
  std::string runner;      // for cuda: a shell command that starts hloscope-runner; empty for ours
  std::optional<Gpu> gpu;  // that runner's, if it is already known
};

struct RunResult {
  Timings timings;
  std::vector<Literal> outputs;  // one for each of resultShapes(), if they were wanted
};

// Compiles and runs a verified module as it stands. Elided constants count as zeros.
Result<RunResult> run(const Module& module, RunOptions options);

}  // namespace hloscope::gpu
