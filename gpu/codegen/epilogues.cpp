#include "gpu/codegen/epilogues.h"

#include <numbers>

#include "gpu/codegen/element_loops.h"
#include "gpu/codegen/library_work.h"

namespace hloscope::gpu {
namespace {

llvm::Value* scaled(KernelBuilder& kernel, llvm::Value* value, ElementType type, double factor) {
  if (factor == 1) return value;
  llvm::Value* wide = llvm::ConstantFP::get(kernel.ir().getDoubleTy(), factor);
  return emitBinary(kernel, Op::Multiply, type, value,
                    emitConvert(kernel, wide, ElementType::F64, type));
}

llvm::Value* activate(KernelBuilder& kernel, Activation activation, ElementType type,
                      llvm::Value* x) {
  auto& ir = kernel.ir();
  switch (activation) {
    case Activation::None: return x;
    case Activation::Relu:
      return emitBinary(kernel, Op::Maximum, type, x, llvm::Constant::getNullValue(x->getType()));
    case Activation::Silu: return ir.CreateFMul(x, emitFloatUnary(kernel, Op::Logistic, x));
    case Activation::Gelu: {  // (1 + tanh(u)) / 2 is logistic(2u)
      llvm::Value* cube = scaled(kernel, ir.CreateFMul(ir.CreateFMul(x, x), x), type, 0.044715);
      llvm::Value* twice = scaled(kernel, ir.CreateFAdd(x, cube), type,
                                  2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi);
      return ir.CreateFMul(x, emitFloatUnary(kernel, Op::Logistic, twice));
    }
  }
  llvm_unreachable("there is no other activation");
}

llvm::Value* scaledInput(ElementEmitter& elements, const Instruction& fft, const Indices& index) {
  const Instruction& input = elements.kernel().module().operand(fft, 0);
  const int64_t length = product(listAttribute(fft.attrs, "fft_length").value());
  return scaled(elements.kernel(), elements.element({input.id}, index), input.shape.type,
                1 / static_cast<double>(length));
}

}  // namespace

llvm::Value* libraryElement(ElementEmitter& elements, ValueRef value, const Indices& index) {
  KernelBuilder& kernel = elements.kernel();
  const Module& module = kernel.module();
  const Instruction& call = module[value.id];
  if (value.leaf == kScaledInput) return scaledInput(elements, call, index);
  const LibraryWork work = libraryWorkOf(module, call).value();
  if (value.leaf == kWindows) return windowTerm(elements, call, work.convolution.value(), index);
  if (value.leaf == kFilters) return filterTerm(elements, call, work.convolution.value(), index);
  if (value.leaf == kBeforeEpilogue)
    return work.convolution ? convolutionInLoop(elements, call, *work.convolution, index)
                            : dotInLoop(elements, call, work.lhs, work.rhs, index);

  const ElementType type = computeType(leafOf(module, {call.id}).type);
  llvm::Value* sum =
      scaled(kernel, elements.element({call.id, kBeforeEpilogue}, index), type, work.alpha);
  const auto add = [&](InstrId term, const Indices& at, double factor) {
    llvm::Value* given =
        emitConvert(kernel, elements.element({term}, at), module[term].shape.type, type);
    sum = emitBinary(kernel, Op::Add, type, sum, scaled(kernel, given, type, factor));
  };
  if (work.addend != InstrId::None) add(work.addend, index, work.beta);
  if (work.bias != InstrId::None) add(work.bias, {index[work.biasDimension]}, 1);
  if (value.leaf == 0) sum = activate(kernel, work.activation, type, sum);
  return emitConvert(kernel, sum, type, leafOf(module, value).type);
}

}  // namespace hloscope::gpu
