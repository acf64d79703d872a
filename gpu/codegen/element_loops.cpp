#include "gpu/codegen/element_loops.h"

namespace hloscope::gpu {
namespace {

int64_t lanesOf(KernelBuilder& kernel, const Indices& index) {
  int64_t lanes = 1;
  for (const Index& part : index)
    if (kernel.algebra().varies(part)) lanes = KernelBuilder::lanesOf(kernel.valueOf(part));
  return lanes;
}

// A few terms are written out, so that their indices are constants.
void forEachTerm(KernelBuilder& kernel, const Dims& sizes,
                 llvm::function_ref<void(const Indices&)> body) {
  constexpr int64_t kMostWrittenOut = 9;
  const Shape terms = Shape::array(ElementType::S64, sizes);
  const auto visit = [&](const Index& term) { body(kernel.algebra().indexAt(terms, term)); };
  if (terms.elementCount() > kMostWrittenOut) return kernel.loop(terms.elementCount(), visit);
  for (int64_t term = 0; term < terms.elementCount(); ++term) visit(term);
}

Dims sizesOf(const Window& window) {
  Dims sizes;
  for (const WindowDim& dim : window) sizes.push_back(dim.size);
  return sizes;
}

// An element that a window covers, unless padding or dilation lies there.
struct Covered {
  Indices index;
  llvm::Value* exists;
};

Covered cover(KernelBuilder& kernel, const Window& window, const Dims& inputSizes,
              const Indices& position, const Indices& offset) {
  Covered covered{.exists = kernel.ir().getTrue()};
  for (size_t i = 0; i < window.size(); ++i) {
    const WindowDim& dim = window[i];
    const auto [at, between] = kernel.algebra().divide(
        position[i] * dim.stride + offset[i] * dim.windowDilation - dim.padLow, dim.baseDilation);
    covered.exists = kernel.both(covered.exists, kernel.inBounds(at, inputSizes[i]));
    covered.exists = kernel.both(covered.exists, kernel.inBounds(between, 1));
    covered.index.push_back(at);
  }
  return covered;
}

Values reducedInputs(ElementEmitter& elements, const Instruction& reduce, const Indices& index) {
  Values inputs;
  for (size_t i = 0; i < reduce.operands.size() / 2; ++i)
    inputs.push_back(elements.element({reduce.operands[i]}, index));
  return inputs;
}

llvm::Value* rememberAll(KernelBuilder& kernel, ValueRef value, const Indices& index,
                         const Values& results) {
  for (int64_t leaf = 0; leaf < std::ssize(results); ++leaf)
    kernel.remember({{value.id, leaf}, index}, results[leaf]);
  return results[value.leaf];
}

// Adds up products of the instruction's first two operands.
class SumOfProducts {
 public:
  SumOfProducts(ElementEmitter& elements, const Instruction& instruction, const Indices& index)
      : elements_(elements),
        kernel_(elements.kernel()),
        instruction_(instruction),
        type_(computeType(leaves(instruction.shape).front()->type)),
        sum_(kernel_, {llvm::Constant::getNullValue(kernel_.registerType(type_))},
             lanesOf(kernel_, index)) {}

  void add(const std::array<Indices, 2>& sources, llvm::Value* exists) {
    Values factors;
    for (size_t side = 0; side < 2; ++side) {
      const Instruction& operand = kernel_.module().operand(instruction_, side);
      factors.push_back(emitConvert(kernel_, elements_.element({operand.id}, sources[side]),
                                    operand.shape.type, type_));
    }
    llvm::Value* product = emitBinary(kernel_, Op::Multiply, type_, factors[0], factors[1]);
    llvm::Value* before = total();
    sum_.set(
        {kernel_.select(exists, emitBinary(kernel_, Op::Add, type_, before, product), before)});
  }

  llvm::Value* total() const { return sum_.get()[0]; }

 private:
  ElementEmitter& elements_;
  KernelBuilder& kernel_;
  const Instruction& instruction_;
  ElementType type_;
  RunningValues sum_;
};

// The place among a window's elements, counted row by row, of the one that `select` picks.
llvm::Value* selectInWindow(ElementEmitter& elements, const Instruction& instruction,
                            const Window& window, const Indices& position, int64_t lanes) {
  KernelBuilder& kernel = elements.kernel();
  auto& ir = kernel.ir();
  const Instruction& operand = kernel.module().operand(instruction, 0);
  const Shape offsets = Shape::array(ElementType::S64, sizesOf(window));
  llvm::Value* none = ir.getInt32(UINT32_MAX);
  RunningValues best(
      kernel, {llvm::Constant::getNullValue(kernel.registerType(operand.shape.type)), none}, lanes);
  forEachTerm(kernel, offsets.dims, [&](const Indices& offset) {
    const Covered covered = cover(kernel, window, operand.shape.dims, position, offset);
    llvm::Value* candidate = elements.element({operand.id}, covered.index);
    const Values held = best.get();
    llvm::Value* keeps = emitScalarCall(kernel, instruction.callees[0], {held[0], candidate})[0];
    keeps = kernel.both(ir.CreateIsNotNeg(held[1]), keeps);
    llvm::Value* takes = kernel.both(covered.exists, ir.CreateNot(keeps));
    llvm::Value* place = kernel.valueOf(kernel.algebra().position(offsets, offset));
    best.set({kernel.select(takes, candidate, held[0]),
              kernel.select(takes, ir.CreateTrunc(place, ir.getInt32Ty()), held[1])});
  });
  return best.get()[1];
}

// One of the products that a convolution adds up: a place in the window, and an input feature.
struct Term {
  Indices offset;
  Index feature;
  llvm::Value* exists;
};

Term termAt(KernelBuilder& kernel, const Convolution& convolution, const Shape& filter,
            const Index& number) {
  const int64_t features = filter.dims[convolution.kernel.feature];
  const Shape taps = Shape::array(ElementType::S64, sizesOf(convolution.window));
  const auto [tap, feature] = kernel.algebra().divide(number, features);
  return {kernel.algebra().indexAt(taps, tap), feature,
          kernel.inBounds(number, taps.elementCount() * features)};
}

Indices filterIndex(const Convolution& convolution, const Index& filter, const Indices& offset,
                    const Index& feature) {
  Indices index(offset.size() + 2);
  index[convolution.kernel.batch] = filter;
  index[convolution.kernel.feature] = feature;
  for (size_t i = 0; i < offset.size(); ++i) {
    const WindowDim& dim = convolution.window[i];
    index[convolution.kernel.spatial[i]] = dim.reversed ? dim.size - 1 - offset[i] : offset[i];
  }
  return index;
}

// At most one of the two group counts is above 1.
Indices inputIndex(const Convolution& convolution, const Shape& input, const Index& group,
                   const Index& batch, const Indices& covered, const Index& feature) {
  Indices index(input.rank());
  const auto within = [&](int64_t dim, int64_t groups, const Index& own) {
    index[dim] = groups == 1 ? own : group * (input.dims[dim] / groups) + own;
  };
  within(convolution.input.batch, convolution.batchGroups, batch);
  within(convolution.input.feature, convolution.featureGroups, feature);
  place(index, convolution.input.spatial, covered);
  return index;
}

int64_t filtersInGroup(const Convolution& convolution, const Shape& filter) {
  return filter.dims[convolution.kernel.batch] /
         (convolution.featureGroups * convolution.batchGroups);
}

llvm::Value* zeroUnless(KernelBuilder& kernel, llvm::Value* exists, llvm::Value* value) {
  return kernel.select(exists, value, llvm::Constant::getNullValue(value->getType()));
}

}  // namespace

llvm::Value* reduceInLoop(ElementEmitter& elements, ValueRef value, const Indices& index) {
  KernelBuilder& kernel = elements.kernel();
  const Instruction& reduce = kernel.module()[value.id];
  const Shape& input = kernel.module().operand(reduce, 0).shape;
  Dims reduced = reduce.attrs.dimensions;
  std::ranges::sort(reduced);
  const Shape terms = subspace(input, reduced);
  Indices source(input.rank());
  place(source, otherDims(input.rank(), reduced), index);

  const int64_t lanes = lanesOf(kernel, index);
  const Reducer reducer = elements.reducerOf(reduce);
  RunningValues totals(kernel, reducer.start(), lanes);
  const auto addTerm = [&](RunningValues& into, const Indices& term) {
    place(source, reduced, term);
    const Values inputs = reducer.admit(reducedInputs(elements, reduce, source));
    into.set(reducer.combine(into.get(), inputs));
  };
  // A long sum goes in blocks, or its total would outgrow the precision of its terms.
  const int64_t count = terms.elementCount();
  const int64_t block = std::max<int64_t>(256, std::lround(std::sqrt(count)));
  if (count <= block) {
    forEachTerm(kernel, terms.dims, [&](const Indices& term) { addTerm(totals, term); });
  } else {
    kernel.loop(ceilDivide(count, block), [&](const Index& which) {
      RunningValues part(kernel, reducer.start(), lanes);
      kernel.loop(which * block, (which + 1) * block, count, 1,
                  [&](const Index& term) { addTerm(part, kernel.algebra().indexAt(terms, term)); });
      totals.set(reducer.combine(totals.get(), part.get()));
    });
  }
  return rememberAll(kernel, value, index, reducer.finish(totals.get()));
}

llvm::Value* reduceWindowInLoop(ElementEmitter& elements, ValueRef value, const Indices& index) {
  KernelBuilder& kernel = elements.kernel();
  const Instruction& reduce = kernel.module()[value.id];
  const Window window = windowOf(reduce.attrs).value();
  const Reducer reducer = elements.reducerOf(reduce);
  RunningValues totals(kernel, reducer.start(), lanesOf(kernel, index));
  forEachTerm(kernel, sizesOf(window), [&](const Indices& offset) {
    const Covered covered =
        cover(kernel, window, kernel.module().operand(reduce, 0).shape.dims, index, offset);
    const Values inputs = reducer.admit(reducedInputs(elements, reduce, covered.index));
    totals.setWhere(covered.exists, reducer.combine(totals.get(), inputs));
  });
  return rememberAll(kernel, value, index, reducer.finish(totals.get()));
}

// Asks each window that covers the element whether it picks it, so that no two threads write to one
// place.
llvm::Value* selectAndScatterInLoop(ElementEmitter& elements, const Instruction& instruction,
                                    const Indices& index) {
  KernelBuilder& kernel = elements.kernel();
  IndexAlgebra& algebra = kernel.algebra();
  const Window window = windowOf(instruction.attrs).value();
  const Instruction& source = kernel.module().operand(instruction, 1);
  const Shape offsets = Shape::array(ElementType::S64, sizesOf(window));
  Dims reach;
  for (const WindowDim& dim : window)
    reach.push_back(ceilDivide((dim.size - 1) * dim.windowDilation + 1, dim.stride));

  const int64_t lanes = lanesOf(kernel, index);
  RunningValues total(kernel, {elements.element({instruction.operands[2]}, {})}, lanes);
  forEachTerm(kernel, reach, [&](const Indices& step) {
    Indices position, offset;
    llvm::Value* covers = kernel.ir().getTrue();
    for (size_t i = 0; i < window.size(); ++i) {
      const WindowDim& dim = window[i];
      const Index back = reach[i] - 1 - step[i];
      const auto [last, into] =
          algebra.divide(index[i] * dim.baseDilation + dim.padLow, dim.stride);
      const auto [own, between] = algebra.divide(into + back * dim.stride, dim.windowDilation);
      position.push_back(last - back);
      offset.push_back(own);
      covers = kernel.both(covers, kernel.inBounds(position.back(), source.shape.dims[i]));
      covers = kernel.both(covers, kernel.inBounds(own, dim.size));
      covers = kernel.both(covers, kernel.inBounds(between, 1));
    }
    const auto addIfPicked = [&] {
      llvm::Value* own = kernel.valueOf(algebra.position(offsets, offset));
      std::array places{selectInWindow(elements, instruction, window, position, lanes),
                        kernel.ir().CreateTrunc(own, own->getType()->getWithNewBitWidth(32))};
      kernel.matchLanes(places);
      llvm::Value* picked = kernel.both(covers, kernel.ir().CreateICmpEQ(places[0], places[1]));
      const Values terms{total.get()[0], elements.element({source.id}, position)};
      total.setWhere(picked, emitScalarCall(kernel, instruction.callees[1], terms));
    };
    if (KernelBuilder::lanesOf(covers) == 1)
      kernel.when(covers, addIfPicked);
    else
      addIfPicked();
  });
  return total.get()[0];
}

llvm::Value* dotInLoop(ElementEmitter& elements, const Instruction& dot, const DotSide& lhs,
                       const DotSide& rhs, const Indices& index) {
  KernelBuilder& kernel = elements.kernel();
  const std::array sides{&lhs, &rhs};
  std::array<Indices, 2> sources;
  size_t next = lhs.batch.size();
  for (size_t side = 0; side < 2; ++side) {
    sources[side].resize(kernel.module().operand(dot, side).shape.rank());
    const Dims free = sides[side]->free(std::ssize(sources[side]));
    place(sources[side], sides[side]->batch, index);
    place(sources[side], free, std::span(index).subspan(next));
    next += free.size();
  }
  SumOfProducts sum(elements, dot, index);
  const Shape terms = subspace(kernel.module().operand(dot, 0).shape, lhs.contracting);
  forEachTerm(kernel, terms.dims, [&](const Indices& term) {
    for (size_t side = 0; side < 2; ++side) place(sources[side], sides[side]->contracting, term);
    sum.add(sources, kernel.ir().getTrue());
  });
  return sum.total();
}

llvm::Value* convolutionInLoop(ElementEmitter& elements, const Instruction& instruction,
                               const Convolution& convolution, const Indices& index) {
  KernelBuilder& kernel = elements.kernel();
  const Shape& input = kernel.module().operand(instruction, 0).shape;
  const Shape& filter = kernel.module().operand(instruction, 1).shape;
  const Index& ownFilter = index[convolution.output.feature];
  const Index group =
      kernel.algebra().divide(ownFilter, filtersInGroup(convolution, filter)).quotient;
  Indices position;
  for (const int64_t dim : convolution.output.spatial) position.push_back(index[dim]);

  SumOfProducts sum(elements, instruction, index);
  forEachTerm(kernel, sizesOf(convolution.window), [&](const Indices& offset) {
    const Covered covered =
        cover(kernel, convolution.window, subspace(input, convolution.input.spatial).dims, position,
              offset);
    kernel.loop(filter.dims[convolution.kernel.feature], [&](const Index& feature) {
      sum.add({inputIndex(convolution, input, group, index[convolution.output.batch], covered.index,
                          feature),
               filterIndex(convolution, ownFilter, offset, feature)},
              covered.exists);
    });
  });
  return sum.total();
}

llvm::Value* windowTerm(ElementEmitter& elements, const Instruction& instruction,
                        const Convolution& convolution, const Indices& index) {
  KernelBuilder& kernel = elements.kernel();
  const Module& module = kernel.module();
  const Shape& input = module.operand(instruction, 0).shape;
  Dims rows = convolution.output.spatial;
  rows.insert(rows.begin(), convolution.output.batch);
  const Indices row =
      kernel.algebra().indexAt(subspace(leafOf(module, {instruction.id}), rows), index[1]);
  const Term term = termAt(kernel, convolution, module.operand(instruction, 1).shape, index[2]);
  const Covered covered =
      cover(kernel, convolution.window, subspace(input, convolution.input.spatial).dims,
            {row.begin() + 1, row.end()}, term.offset);
  llvm::Value* value = elements.element(
      {instruction.operands[0]},
      inputIndex(convolution, input, index[0], row[0], covered.index, term.feature));
  return zeroUnless(kernel, kernel.both(term.exists, covered.exists), value);
}

llvm::Value* filterTerm(ElementEmitter& elements, const Instruction& instruction,
                        const Convolution& convolution, const Indices& index) {
  KernelBuilder& kernel = elements.kernel();
  const Shape& filter = kernel.module().operand(instruction, 1).shape;
  const Term term = termAt(kernel, convolution, filter, index[2]);
  const Index own = index[0] * filtersInGroup(convolution, filter) + index[1];
  return zeroUnless(kernel, term.exists,
                    elements.element({instruction.operands[1]},
                                     filterIndex(convolution, own, term.offset, term.feature)));
}

}  // namespace hloscope::gpu
