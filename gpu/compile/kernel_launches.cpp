#include <algorithm>
#include <array>

#include "gpu/compile/launches.h"

namespace hloscope::gpu {
namespace {

Outputs pairUp(const Module& module, InstrId id, const std::vector<Stored>& places) {
  Outputs outputs;
  for (const ValueRef value : valuesOf(module, id)) outputs.emplace_back(value, places[value.leaf]);
  return outputs;
}

// Plans the launch of a kernel of a regular shape, and any that it needs before and after.
class KernelPlanner {
 public:
  KernelPlanner(PlanWriter& writer, const Label& label, const Placed& inputs)
      : writer_(writer),
        module_(writer.module()),
        label_(label),
        inputs_(inputs),
        main_(inputs),
        finish_(inputs) {}

  void run(const KernelShape& shape, const Outputs& outputs) {
    if (shape.parts.empty()) addPart(shape, outputs);
    for (const KernelShape& part : shape.parts) {
      Outputs own;
      std::ranges::copy_if(outputs, std::back_inserter(own), [&](const auto& output) {
        return std::ranges::count(part.outputs, output.first.id) > 0;
      });
      addPart(part, own);
    }
    writer_.addLoops(label_, "init", inputs_, targets_);
    writer_.addKernel(label_, std::move(main_));
    for (size_t i = 0; i < merges_.size(); ++i)
      writer_.addKernel(label_.part(fmt::format("merge{}", i + 1), mergeCost_),
                        std::move(merges_[i]));
    writer_.addKernel(label_.part("finish", finishCost_), std::move(finish_));
    writer_.addLoops(label_, "result", scattered_, afterScatter_);
  }

 private:
  void addPart(const KernelShape& shape, const Outputs& outputs) {
    switch (shape.kind) {
      case KernelKind::Loop: return main_.addLoops(outputs);
      case KernelKind::RowReduction:
      case KernelKind::ColumnReduction: return addReduction(shape, outputs);
      case KernelKind::InPlaceUpdate: return addUpdates(shape, outputs);
      case KernelKind::Scatter: return addScatter(shape, outputs);
      case KernelKind::Scan: return addScan(shape, outputs);
      case KernelKind::Sort: return addSort(shape, outputs);
      default: main_.addPart(shape, outputs);
    }
  }

  void addReduction(const KernelShape& shape, const Outputs& outputs) {
    KernelPart* first = main_.addPart(shape, outputs);
    const int64_t splits = chooseSplits(shape.form, writer_.flavor(), writer_.device());
    if (first == nullptr || splits == 1) return;
    KernelPart* second = finish_.addPart(shape, outputs);
    second->shape.kind = KernelKind::RowReduction;
    first->phase = Phase::Partial;
    second->phase = Phase::Finish;
    first->splits = second->splits = splits;
    const int64_t count = shape.form.results() * splits;
    for (const InstrId reduce : shape.reductions) {
      for (const ElementType type : totalTypes(module_, module_[reduce])) {
        const Region partials = writer_.memory().scratch(count * byteWidth(type));
        first->scratch.push_back(main_.argumentFor(partials));
        second->scratch.push_back(finish_.argumentFor(partials));
        finishCost_.bytesRead += partials.bytes;
        finishCost_.bytesWritten += partials.bytes / splits;
        finishCost_.flops += count;
      }
    }
  }

  // Whether the output's memory already holds the hero's operand, in the order of its result.
  bool holdsTarget(const Stored& output, const Instruction& hero, int64_t number) const {
    const auto target = writer_.view(inputs_, {hero.operands[number]});
    return target && target->region == output.region &&
           liesAs(*target, leafOf(module_, {hero.id, number}));
  }

  void addUpdates(const KernelShape& shape, const Outputs& outputs) {
    Outputs whole;
    for (size_t i = 0; i < outputs.size(); ++i) {
      const auto& [value, place] = outputs[i];
      const Instruction& update = module_[shape.heroes[i]];
      if (!holdsTarget(place, update, 0) || !liesAs(place, leafOf(module_, value)))
        whole.push_back(outputs[i]);
      else if (module_.operand(update, 1).shape.elementCount() > 0)
        main_.addPart({.kind = shape.kind, .heroes = {update.id}}, {outputs[i]});
    }
    main_.addLoops(whole);
  }

  void addScatter(const KernelShape& shape, const Outputs& outputs) {
    const Instruction& scatter = module_[shape.heroes.front()];
    Outputs arrays;
    for (const auto& [value, place] : outputs) {
      const ValueRef own{scatter.id, std::ssize(arrays)};
      Stored target{place.region, leafOf(module_, own)};
      if (!liesAs(place, leafOf(module_, value))) {
        target = scattered_[own] = writer_.memory().scratchFor(target.shape);
        afterScatter_.emplace_back(value, place);
      }
      if (!holdsTarget(target, scatter, own.leaf))
        targets_.emplace_back(ValueRef{scatter.operands[own.leaf]}, target);
      arrays.emplace_back(own, target);
    }
    if (module_[scatter.operands.back()].shape.elementCount() > 0) main_.addPart(shape, arrays);
  }

  // Some output is not empty.
  static void addPhase(Draft& draft, KernelPart part, const Outputs& outputs,
                       std::span<const Region> scratch) {
    KernelPart& added = *draft.addPart(part.shape, outputs);
    part.outputs = std::move(added.outputs);
    for (const Region region : scratch) part.scratch.push_back(draft.argumentFor(region));
    added = std::move(part);
  }

  void addScan(const KernelShape& shape, const Outputs& outputs) {
    const Instruction& scan = module_[shape.heroes.front()];
    if (scan.shape.elementCount() == 0) return;
    const int64_t splits = chooseScanSplits(module_, scan, writer_.flavor(), writer_.device());
    if (splits == 1) return addPhase(main_, {.shape = shape}, outputs, {});
    const int64_t lines =
        scan.shape.elementCount() / scan.shape.dims[scanForm(module_, scan).value().dimension];
    const std::array totals{
        writer_.memory().scratch(lines * splits * byteWidth(totalTypes(module_, scan).front()))};
    addPhase(main_, {.shape = shape, .phase = Phase::Partial, .splits = splits}, outputs, totals);
    addPhase(finish_, {.shape = shape, .phase = Phase::Finish, .splits = splits}, outputs, totals);
    finishCost_.bytesRead += scan.shape.byteSize();
    finishCost_.bytesWritten += scan.shape.byteSize();
  }

  void addSort(const KernelShape& shape, const Outputs& outputs) {
    const Instruction& sort = module_[shape.heroes.front()];
    if (leaves(sort.shape).front()->elementCount() == 0) return;
    std::vector<Region> room;
    for (const int64_t bytes : sortRoom(module_, sort, writer_.flavor()))
      room.push_back(writer_.memory().scratch(bytes));
    const int64_t splits = chooseSortSplits(module_, sort, writer_.flavor(), writer_.device());
    if (splits == 1) return addPhase(main_, {.shape = shape}, outputs, room);
    addPhase(main_, {.shape = shape, .phase = Phase::Partial, .splits = splits}, outputs, room);
    for (int64_t merge = 0; int64_t{1} << merge < splits; ++merge) {
      if (merge == std::ssize(merges_)) merges_.emplace_back(inputs_);
      addPhase(merges_[merge],
               {.shape = shape, .phase = Phase::Merge, .splits = splits, .merge = merge}, outputs,
               room);
    }
    addPhase(finish_, {.shape = shape, .phase = Phase::Finish, .splits = splits}, outputs, room);
    for (KernelCost* cost : {&mergeCost_, &finishCost_}) {
      cost->bytesRead += sort.shape.byteSize();
      cost->bytesWritten += sort.shape.byteSize();
    }
  }

  PlanWriter& writer_;
  const Module& module_;
  const Label& label_;
  const Placed& inputs_;
  Draft main_, finish_;
  std::vector<Draft> merges_;
  KernelCost mergeCost_, finishCost_;
  Outputs targets_;   // what scatters start from, where that is not in place already
  Placed scattered_;  // in another layout than the output that they are for
  Outputs afterScatter_;
};

// The fusion's operands, as the parameters of its body, and the body's constants.
Placed inputsOfBody(PlanWriter& writer, const Label& label, const Instruction& fusion,
                    const Placed& outer) {
  const Module& module = writer.module();
  const Computation& body = module[fusion.callees[0]];
  Placed inputs;
  for (size_t number = 0; number < fusion.operands.size(); ++number) {
    for (const ValueRef value : valuesOf(module, fusion.operands[number])) {
      std::optional<Stored> given = writer.view(outer, value);
      if (!given && module[value.id].op == Op::Constant) given = writer.memory().constant(value);
      if (!given)
        given = writer.stage(label, module[value.id].name, outer, value, leafOf(module, value));
      inputs[{body.parameters[number], value.leaf}] = *given;
    }
  }
  for (const InstrId id : body.instructions)
    if (module[id].op == Op::Constant && !isImmediate(module[id]))
      for (const ValueRef value : valuesOf(module, id))
        inputs[value] = writer.memory().constant(value);
  return inputs;
}

// Where the output goes that is this value, as it is or behind bitcasts. It is taken off the list.
std::optional<Stored> takeOutput(const Module& module, ValueRef value, Outputs& outputs) {
  const auto isIt = [&](const auto& output) {
    ValueRef source = output.first;
    if (!liesAs(output.second, leafOf(module, source))) return false;
    while (module[source.id].op == Op::Bitcast || facts(module[source.id].op).kind == OpKind::Tuple)
      source = forwardedFrom(module, source);
    return source == value && output.second.region.bytes == leafOf(module, value).byteSize();
  };
  const auto found = std::ranges::find_if(outputs, isIt);
  if (found == outputs.end()) return std::nullopt;
  Stored place{found->second.region, leafOf(module, value)};
  outputs.erase(found);
  return place;
}

// Each hero gets launches of its own and becomes an input. A loop computes what remains.
Status planIrregular(PlanWriter& writer, const Label& label, const Instruction& fusion,
                     Placed inputs, Outputs outputs) {
  const Module& module = writer.module();
  for (const InstrId id : postOrder(module, fusion.callees[0])) {
    const Instruction& member = module[id];
    if (!isComputedOnce(module, member) && member.op != Op::Fusion) continue;
    std::vector<Stored> results;
    for (const ValueRef value : valuesOf(module, id)) {
      const std::optional<Stored> direct = takeOutput(module, value, outputs);
      results.push_back(direct ? *direct : writer.memory().scratchFor(leafOf(module, value)));
    }
    const Label own = outputs.empty() ? label : label.part(member.name, kernelCost(module, member));
    HLO_CHECK(planLaunch(writer, own, member, inputs, results));
    for (const auto& [value, place] : pairUp(module, id, results)) inputs[value] = place;
  }
  KernelPlanner(writer, label, inputs).run({.kind = KernelKind::Loop}, outputs);
  return {};
}

}  // namespace

Status planLaunch(PlanWriter& writer, const Label& label, const Instruction& instruction,
                  const Placed& inputs, const std::vector<Stored>& results) {
  const Module& module = writer.module();
  const KernelShape shape = classifyKernel(module, instruction);
  if (shape.kind == KernelKind::Library)
    return planLibraryCall(writer, label, instruction, inputs, results);
  if (instruction.op != Op::Fusion) {
    KernelPlanner(writer, label, inputs).run(shape, pairUp(module, instruction.id, results));
    return {};
  }
  const Instruction& root = module.root(instruction.callees[0]);
  Outputs outputs = pairUp(module, root.id, results);
  if (root.op == Op::Tuple)
    for (auto& [value, place] : outputs) value = forwardedFrom(module, value);
  Placed own = inputsOfBody(writer, label, instruction, inputs);
  if (shape.kind == KernelKind::Irregular)
    return planIrregular(writer, label, instruction, std::move(own), std::move(outputs));
  KernelPlanner(writer, label, own).run(shape, outputs);
  return {};
}

}  // namespace hloscope::gpu
