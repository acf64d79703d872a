#include "tests/gpu/agreement.h"

#include <QByteArray>

#include "gpu/runtime/cuda/toolkit.h"
#include "tests/support/fixtures.h"
#include "tests/support/random_module.h"

namespace hloscope::test {

std::vector<gpu::Target> compiledTargets() {
  if (!gpu::findToolkitFile("libdevice.10.bc")) return {gpu::Target::Host, gpu::Target::Simt};
  qputenv("LD_LIBRARY_PATH", programPath("doubles").c_str());
  return {gpu::Target::Host, gpu::Target::Simt, gpu::Target::Cuda};
}

std::string disagreement(const Module& reference, const Module& compiled, gpu::Target target,
                         std::optional<double> tolerance,
                         std::optional<std::vector<Literal>> inputs) {
  if (!inputs) inputs = flatten(Literal::tuple(randomArguments(reference, 7)));
  gpu::RunOptions options{
      .target = gpu::Target::Interpreter, .inputs = inputs, .wantOutputs = true, .repeats = 1};
  const auto want = gpu::run(reference, options);
  if (!want) return "interpreter: " + want.error().message;
  options.target = target;
  const auto got = gpu::run(compiled, options);
  std::string problem = got ? "" : got.error().message;
  for (size_t i = 0; problem.empty() && i < want->outputs.size(); ++i) {
    const auto [relative, absolute] = tolerance ? Tolerance{*tolerance, *tolerance}
                                                : wideTolerance(want->outputs[i].shape().type);
    problem = test::mismatch(std::span(&got->outputs.at(i), 1), std::span(&want->outputs[i], 1),
                             relative, absolute);
    if (!problem.empty()) problem = fmt::format("result {}: {}", i, problem);
  }
  return problem.empty() ? problem : fmt::format("{}: {}", spelling(target), problem);
}

std::string disagreement(const std::string& text, double tolerance,
                         const std::optional<std::vector<Literal>>& inputs) {
  const ModulePtr module = parse(text);
  for (const gpu::Target target : compiledTargets())
    if (auto problem = disagreement(*module, *module, target, tolerance, inputs); !problem.empty())
      return fmt::format("{}\n{}", problem, text);
  return {};
}

std::string launchKinds(const Module& module, gpu::Target target) {
  const auto result = gpu::run(module, {.target = target, .repeats = 1});
  if (!result) return result.error().message;
  std::vector<std::string> kinds;
  for (const KernelTiming& kernel : result->timings.kernels) kinds.push_back(kernel.kind);
  return kinds.empty() ? "none" : fmt::format("{}", fmt::join(kinds, " "));
}

}  // namespace hloscope::test
