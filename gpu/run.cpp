#include "gpu/run.h"

#include <sys/mman.h>
#include <algorithm>
#include <array>
#include <chrono>

#include "core/eval/arrays.h"
#include "core/eval/interpreter.h"
#include "core/ir/entry_arrays.h"
#include "core/support/saturating.h"
#include "gpu/codegen/cpu_program.h"
#include "gpu/compile/compiler.h"
#include "gpu/compile/planner.h"
#include "gpu/plan/random_data.h"
#include "gpu/runner/client.h"
#include "gpu/runtime/host/cpu_backend.h"

namespace hloscope::gpu {
namespace {

constexpr std::array<std::string_view, 4> kTargetNames{"cuda", "host", "simt", "interpreter"};

using Clock = std::chrono::steady_clock;

double millisecondsSince(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

Shape shapeOf(const Array& array) {
  return Shape::array(elementTypeFromSpelling(array.type).value_or(ElementType::Opaque), array.dims,
                      array.layout);
}

std::optional<Measured> perCall(const std::optional<Measurements>& measured, size_t launch) {
  if (!measured || measured->calls[launch] == 0) return std::nullopt;
  Measured time = measured->launches[launch];
  for (double* us : {&time.medianUs, &time.minUs, &time.p90Us, &time.noiseUs})
    *us /= static_cast<double>(measured->calls[launch]);
  return time;
}

void describeKernels(const Plan& plan, const std::vector<int64_t>& calls,
                     const std::optional<Measurements>& measured, Timings& timings) {
  timings.bufferBytes = plan.memoryBytes;
  for (size_t i = 0; i < plan.launches.size(); ++i) {
    const Launch& launch = plan.launches[i];
    timings.kernels.push_back({launch.name, launch.instruction, launch.kind, launch.bytes,
                               launch.flops, launch.estimateUs, perCall(measured, i), calls[i]});
  }
  if (!measured) return;
  timings.repeats = measured->repeats;
  timings.total = measured->total;
  timings.graph = measured->graph;
  // Where code and buffers happen to lie moves a whole run by this much, and no repeat shows it.
  constexpr double kLeastNoiseUs = 0.5;
  timings.total->noiseUs = std::max(timings.total->noiseUs, kLeastNoiseUs);
}

// Compiling counts as the first half of a run.
constexpr double kCompiled = 0.5;

void report(const RunOptions& options, double done, const std::string& stage) {
  if (options.progress) options.progress(done, stage);
}

Status runOnGpu(const Module& module, RunOptions& options, RunResult& result) {
  const Gpu gpu = options.gpu ? *options.gpu : HLO_TRY(findGpu(options.runner));
  Device device = options.device;
  device.computeCapability = gpu.computeCapability;
  const auto start = Clock::now();
  report(options, 0, "compiling");
  Bundle bundle = HLO_TRY(compileBundle(module, device, std::move(options.inputs)));
  result.timings.compileMs = millisecondsSince(start);

  std::string flags = options.coldCache ? "--cache cold" : "--cache warm";
  if (options.repeats) flags += fmt::format(" --repeat {}", *options.repeats);
  if (options.wantOutputs) flags += " --outputs";
  if (options.loopSeconds != kDefaultLoopSeconds)
    flags += fmt::format(" --loop-limit {}", options.loopSeconds);
  if (options.measuresCopy)
    result.timings.copyBytesPerSecond =
        askRunner(options.runner, "--bandwidth", "").value_or(RunnerReply()).copyBytesPerSecond;
  report(options, kCompiled, "timing on " + gpu.name);
  const RunnerReply reply = HLO_TRY(askRunner(options.runner, flags, encodeBundle(bundle)));
  const Plan& plan = bundle.plan;
  const auto mismatched = [] { return fail("the runner's reply does not fit the bundle"); };
  if (!reply.measurements || reply.measurements->launches.size() != plan.launches.size() ||
      reply.outputs.size() != (options.wantOutputs ? plan.results.size() : 0))
    return mismatched();
  result.timings.device = reply.device;
  describeKernels(plan, reply.measurements->calls, reply.measurements, result.timings);
  for (size_t i = 0; i < reply.outputs.size(); ++i) {
    if (std::ssize(reply.outputs[i]) != plan.results[i].region.bytes) return mismatched();
    result.outputs.push_back(
        Literal::fromMemory(shapeOf(plan.results[i]), std::as_bytes(std::span(reply.outputs[i]))));
  }
  return {};
}

// Hands the array's pages back to the system as they are copied, so that it is never held twice.
void moveInto(Literal array, std::span<std::byte> memory) {
  constexpr size_t kPiece = 1 << 22;
  const std::span<std::byte> bytes = array.bytes();
  if (!array.shape().isRowMajor()) return array.toMemory(memory);
  for (size_t done = 0; done < bytes.size();) {
    const size_t toBoundary = kPiece - reinterpret_cast<uintptr_t>(&bytes[done]) % kPiece;
    const std::span<std::byte> piece =
        bytes.subspan(done, std::min(toBoundary, bytes.size() - done));
    std::ranges::copy(piece, &memory[done]);
    if (piece.size() == kPiece) madvise(piece.data(), kPiece, MADV_DONTNEED);
    done += piece.size();
  }
}

Status runOnCpu(const Module& module, RunOptions& options, RunResult& result) {
  const bool simulated = options.target == Target::Simt;
  const Flavor flavor = simulated ? Flavor::Gpu : Flavor::Host;
  const auto start = Clock::now();
  Program program = HLO_TRY(makeProgram(module, flavor, options.device));
  const Plan& plan = program.plan;
  const auto backend =
      HLO_TRY(CpuBackend::create(simulated ? CpuBackend::Mode::Simt : CpuBackend::Mode::Host,
                                 plan.memoryBytes, options.blockSeed));
  const auto code = HLO_TRY(CpuProgram::create());
  for (const Program::Kernel& kernel : program.kernels) {
    const int64_t number = &kernel - program.kernels.data(), count = std::ssize(program.kernels);
    report(options, kCompiled * static_cast<double>(number) / static_cast<double>(count),
           fmt::format("compiling kernel {} of {}", number + 1, count));
    backend->addKernel(kernel.spec.symbol,
                       HLO_TRY(code->add(program.generate(kernel, flavor), flavor)));
  }
  result.timings.compileMs = millisecondsSince(start);
  result.timings.device = backend->deviceName();

  HLO_CHECK(writeConstants(plan, *backend));
  if (!options.inputs) HLO_CHECK(writeRandomArguments(plan, *backend));
  for (size_t i = 0; options.inputs && i < plan.arguments.size(); ++i) {
    Literal input = std::move((*options.inputs)[i]);
    input.setLayouts(shapeOf(plan.arguments[i]));
    moveInto(std::move(input), backend->memoryToFill(plan.arguments[i].region));
  }
  report(options, kCompiled, simulated ? "simulating" : "warming up");
  if (simulated) {
    describeKernels(plan, HLO_TRY(execute(plan, *backend, options.loopSeconds)), {},
                    result.timings);
  } else {
    const auto progress = [&](int64_t runs, double done) {
      report(options, kCompiled + (1 - kCompiled) * done, fmt::format("timing run {}", runs + 1));
    };
    const Measurements measured = HLO_TRY(measure(
        plan, *backend, {options.repeats, options.coldCache, options.loopSeconds, progress}));
    describeKernels(plan, measured.calls, measured, result.timings);
  }
  if (options.wantOutputs)
    for (const Array& array : plan.results)
      result.outputs.push_back(Literal::fromMemory(shapeOf(array), backend->memory(array.region)));
  // Last, since it overwrites the plan's memory.
  if (options.measuresCopy && !simulated)
    if (const Result<double> rate = backend->measureCopyBytesPerSecond())
      result.timings.copyBytesPerSecond = *rate;
  return {};
}

// Builds a value of this shape from the next of the flattened arrays.
Literal assemble(const Shape& shape, std::vector<Literal>::iterator& next) {
  if (!shape.isTuple()) return std::move(*next++);
  std::vector<Literal> elements;
  elements.reserve(shape.elements.size());
  for (const Shape& element : shape.elements) elements.push_back(assemble(element, next));
  return Literal::tuple(std::move(elements));
}

// A type that the runner cannot draw gets the values of an f32 or an s8.
Literal randomInput(const Shape& shape, uint64_t seed) {
  const ElementType type = isMachineType(componentType(shape.type)) ? shape.type
                           : isFloat(shape.type)                    ? ElementType::F32
                                                                    : ElementType::S8;
  if (!shape.isArray()) return Literal(shape);
  Literal drawn(shape.withType(type));
  RandomData({std::string(hloscope::spelling(type)), shape.dims, rowMajor(shape.rank())}, seed)
      .fill(drawn.bytes());
  return eval::convert(std::move(drawn), shape.type);
}

Result<std::vector<Literal>> randomInputs(const Module& module) {
  int64_t bytes = 0;
  for (const InstrId parameter : module.entry().parameters)
    bytes = saturatingAdd(bytes, module[parameter].shape.byteSize());
  HLO_CHECK(checkFreeMemory(bytes));
  std::vector<Literal> inputs;
  for (const Shape& shape : argumentShapes(module))
    inputs.push_back(randomInput(shape, inputs.size()));
  return inputs;
}

Status interpret(const Module& module, RunOptions& options, RunResult& result) {
  const EvalOptions evaluation{.elidedConstantsAreZero = true,
                               .maxLoopSeconds = options.loopSeconds};
  HLO_CHECK(checkEvaluable(module, evaluation));  // before gigabytes of inputs are drawn
  std::vector<Literal> inputs =
      options.inputs ? std::move(*options.inputs) : HLO_TRY(randomInputs(module));
  std::vector<Literal> arguments;
  auto next = inputs.begin();
  for (const InstrId parameter : module.entry().parameters)
    arguments.push_back(assemble(module[parameter].shape, next));
  const auto value = evaluate(module, std::move(arguments), evaluation);
  if (!value) return tl::unexpected<Error>(value.error());
  result.timings.device = processorName();
  if (options.wantOutputs)
    for (const Literal* leaf : leaves(*value)) result.outputs.push_back(*leaf);
  return {};
}

}  // namespace

std::string_view spelling(Target target) { return kTargetNames[static_cast<size_t>(target)]; }

std::optional<Target> targetFromSpelling(std::string_view name) {
  for (size_t i = 0; i < kTargetNames.size(); ++i)
    if (kTargetNames[i] == name) return static_cast<Target>(i);
  return std::nullopt;
}

Result<Gpu> findGpu(const std::string& runner) {
  RunnerReply reply = HLO_TRY(askRunner(runner, "--probe", ""));
  return Gpu{std::move(reply.device), reply.computeCapability};
}

Result<RunResult> run(const Module& module, RunOptions options) {
  RunResult result{.timings = {.target = std::string(spelling(options.target)),
                               .estimateDevice = options.device.name}};
  const auto isDrawn = [](const Shape& shape) { return isMachineType(componentType(shape.type)); };
  if (!options.inputs && !std::ranges::all_of(argumentShapes(module), isDrawn))
    options.inputs = HLO_TRY(randomInputs(module));
  switch (options.target) {
    case Target::Cuda: HLO_CHECK(runOnGpu(module, options, result)); break;
    case Target::Host:
    case Target::Simt: HLO_CHECK(runOnCpu(module, options, result)); break;
    case Target::Interpreter: HLO_CHECK(interpret(module, options, result)); break;
  }
  return result;
}

}  // namespace hloscope::gpu
