#include "gpu/compile/compiler.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include "core/ir/entry_arrays.h"
#include "gpu/codegen/ptx.h"
#include "gpu/compile/planner.h"

namespace hloscope::gpu {
namespace {

// The text of each kernel. They have an LLVM context each, so all cores can work on them.
Result<std::vector<std::string>> translate(Program& program, KernelLanguage language,
                                           int architecture) {
  std::vector<Result<std::string>> texts(program.kernels.size());
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t number = next++; number < texts.size(); number = next++) {
      KernelCode code = program.generate(program.kernels[number], Flavor::Gpu);
      texts[number] = (language == KernelLanguage::Ptx ? toPtx : toLlvmText)(code, architecture);
    }
  };
  constexpr size_t kMostThreads = 16;
  const size_t threads =
      std::min({size_t{std::thread::hardware_concurrency()}, kMostThreads, texts.size()});
  std::vector<std::future<void>> others;
  while (others.size() + 1 < threads) others.push_back(std::async(work));
  work();
  for (std::future<void>& other : others) other.get();
  std::vector<std::string> all;
  all.reserve(texts.size());
  for (Result<std::string>& text : texts) all.push_back(HLO_TRY(std::move(text)));
  return all;
}

}  // namespace

Result<Bundle> compileBundle(const Module& module, const Device& device,
                             std::optional<std::vector<Literal>> inputs) {
  Bundle bundle{.computeCapability = HLO_TRY(ptxArchitectureFor(device.computeCapability))};
  Program program = HLO_TRY(makeProgram(module, Flavor::Gpu, device));
  auto texts = HLO_TRY(translate(program, KernelLanguage::Ptx, bundle.computeCapability));
  for (size_t i = 0; i < texts.size(); ++i)
    bundle.ptx[program.kernels[i].spec.symbol] = std::move(texts[i]);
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
  for (std::string& text : HLO_TRY(translate(program, language, architecture)))
    texts.push_back(
        {program.plan.launches[program.kernels[texts.size()].launch].name, std::move(text)});
  return texts;
}

}  // namespace hloscope::gpu
