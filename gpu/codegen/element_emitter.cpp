#include "gpu/codegen/element_emitter.h"

namespace hloscope::gpu {
namespace {

// Writes `parts` into the listed dimensions of `index`.
void place(Indices& index, const Dims& dims, std::span<const Index> parts) {
  for (size_t i = 0; i < dims.size(); ++i) index[dims[i]] = parts[i];
}

// A row-major array of just these dimensions, for counting through them.
Shape subspace(const Shape& shape, const Dims& dims) {
  Dims sizes;
  for (const int64_t dim : dims) sizes.push_back(shape.dims[dim]);
  return Shape::array(shape.type, std::move(sizes));
}

int64_t lanesOf(KernelBuilder& kernel, const Indices& index) {
  int64_t lanes = 1;
  for (const Index& part : index)
    if (kernel.algebra().varies(part)) lanes = KernelBuilder::lanesOf(kernel.valueOf(part));
  return lanes;
}

}  // namespace

ElementEmitter::ElementEmitter(KernelBuilder& kernel) : kernel_(kernel), module_(kernel.module()) {
  for (const Binding& input : kernel.spec().inputs) inputs_[input.value] = &input;
}

llvm::Value* ElementEmitter::known(const Request& request) const {
  const auto found = pinned_.find(request.first);
  return found != pinned_.end() ? found->second : kernel_.recall(request);
}

llvm::Value* ElementEmitter::element(ValueRef value, Indices index) {
  struct Frame {
    Request request;
    std::optional<Recipe> recipe;
  };
  const Request wanted{value, std::move(index)};
  // A fusion can be one chain of many thousand instructions, so this keeps its own stack.
  std::vector<Frame> stack{{wanted}};
  while (!stack.empty()) {
    Frame& top = stack.back();
    if (known(top.request) != nullptr) {
      stack.pop_back();
    } else if (top.recipe) {
      kernel_.remember(top.request, compute(top.request, *top.recipe));
    } else {
      const std::vector<Request> operands = top.recipe.emplace(recipeFor(top.request)).operands;
      for (auto operand = operands.rbegin(); operand != operands.rend(); ++operand)
        stack.push_back({*operand});
    }
  }
  return known(wanted);
}

ElementEmitter::Recipe ElementEmitter::recipeFor(const Request& request) {
  const auto& [value, index] = request;
  const Instruction& instruction = module_[value.id];
  if (inputs_.contains(value) || shapeOf(value).elementCount() == 0) return {};
  const auto only = [](ValueRef source, const Indices& at) { return Recipe{{{source, at}}}; };
  switch (instruction.op) {
    case Op::Constant:
    case Op::Iota:
    case Op::Reduce:
    case Op::Dot: return {};
    case Op::Pad: return padRecipe(instruction, index);
    case Op::Concatenate: return concatenateRecipe(instruction, index);
    case Op::DynamicUpdateSlice: return updateRecipe(instruction, index);
    case Op::Tuple:
    case Op::GetTupleElement: return only(forwardedFrom(module_, value), index);
    default: break;
  }
  if (facts(instruction.op).kind != OpKind::Elementwise)
    return only({instruction.operands[0]}, sourceIndex(instruction, index));
  Recipe recipe;
  for (const InstrId operand : instruction.operands)
    recipe.operands.emplace_back(ValueRef{operand},
                                 module_[operand].shape.isScalar() ? Indices() : index);
  return recipe;
}

// For the operations that take each element from one place in their first operand.
Indices ElementEmitter::sourceIndex(const Instruction& instruction, const Indices& index) {
  IndexAlgebra& algebra = kernel_.algebra();
  const Attributes& attrs = instruction.attrs;
  const Shape& from = module_.operand(instruction, 0).shape;
  const Shape& to = instruction.shape;
  Indices source = index;
  switch (instruction.op) {
    case Op::Bitcast: return algebra.indexAt(from, algebra.position(to, index));
    case Op::Reshape:
      return algebra.indexAt(Shape::array(from.type, from.dims),
                             algebra.position(Shape::array(to.type, to.dims), index));
    case Op::Broadcast:
      source.assign(from.rank(), 0);
      for (int64_t dim = 0; dim < from.rank(); ++dim)
        if (from.dims[dim] > 1) source[dim] = index[attrs.dimensions[dim]];
      return source;
    case Op::Transpose: place(source, attrs.dimensions, index); return source;
    case Op::Reverse:
      for (const int64_t dim : attrs.dimensions) source[dim] = from.dims[dim] - 1 - index[dim];
      return source;
    case Op::Slice:
      for (size_t dim = 0; dim < index.size(); ++dim)
        source[dim] = index[dim] * attrs.slice[dim].stride + attrs.slice[dim].start;
      return source;
    case Op::DynamicSlice:
      source = clampedStarts(instruction, 1, to.dims);
      for (size_t dim = 0; dim < index.size(); ++dim) source[dim] = source[dim] + index[dim];
      return source;
    default: llvm_unreachable("checkGenerable admits no other operation");
  }
}

// HLO moves a window that sticks out back inside its array.
Indices ElementEmitter::clampedStarts(const Instruction& instruction, size_t firstStart,
                                      const Dims& sizes) {
  const Shape& whole = module_.operand(instruction, 0).shape;
  Indices starts;
  for (int64_t dim = 0; dim < whole.rank(); ++dim) {
    const Instruction& given = module_.operand(instruction, firstStart + dim);
    const ElementType wide = isSigned(given.shape.type) ? ElementType::S64 : ElementType::U64;
    const int64_t last = whole.dims[dim] - sizes[dim];
    llvm::Value* start = emitConvert(kernel_, element({given.id}, {}), given.shape.type, wide);
    start = emitBinary(kernel_, Op::Maximum, wide, start, kernel_.ir().getInt64(0));
    start = emitBinary(kernel_, Op::Minimum, wide, start, kernel_.ir().getInt64(last));
    starts.push_back(kernel_.variable(start, {0, last}));
  }
  return starts;
}

ElementEmitter::Recipe ElementEmitter::padRecipe(const Instruction& pad, const Indices& index) {
  const Shape& inner = module_.operand(pad, 0).shape;
  Indices source;
  llvm::Value* inside = kernel_.ir().getTrue();
  for (size_t dim = 0; dim < index.size(); ++dim) {
    const PadDim& padding = pad.attrs.padding[dim];
    const auto [at, between] =
        kernel_.algebra().divide(index[dim] - padding.low, padding.interior + 1);
    inside = kernel_.both(inside, kernel_.inBounds(at, inner.dims[dim]));
    inside = kernel_.both(inside, kernel_.inBounds(between, 1));
    source.push_back(at);
  }
  return {{{{pad.operands[0]}, source}, {{pad.operands[1]}, {}}}, {inside}};
}

ElementEmitter::Recipe ElementEmitter::concatenateRecipe(const Instruction& concatenate,
                                                         const Indices& index) {
  const int64_t dim = concatenate.attrs.dimensions[0];
  Recipe recipe;
  Indices source = index;
  for (const InstrId operand : concatenate.operands) {
    const int64_t size = module_[operand].shape.dims[dim];
    const Range range = kernel_.algebra().range(source[dim]);
    const bool isLast = std::ssize(recipe.operands) == 0 && operand == concatenate.operands.back();
    if ((range.max >= 0 && range.min < size) || isLast) {
      recipe.operands.emplace_back(ValueRef{operand}, source);
      recipe.conditions.push_back(kernel_.inBounds(source[dim], size));
    }
    source[dim] = source[dim] - size;
  }
  recipe.conditions.pop_back();
  return recipe;
}

ElementEmitter::Recipe ElementEmitter::updateRecipe(const Instruction& update,
                                                    const Indices& index) {
  const Shape& patch = module_.operand(update, 1).shape;
  Indices source = clampedStarts(update, 2, patch.dims);
  llvm::Value* inside = kernel_.ir().getTrue();
  for (size_t dim = 0; dim < index.size(); ++dim) {
    source[dim] = index[dim] - source[dim];
    inside = kernel_.both(inside, kernel_.inBounds(source[dim], patch.dims[dim]));
  }
  return {{{{update.operands[1]}, source}, {{update.operands[0]}, index}}, {inside}};
}

llvm::Value* ElementEmitter::compute(const Request& request, const Recipe& recipe) {
  const auto& [value, index] = request;
  const Instruction& instruction = module_[value.id];
  const ElementType type = shapeOf(value).type;
  if (const auto input = inputs_.find(value); input != inputs_.end()) {
    const Binding& binding = *input->second;
    return emitConvert(kernel_,
                       kernel_.load(binding.argument, binding.shape,
                                    kernel_.algebra().position(binding.shape, index)),
                       binding.shape.type, type);
  }
  if (shapeOf(value).elementCount() == 0)
    return llvm::Constant::getNullValue(kernel_.registerType(type));

  Values operands;
  for (const Request& operand : recipe.operands) operands.push_back(known(operand));
  switch (instruction.op) {
    case Op::Constant: return immediate(kernel_, *instruction.attrs.literal);
    case Op::Reduce: return reduceInLoop(request);
    case Op::Dot: return dotInLoop(instruction, index);
    case Op::Bitcast:
      return emitBitcastConvert(kernel_, operands[0], shapeOf(recipe.operands[0].first).type, type);
    case Op::Iota: {
      llvm::Value* count = kernel_.valueOf(index[instruction.attrs.number]);
      const bool wide = count->getType()->getScalarSizeInBits() == 64;
      return emitConvert(kernel_, count, wide ? ElementType::S64 : ElementType::S32, type);
    }
    default: break;
  }
  if (facts(instruction.op).kind == OpKind::Elementwise)
    return emitElementwise(kernel_, instruction, std::move(operands));
  for (size_t i = 0; i < operands.size(); ++i)
    operands[i] = emitConvert(kernel_, operands[i], shapeOf(recipe.operands[i].first).type, type);
  llvm::Value* result = operands.back();
  for (size_t i = recipe.conditions.size(); i-- > 0;)
    result = kernel_.select(recipe.conditions[i], operands[i], result);
  return result;
}

Reducer ElementEmitter::reducerOf(const Instruction& reduce) {
  Values initial;
  for (size_t i = reduce.operands.size() / 2; i < reduce.operands.size(); ++i)
    initial.push_back(element({reduce.operands[i]}, {}));
  return {kernel_, reduce, std::move(initial)};
}

// Each lane works through its own reduction.
llvm::Value* ElementEmitter::reduceInLoop(const Request& request) {
  const auto& [value, index] = request;
  const Instruction& reduce = module_[value.id];
  const Shape& input = module_.operand(reduce, 0).shape;
  Dims reduced = reduce.attrs.dimensions;
  std::ranges::sort(reduced);
  const Shape terms = subspace(input, reduced);
  Indices source(input.rank());
  place(source, DotSide{.contracting = reduced}.free(input.rank()), index);

  const int64_t lanes = lanesOf(kernel_, index);
  const Reducer reducer = reducerOf(reduce);
  RunningValues totals(kernel_, reducer.start(), lanes);
  const int64_t count = terms.elementCount();
  const auto addTerms = [&](RunningValues& into, const Index& begin, const Index& end) {
    kernel_.loop(begin, end, count, 1, [&](const Index& term) {
      place(source, reduced, kernel_.algebra().indexAt(terms, term));
      Values elements;
      for (size_t i = 0; i < reduce.operands.size() / 2; ++i)
        elements.push_back(element({reduce.operands[i]}, source));
      into.set(reducer.combine(into.get(), reducer.admit(elements)));
    });
  };
  // A long sum goes in blocks, or its total would outgrow the precision of its terms.
  const int64_t block = std::max<int64_t>(256, std::lround(std::sqrt(count)));
  if (count <= block) {
    addTerms(totals, 0, count);
  } else {
    kernel_.loop(ceilDivide(count, block), [&](const Index& which) {
      RunningValues part(kernel_, reducer.start(), lanes);
      addTerms(part, which * block, (which + 1) * block);
      totals.set(reducer.combine(totals.get(), part.get()));
    });
  }
  const Values results = reducer.finish(totals.get());
  for (int64_t leaf = 0; leaf < std::ssize(results); ++leaf)
    kernel_.remember({{reduce.id, leaf}, index}, results[leaf]);
  return results[value.leaf];
}

// For the products that no library takes.
llvm::Value* ElementEmitter::dotInLoop(const Instruction& dot, const Indices& index) {
  const std::array sides{&dot.attrs.lhs, &dot.attrs.rhs};
  std::array<Indices, 2> sources;
  size_t next = dot.attrs.lhs.batch.size();
  for (size_t side = 0; side < 2; ++side) {
    sources[side].resize(module_.operand(dot, side).shape.rank());
    const Dims free = sides[side]->free(std::ssize(sources[side]));
    place(sources[side], sides[side]->batch, index);
    place(sources[side], free, std::span(index).subspan(next));
    next += free.size();
  }

  const ElementType type = computeType(dot.shape.type);
  const Shape terms = subspace(module_.operand(dot, 0).shape, dot.attrs.lhs.contracting);
  RunningValues sum(kernel_, {llvm::Constant::getNullValue(kernel_.registerType(type))},
                    lanesOf(kernel_, index));
  kernel_.loop(terms.elementCount(), [&](const Index& term) {
    Values factors;
    for (size_t side = 0; side < 2; ++side) {
      place(sources[side], sides[side]->contracting, kernel_.algebra().indexAt(terms, term));
      factors.push_back(emitConvert(kernel_, element({dot.operands[side]}, sources[side]),
                                    module_.operand(dot, side).shape.type, type));
    }
    llvm::Value* product = emitBinary(kernel_, Op::Multiply, type, factors[0], factors[1]);
    sum.set({emitBinary(kernel_, Op::Add, type, sum.get()[0], product)});
  });
  return kernel_.roundTo(sum.get()[0], dot.shape.type);
}

void ElementEmitter::writeOutputs(std::span<const Binding* const> outputs,
                                  std::span<const Indices> indices) {
  Values values;
  for (size_t i = 0; i < outputs.size(); ++i)
    values.push_back(emitConvert(kernel_, element(outputs[i]->value, indices[i]),
                                 shapeOf(outputs[i]->value).type, outputs[i]->shape.type));
  for (size_t i = 0; i < outputs.size(); ++i)
    kernel_.store(outputs[i]->argument, outputs[i]->shape,
                  kernel_.algebra().position(outputs[i]->shape, indices[i]), values[i]);
}

void ElementEmitter::writeOutputs(std::span<const Binding* const> outputs, const Index& position) {
  std::vector<Indices> indices;
  for (const Binding* output : outputs)
    indices.push_back(kernel_.algebra().indexAt(output->shape, position));
  writeOutputs(outputs, indices);
}

}  // namespace hloscope::gpu
