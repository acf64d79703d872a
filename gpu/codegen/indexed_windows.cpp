#include "gpu/codegen/indexed_windows.h"

namespace hloscope::gpu {
namespace {

// `index` is in a gather's result or a scatter's updates, and `sizes` are the window's.
ScatterTarget locate(ElementEmitter& elements, const Indexing& indexing, const Shape& operand,
                     const Instruction& starts, const Dims& sizes, const Indices& index) {
  KernelBuilder& kernel = elements.kernel();
  Indices ofStart;
  for (const int64_t dim : otherDims(std::ssize(index), indexing.windowDims))
    ofStart.push_back(index[dim]);
  const bool hasVectors = indexing.indexVectorDim < starts.shape.rank();
  if (hasVectors) ofStart.emplace(ofStart.begin() + indexing.indexVectorDim);

  ScatterTarget target{Indices(operand.rank()), kernel.ir().getTrue()};
  const Dims spanned = spannedDimensions(indexing, operand.rank());
  for (size_t i = 0; i < spanned.size(); ++i)
    target.index[spanned[i]] = index[indexing.windowDims[i]];
  for (size_t i = 0; i < indexing.operandBatching.size(); ++i)
    target.index[indexing.operandBatching[i]] = ofStart[indexing.indexBatching[i]];
  for (int64_t i = 0; i < std::ssize(indexing.startDims); ++i) {
    const int64_t dim = indexing.startDims[i];
    if (hasVectors) ofStart[indexing.indexVectorDim] = i;
    const WindowStart start = clampStart(kernel, elements.element({starts.id}, ofStart),
                                         starts.shape.type, operand.dims[dim] - sizes[dim]);
    target.index[dim] = target.index[dim] + start.at;
    target.fits = kernel.both(target.fits, start.fits);
  }
  return target;
}

}  // namespace

WindowStart clampStart(KernelBuilder& kernel, llvm::Value* start, ElementType type, int64_t last) {
  auto& ir = kernel.ir();
  last = std::max<int64_t>(last, 0);
  const bool narrow = bitWidth(type) <= 32 && last <= INT32_MAX;
  const ElementType wide = isSigned(type) ? (narrow ? ElementType::S32 : ElementType::S64)
                                          : (narrow ? ElementType::U32 : ElementType::U64);
  start = emitConvert(kernel, start, type, wide);
  const auto number = [&](int64_t value) {
    return llvm::ConstantInt::get(start->getType(), value);
  };
  llvm::Value* moved = emitBinary(kernel, Op::Maximum, wide, start, number(0));
  moved = emitBinary(kernel, Op::Minimum, wide, moved, number(last));
  return {kernel.variable(moved, {0, last}), ir.CreateICmpEQ(moved, start)};
}

Dims spannedDimensions(const Indexing& indexing, int64_t operandRank) {
  Dims dropped = indexing.collapsedDims;
  dropped.insert(dropped.end(), indexing.operandBatching.begin(), indexing.operandBatching.end());
  return otherDims(operandRank, dropped);
}

Indices gatherSource(ElementEmitter& elements, const Instruction& gather, const Indices& index) {
  const Module& module = elements.kernel().module();
  const Indexing indexing = gatherOf(gather.attrs).value();
  return locate(elements, indexing, module.operand(gather, 0).shape, module.operand(gather, 1),
                indexing.sliceSizes, index)
      .index;
}

ScatterTarget scatterTarget(ElementEmitter& elements, const Instruction& scatter,
                            const Indices& index) {
  const Module& module = elements.kernel().module();
  const Indexing indexing = scatterOf(scatter.attrs).value();
  const Shape &operand = module.operand(scatter, 0).shape,
              &updates = module[scatter.operands.back()].shape;
  Dims sizes(operand.rank(), 1);
  const Dims spanned = spannedDimensions(indexing, operand.rank());
  for (size_t i = 0; i < spanned.size(); ++i)
    sizes[spanned[i]] = updates.dims[indexing.windowDims[i]];
  return locate(elements, indexing, operand, module.operand(scatter, scatter.operands.size() / 2),
                sizes, index);
}

}  // namespace hloscope::gpu
