#include "gpu/codegen/reduction_emitter.h"

#include <llvm/Analysis/VectorUtils.h>

namespace hloscope::gpu {
namespace {

void append(Values& all, const Values& more) { all.insert(all.end(), more.begin(), more.end()); }

Values part(const Values& all, const std::vector<size_t>& bounds, size_t which) {
  const auto piece = std::span(all).subspan(bounds[which], bounds[which + 1] - bounds[which]);
  return {piece.begin(), piece.end()};
}

}  // namespace

ReductionEmitter::ReductionEmitter(KernelBuilder& kernel)
    : kernel_(kernel),
      spec_(kernel.spec()),
      elements_(kernel),
      form_(spec_.shape.form),
      splits_(spec_.splits),
      firstArray_{0} {
  for (const InstrId id : spec_.shape.reductions) {
    reducers_.push_back(elements_.reducerOf(kernel.module()[id]));
    const std::vector<ElementType> types = totalTypes(kernel.module(), kernel.module()[id]);
    types_.insert(types_.end(), types.begin(), types.end());
    firstArray_.push_back(types_.size());
  }
  for (const Binding& output : spec_.outputs)
    (output.shape.elementCount() == form_.results() ? resultSized_ : inputSized_)
        .push_back(&output);
  if (spec_.phase == Phase::Finish) {
    form_ = {.isRow = true, .kept = form_.results(), .reduced = spec_.splits};
    splits_ = 1;
  }
}

Shape ReductionEmitter::partialShape(size_t array) const {
  return Shape::array(types_[array], {form_.results(), spec_.splits});
}

Values ReductionEmitter::start() const {
  Values totals;
  for (const Reducer& reducer : reducers_) append(totals, reducer.start());
  return totals;
}

Values ReductionEmitter::combine(const Values& a, const Values& b) const {
  Values totals;
  for (size_t i = 0; i < reducers_.size(); ++i)
    append(totals, reducers_[i].combine(part(a, firstArray_, i), part(b, firstArray_, i)));
  return totals;
}

Values ReductionEmitter::inputsAt(const Index& position) {
  Values inputs;
  if (spec_.phase == Phase::Finish) {
    for (size_t array = 0; array < types_.size(); ++array)
      inputs.push_back(kernel_.load(spec_.partials[array], partialShape(array), position));
    return inputs;
  }
  for (size_t i = 0; i < reducers_.size(); ++i) {
    const Instruction& reduce = kernel_.module()[spec_.shape.reductions[i]];
    const Indices index =
        kernel_.algebra().indexAt(kernel_.module().operand(reduce, 0).shape, position);
    Values own;
    for (size_t operand = 0; operand < reduce.operands.size() / 2; ++operand)
      own.push_back(elements_.element({reduce.operands[operand]}, index));
    append(inputs, reducers_[i].admit(std::move(own)));
  }
  return inputs;
}

void ReductionEmitter::accumulate(RunningValues& totals, const Index& position) {
  const Values inputs = inputsAt(position);
  totals.set(combine(totals.get(), inputs));
  if (spec_.phase != Phase::Finish) elements_.writeOutputs(inputSized_, position);
}

// By halves. With an odd count, the last lane waits in `rest`.
Values ReductionEmitter::combineLanes(Values totals) {
  const auto lanesFrom = [&](int64_t first, int64_t count) {
    Values values;
    for (llvm::Value* total : totals)
      values.push_back(count == 1 || KernelBuilder::lanesOf(total) == 1
                           ? kernel_.laneOf(total, first)
                           : kernel_.ir().CreateShuffleVector(
                                 total, llvm::createSequentialMask(first, count, 0)));
    return values;
  };
  std::vector<Values> rest;
  for (int64_t lanes = KernelBuilder::lanesOf(totals[0]); lanes > 1; lanes /= 2) {
    if (lanes % 2 == 1) rest.push_back(lanesFrom(lanes - 1, 1));
    const Values low = lanesFrom(0, lanes / 2);
    totals = combine(low, lanesFrom(lanes / 2, lanes / 2));
  }
  for (const Values& last : rest) totals = combine(totals, last);
  return totals;
}

// Results are counted in the memory order of the input, which a reduce's own layout may not share.
Indices ReductionEmitter::resultIndex(const Binding& output, const Index& result) {
  const Module& module = kernel_.module();
  ValueRef source = output.value;
  while (facts(module[source.id].op).kind == OpKind::Tuple) source = forwardedFrom(module, source);
  Shape order = leafOf(module, source);
  if (std::ranges::count(spec_.shape.reductions, source.id) > 0)
    order.layout = keptLayout(module, module[source.id]);
  return kernel_.algebra().indexAt(order, result);
}

void ReductionEmitter::finish(const Values& totals, const Index& result, const Index& split) {
  if (spec_.phase == Phase::Partial) {
    for (size_t array = 0; array < totals.size(); ++array)
      kernel_.store(spec_.partials[array], partialShape(array), result * splits_ + split,
                    totals[array]);
    return;
  }
  for (size_t i = 0; i < reducers_.size(); ++i) {
    const Values values = reducers_[i].finish(part(totals, firstArray_, i));
    for (int64_t leaf = 0; leaf < std::ssize(values); ++leaf)
      elements_.pin({spec_.shape.reductions[i], leaf}, values[leaf]);
  }
  std::vector<Indices> indices;
  indices.reserve(resultSized_.size());
  for (const Binding* output : resultSized_) indices.push_back(resultIndex(*output, result));
  elements_.writeOutputs(resultSized_, indices);
}

}  // namespace hloscope::gpu
