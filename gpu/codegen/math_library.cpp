#include "gpu/codegen/math_library.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Module.h>

#include "gpu/codegen/host_cpu.h"

namespace hloscope::gpu {
namespace {

llvm::Value* callPure(KernelBuilder& kernel, const std::string& symbol,
                      llvm::ArrayRef<llvm::Value*> operands) {
  llvm::Type* type = operands[0]->getType();
  const std::vector<llvm::Type*> parameters(operands.size(), type);
  llvm::CallInst* call =
      kernel.ir().CreateCall(kernel.code().module->getOrInsertFunction(
                                 symbol, llvm::FunctionType::get(type, parameters, false)),
                             operands);
  // Nothing reads errno, so the optimiser may hoist and merge these calls.
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(llvm::Attribute::WillReturn);
  return call;
}

// Cuts the lanes into pieces of the library's width. The last repeats a lane to fill up.
llvm::Value* callInPieces(KernelBuilder& kernel, const VectorFunction& function,
                          std::span<llvm::Value* const> operands) {
  const int lanes = static_cast<int>(KernelBuilder::lanesOf(operands[0]));
  std::vector<llvm::Value*> results;
  for (int first = 0; first < lanes; first += function.lanes) {
    std::vector<int> mask(function.lanes);
    for (int i = 0; i < function.lanes; ++i) mask[i] = std::min(first + i, lanes - 1);
    std::vector<llvm::Value*> piece;
    for (llvm::Value* operand : operands)
      piece.push_back(kernel.ir().CreateShuffleVector(operand, mask));
    results.push_back(callPure(kernel, function.symbol, piece));
  }
  llvm::Value* all =
      results.size() == 1 ? results.front() : llvm::concatenateVectors(kernel.ir(), results);
  return kernel.ir().CreateShuffleVector(all, llvm::createSequentialMask(0, lanes, 0));
}

}  // namespace

llvm::Value* callMath(KernelBuilder& kernel, std::string_view name,
                      std::span<llvm::Value* const> operands) {
  const bool single = operands[0]->getType()->getScalarType()->isFloatTy();
  const std::string symbol =
      fmt::format("{}{}{}", kernel.onGpu() ? "__nv_" : "", name, single ? "f" : "");
  const int64_t lanes = KernelBuilder::lanesOf(operands[0]);
  if (!kernel.onGpu() && lanes > 1)
    if (const auto function = findVectorFunction(symbol, single ? 4 : 8, operands.size()))
      return callInPieces(kernel, *function, operands);
  return kernel.fromLanes(lanes, [&](int64_t lane) {
    std::vector<llvm::Value*> scalars;
    for (llvm::Value* operand : operands) scalars.push_back(kernel.laneOf(operand, lane));
    return callPure(kernel, symbol, scalars);
  });
}

}  // namespace hloscope::gpu
