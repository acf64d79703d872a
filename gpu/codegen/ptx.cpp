#include "gpu/codegen/ptx.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <mutex>

#include "gpu/codegen/optimizer.h"
#include "gpu/runtime/cuda/toolkit.h"

namespace hloscope::gpu {
namespace {

constexpr const char* kTriple = "nvptx64-nvidia-cuda";

std::unique_ptr<llvm::TargetMachine> makeMachine(int architecture) {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  });
  std::string unused;
  // PTX 8.0 is what CUDA 12.0 reads.
  return std::unique_ptr<llvm::TargetMachine>(
      llvm::TargetRegistry::lookupTarget(kTriple, unused)
          ->createTargetMachine(kTriple, fmt::format("sm_{}", architecture), "+ptx80", {},
                                std::nullopt, std::nullopt, llvm::CodeGenOptLevel::Aggressive));
}

void markAsKernel(KernelCode& code, const llvm::TargetMachine& machine) {
  llvm::Module& module = *code.module;
  module.setTargetTriple(kTriple);
  module.setDataLayout(machine.createDataLayout());
  llvm::Function* kernel = module.getFunction(code.symbol);
  kernel->setCallingConv(llvm::CallingConv::PTX_Kernel);
  const auto annotate = [&](const char* key, int64_t value) {
    llvm::LLVMContext& context = module.getContext();
    auto* number = llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), value);
    module.getOrInsertNamedMetadata("nvvm.annotations")
        ->addOperand(llvm::MDNode::get(
            context, {llvm::ValueAsMetadata::get(kernel), llvm::MDString::get(context, key),
                      llvm::ValueAsMetadata::get(number)}));
  };
  annotate("kernel", 1);
  annotate("maxntidx", code.threads);  // so that ptxas keeps the registers within a block's share
  annotate("minctasm", 1);             // and never spills to fit more blocks on a core
}

Status linkLibdevice(KernelCode& code) {
  llvm::Module& module = *code.module;
  const auto needed = std::ranges::find_if(module, [](const llvm::Function& function) {
    return function.getName().starts_with("__nv_");
  });
  if (needed == module.end()) return {};
  static const auto path = findToolkitFile("libdevice.10.bc");
  if (!path)
    return fail("{} calls {} from CUDA's libdevice.10.bc, which was not found. {}", code.symbol,
                needed->getName().str(), kHowToGetToolkit);
  static const auto file = llvm::MemoryBuffer::getFile(path->string());
  if (!file) return fail("cannot read {}: {}", path->string(), file.getError().message());

  // Lazily, since parsing all of it would take longer than the rest of the compilation.
  auto library = llvm::getLazyBitcodeModule((*file)->getMemBufferRef(), *code.context,
                                            /*ShouldLazyLoadMetadata=*/true);
  if (!library)
    return fail("cannot read {}: {}", path->string(), llvm::toString(library.takeError()));
  (*library)->setTargetTriple(kTriple);
  (*library)->setDataLayout(module.getDataLayout());
  if (llvm::Linker::linkModules(module, std::move(*library), llvm::Linker::LinkOnlyNeeded))
    return fail("cannot link {} with {}", code.symbol, path->string());
  for (llvm::GlobalObject& global : module.global_objects())
    if (!global.isDeclaration() && global.getName() != code.symbol)
      global.setLinkage(llvm::GlobalValue::InternalLinkage);
  return {};
}

}  // namespace

Result<int> ptxArchitectureFor(int computeCapability) {
  for (const int architecture : {90, 89, 87, 86, 80, 75, 70})
    if (architecture <= computeCapability) return architecture;
  return fail("the GPU is sm_{}, and the kernels need sm_70 or later", computeCapability);
}

Result<std::string> toPtx(KernelCode& code, int architecture) {
  const auto machine = makeMachine(architecture);
  markAsKernel(code, *machine);
  HLO_CHECK(linkLibdevice(code));
  HLO_CHECK(optimize(*code.module, *machine));
  llvm::SmallString<0> text;
  {
    llvm::raw_svector_ostream stream(text);
    llvm::legacy::PassManager passes;
    machine->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::AssemblyFile);
    passes.run(*code.module);
  }
  return std::string(text);
}

Result<std::string> toLlvmText(KernelCode& code, int architecture) {
  const auto machine = makeMachine(architecture);
  markAsKernel(code, *machine);
  HLO_CHECK(optimize(*code.module, *machine));
  std::string text;
  llvm::raw_string_ostream stream(text);
  code.module->print(stream, nullptr);
  return text;
}

}  // namespace hloscope::gpu
