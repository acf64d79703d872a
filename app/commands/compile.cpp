#include <filesystem>

#include "app/commands/input.h"
#include "app/commands/runnable.h"
#include "app/commands/session_input.h"
#include "core/support/files.h"
#include "gpu/compile/compiler.h"
#include "passes/lowering/lowering.h"

namespace hloscope {
namespace {

Status writeKernels(const Module& module, const Device& device, const CompileArguments& arguments) {
  const bool ptx = arguments.emit == "ptx";
  const auto kernels = HLO_TRY(gpu::compileKernels(
      module, device, ptx ? gpu::KernelLanguage::Ptx : gpu::KernelLanguage::Llvm));
  std::error_code error;
  std::filesystem::create_directories(arguments.output, error);
  if (error) return fail("cannot make the folder {}: {}", arguments.output, error.message());
  for (const auto& [name, text] : kernels)
    HLO_CHECK(writeFile(fmt::format("{}/{}.{}", arguments.output, name, ptx ? "ptx" : "ll"), text));
  return {};
}

Status compile(const ModulePtr& given, const PipelineOptions& passes,
               std::optional<std::vector<Literal>> inputs, const CompileArguments& arguments) {
  const ModulePtr module = HLO_TRY(makeRunnable(given, passes));
  if (arguments.emit != "bundle") return writeKernels(*module, passes.device, arguments);
  const gpu::Bundle bundle = HLO_TRY(gpu::compileBundle(*module, passes.device, std::move(inputs)));
  return writeOutput(arguments.output, gpu::encodeBundle(bundle));
}

}  // namespace

int compileCommand(const CompileArguments& arguments) {
  Result<PipelineOptions> passes = pipelineOptions(arguments.pipeline);
  if (!passes) return reportError("hloscope", passes.error());
  const std::optional<Input> input = openInput(arguments);
  if (!input) return kExitBadInput;
  if (input->saved) passes = pipelineOptions(arguments.pipeline, *input);
  if (!passes) return reportError(arguments.path, passes.error());
  const ModulePtr module = lowerForRunning(input->module);
  auto inputs = readInputs(arguments.inputs, *module);
  if (!inputs) return reportError("hloscope", inputs.error());
  warnOfElidedConstants(input->path, *module);
  const Status compiled = compile(module, *passes, std::move(*inputs), arguments);
  return compiled ? kExitDone : reportError(input->path, compiled.error());
}

}  // namespace hloscope
