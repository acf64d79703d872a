#include "tests/gpu/agreement.h"

#include "tests/support/fixtures.h"

namespace hloscope::test {

std::string disagreement(const Module& reference, const Module& compiled, gpu::Target target,
                         double tolerance, std::optional<std::vector<Literal>> inputs) {
  if (!inputs) inputs = flatten(Literal::tuple(randomArguments(reference, 7)));
  gpu::RunOptions options{
      .target = gpu::Target::Interpreter, .inputs = inputs, .wantOutputs = true, .repeats = 1};
  const auto want = gpu::run(reference, options);
  if (!want) return "interpreter: " + want.error().message;
  options.target = target;
  const auto got = gpu::run(compiled, options);
  const std::string problem =
      got ? test::mismatch(got->outputs, want->outputs, tolerance, tolerance) : got.error().message;
  return problem.empty() ? problem : fmt::format("{}: {}", spelling(target), problem);
}

std::string disagreement(const std::string& text, double tolerance,
                         const std::optional<std::vector<Literal>>& inputs) {
  const ModulePtr module = parse(text);
  for (const gpu::Target target : {gpu::Target::Host, gpu::Target::Simt})
    if (auto problem = disagreement(*module, *module, target, tolerance, inputs); !problem.empty())
      return fmt::format("{}\n{}", problem, text);
  return {};
}

}  // namespace hloscope::test
