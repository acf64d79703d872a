#include "gpu/run.h"

#include <unistd.h>
#include <algorithm>
#include <cstdio>

#include "app/commands/input.h"
#include "app/commands/runnable.h"
#include "app/commands/session_input.h"
#include "app/commands/timings_report.h"
#include "core/eval/npz.h"
#include "passes/lowering/lowering.h"

namespace hloscope {
namespace {

// Asks for the GPU before anything is compiled, so that its absence is reported at once.
Status chooseTarget(const RunArguments& arguments, gpu::RunOptions& options) {
  options.target = gpu::targetFromSpelling(arguments.target).value_or(gpu::Target::Cuda);
  if (options.target != gpu::Target::Cuda) return {};
  const Result<gpu::Gpu> found = gpu::findGpu(arguments.runner);
  if (found) {
    options.gpu = *found;
    return {};
  }
  if (!arguments.runner.empty()) return tl::unexpected(found.error());
  if (arguments.target != "auto")
    return fail(
        "the cuda target needs an NVIDIA GPU, but {}. Use --target host to time on this CPU, or "
        "--runner for a remote GPU",
        found.error().message);
  options.target = gpu::Target::Host;
  std::fputs(
      fmt::format("hloscope: the target is host, this CPU, because {}\n", found.error().message)
          .c_str(),
      stderr);
  return {};
}

// Says how far the run is: to a program in lines, or on one line of a terminal that goes away.
class Progress {
 public:
  explicit Progress(bool inLines) : inLines_(inLines) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (onTerminal_) std::fputs("\r\033[K", stderr);
  }

  void show(double done, const std::string& stage) const {
    if (inLines_) std::fputs(fmt::format("progress: {:.2f} {}\n", done, stage).c_str(), stderr);
    if (onTerminal_) std::fputs(("\r\033[K" + stage).c_str(), stderr);
  }

 private:
  bool inLines_;
  bool onTerminal_ = !inLines_ && isatty(STDERR_FILENO) != 0;
};

// The middle one of a step's rounds, with their range as its noise if that is more: a machine
// drifts between steps in ways that the repeats of one round do not show.
Timings settle(std::vector<Timings> rounds) {
  const auto median = [](const Timings& timings) { return timings.total->medianUs; };
  std::ranges::sort(rounds, {}, median);
  Timings middle = rounds[rounds.size() / 2];
  middle.total->noiseUs =
      std::max(middle.total->noiseUs, median(rounds.back()) - median(rounds.front()));
  return middle;
}

// A step that cannot run, say for lack of memory before fusion, does not stop the rest.
Result<gpu::RunResult> runEachStep(const ModulePtr& module, const PipelineOptions& passes,
                                   gpu::RunOptions options, std::vector<StepTiming>& steps) {
  constexpr size_t kRounds = 3;
  const std::vector<StepPtr> all = Timeline(HLO_TRY(makePipeline(module, passes))).allSteps();
  if (const auto& failure = all.back()->failure) return tl::unexpected(*failure);
  for (size_t index = 0; index < all.size(); ++index)
    if (index == 0 || all[index]->changed()) steps.push_back({index, all[index]->pass, {}});
  const auto progress = options.progress;
  std::vector<std::vector<Timings>> rounds(steps.size());
  Result<gpu::RunResult> last;
  for (size_t run = 0; run < kRounds * steps.size(); ++run) {
    StepTiming& step = steps[run % steps.size()];
    if (!step.timings) continue;
    options.progress = [&](double done, const std::string& stage) {
      progress(
          (static_cast<double>(run) + done) / static_cast<double>(kRounds * steps.size()),
          fmt::format("round {} of {}, {}: {}", run / steps.size() + 1, kRounds, step.pass, stage));
    };
    options.measuresCopy = &step == &steps.back();
    Result<gpu::RunResult> result = gpu::run(*all[step.index]->module, options);
    step.timings = result.map([&](const gpu::RunResult& own) {
      rounds[run % steps.size()].push_back(own.timings);
      return settle(rounds[run % steps.size()]);
    });
    if (&step == &steps.back()) last = std::move(result);
  }
  if (last) last->timings = *steps.back().timings;
  return last;
}

Result<gpu::RunResult> runAsAsked(const RunArguments& arguments, ModulePtr module,
                                  const PipelineOptions& passes, gpu::RunOptions options,
                                  std::vector<StepTiming>& steps) {
  const Progress progress(arguments.progress);
  options.progress = [&](double done, const std::string& stage) { progress.show(done, stage); };
  if (arguments.eachStep) return runEachStep(module, passes, std::move(options), steps);
  const bool compiles = options.target != gpu::Target::Interpreter;
  const bool givenFusions = compiles && !passes.passes && module->header.scheduled;
  if (compiles || passes.passes || !passes.overrides.empty())
    module = HLO_TRY(makeRunnable(module, passes));
  gpu::RunResult result = HLO_TRY(gpu::run(*module, std::move(options)));
  result.timings.givenFusions = givenFusions;
  return result;
}

Status report(const RunArguments& arguments, const gpu::RunResult& result,
              std::span<const StepTiming> steps) {
  if (!arguments.outputs.empty()) HLO_CHECK(writeNpz(arguments.outputs, "out", result.outputs));
  const auto format = arguments.json  ? timingsToJson
                      : arguments.csv ? timingsToCsv
                                      : timingsToTable;
  return writeOutput("", format(result.timings, steps));
}

std::optional<std::string> findMisuse(const RunArguments& arguments) {
  if (!arguments.runner.empty() && arguments.target != "auto" && arguments.target != "cuda")
    return "--runner goes only with --target cuda";
  if (arguments.outputs == "-")
    return "--outputs needs a file, since the times go to standard output";
  if (arguments.eachStep && (arguments.target == "simt" || arguments.target == "interpreter"))
    return "--each-step needs a target that is timed: cuda or host";
  return std::nullopt;
}

}  // namespace

int runCommand(const RunArguments& arguments) {
  Result<PipelineOptions> passes = pipelineOptions(arguments.pipeline);
  if (!passes) return reportError("hloscope", passes.error());
  if (const auto misuse = findMisuse(arguments)) {
    reportError("hloscope", {.message = *misuse});
    return kExitUsage;
  }
  const std::optional<Input> input = openInput(arguments);
  if (!input) return kExitBadInput;
  if (input->saved) passes = pipelineOptions(arguments.pipeline, *input);
  if (!passes) return reportError(arguments.path, passes.error());
  const ModulePtr module = lowerForRunning(input->module);

  gpu::RunOptions options{.device = passes->device,
                          .wantOutputs = !arguments.outputs.empty(),
                          .repeats = arguments.repeat,
                          .coldCache = arguments.cache == "cold",
                          .loopSeconds = arguments.loopLimit.value_or(gpu::kDefaultLoopSeconds),
                          .measuresCopy = true,
                          .runner = arguments.runner};
  if (const Status chosen = chooseTarget(arguments, options); !chosen)
    return reportError("hloscope", chosen.error());
  auto inputs = readInputs(arguments.inputs, *module);
  if (!inputs) return reportError("hloscope", inputs.error());
  options.inputs = std::move(*inputs);
  warnOfElidedConstants(input->path, *module);

  std::vector<StepTiming> steps;
  const auto result = runAsAsked(arguments, module, *passes, std::move(options), steps);
  if (!result) return reportError(input->path, result.error());
  const Status reported = report(arguments, *result, steps);
  return reported ? kExitDone : reportError("hloscope", reported.error());
}

}  // namespace hloscope
