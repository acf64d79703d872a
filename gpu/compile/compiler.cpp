#include "gpu/compile/compiler.h"

#include "core/ir/entry_arrays.h"
#include "gpu/codegen/ptx.h"
#include "gpu/compile/planner.h"

namespace hloscope::gpu {

Result<Bundle> compileBundle(const Module& module, const Device& device,
                             std::optional<std::vector<Literal>> inputs) {
  Bundle bundle{.computeCapability = HLO_TRY(ptxArchitectureFor(device.computeCapability))};
  Program program = HLO_TRY(makeProgram(module, Flavor::Gpu, device));
  for (const Program::Kernel& kernel : program.kernels) {
    KernelCode code = program.generate(kernel, Flavor::Gpu);
    bundle.ptx[code.symbol] = HLO_TRY(toPtx(code, bundle.computeCapability));
  }
  bundle.plan = std::move(program.plan);
  if (!inputs) return bundle;

  const std::vector<Shape> shapes = argumentShapes(module);
  bundle.inputs.emplace();
  for (size_t i = 0; i < shapes.size(); ++i) {
    Literal input = std::move((*inputs)[i]);
    input.setLayouts(shapes[i]);
    std::string& bytes = bundle.inputs->emplace_back(input.bytes().size(), '\0');
    input.toMemory(std::as_writable_bytes(std::span(bytes)));
  }
  return bundle;
}

Result<std::vector<KernelText>> compileKernels(const Module& module, const Device& device,
                                               KernelLanguage language) {
  const int architecture = HLO_TRY(ptxArchitectureFor(device.computeCapability));
  Program program = HLO_TRY(makeProgram(module, Flavor::Gpu, device));
  std::vector<KernelText> texts;
  for (const Program::Kernel& kernel : program.kernels) {
    KernelCode code = program.generate(kernel, Flavor::Gpu);
    std::string text =
        HLO_TRY((language == KernelLanguage::Ptx ? toPtx : toLlvmText)(code, architecture));
    texts.push_back({program.plan.launches[kernel.launch].name, std::move(text)});
  }
  return texts;
}

}  // namespace hloscope::gpu
