#include "gpu/codegen/math_library.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Module.h>
#include <numbers>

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

// glibc's vector expf drops to scalar code in every lane that underflows, and under an attention
// mask half of them do: a softmax then takes ten times as long. This one has no slow path.
//
// With n = round(x / ln 2) and r = x - n ln 2, exp(x) = 2^n exp(r). The series for exp(r) is cut
// where its terms fall below a tenth of f32's precision.
llvm::Value* inlineExp(llvm::IRBuilder<>& ir, llvm::Value* x) {
  llvm::Type* type = x->getType();
  llvm::Type* integer = type->getWithNewType(ir.getInt32Ty());
  const auto number = [&](double value) { return llvm::ConstantFP::get(type, value); };
  const auto multiplyAdd = [&](llvm::Value* a, llvm::Value* b, llvm::Value* c) {
    return ir.CreateIntrinsic(llvm::Intrinsic::fmuladd, {type}, {a, b, c});
  };
  // A NaN passes both. At -176, n is -254, so that both factors of 2^n below are exactly 0.
  x = ir.CreateSelect(ir.CreateFCmpOLT(x, number(-176)), number(-176), x);
  x = ir.CreateSelect(ir.CreateFCmpOGT(x, number(89)), number(89), x);

  // Adding 1.5 * 2^23 rounds to a whole number and leaves it in the low bits.
  llvm::Value* rounder = number(0x1.8p23);
  llvm::Value* shifted = multiplyAdd(x, number(std::numbers::log2e), rounder);
  llvm::Value* n = ir.CreateFSub(shifted, rounder);
  constexpr double kLn2High = 0x1.63p-1;  // so short that its product with n is exact
  llvm::Value* r = multiplyAdd(n, number(-kLn2High), x);
  r = multiplyAdd(n, number(kLn2High - std::numbers::ln2), r);
  llvm::Value* result = number(1.0 / 5040);
  for (const double factorial : {720, 120, 24, 6, 2, 1, 1})
    result = multiplyAdd(result, r, number(1 / factorial));

  // 2^n goes in as two factors, since near either end of the range it is no f32 itself.
  llvm::Value* power = ir.CreateBitCast(shifted, integer);
  power = ir.CreateSub(power, ir.CreateBitCast(rounder, integer));
  llvm::Value* half = ir.CreateAShr(power, 1);
  for (llvm::Value* exponent : {half, ir.CreateSub(power, half)}) {
    llvm::Value* biased = ir.CreateAdd(exponent, llvm::ConstantInt::get(integer, 127));
    result = ir.CreateFMul(result, ir.CreateBitCast(ir.CreateShl(biased, 23), type));
  }
  return result;
}

}  // namespace

llvm::Value* callMath(KernelBuilder& kernel, std::string_view name,
                      std::span<llvm::Value* const> operands) {
  const bool single = operands[0]->getType()->getScalarType()->isFloatTy();
  const std::string symbol =
      fmt::format("{}{}{}", kernel.onGpu() ? "__nv_" : "", name, single ? "f" : "");
  if (symbol == "expf") return inlineExp(kernel.ir(), operands[0]);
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
