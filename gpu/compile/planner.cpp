#include "gpu/compile/planner.h"

#include <algorithm>
#include <set>

#include "core/analysis/cost.h"
#include "core/support/units.h"
#include "gpu/codegen/generable.h"
#include "gpu/compile/matrix_form.h"
#include "gpu/compile/memory_map.h"

namespace hloscope::gpu {
namespace {

// Far above any device, and far enough below 2^63 that no index overflows.
constexpr int64_t kMostPlanBytes = int64_t{1} << 46;

// A GPU kernel has 4 KiB for its parameters.
constexpr int kMostGpuArguments = 512;

// Values, and where in memory they lie or are to go.
using Placed = std::map<ValueRef, Stored>;
using Outputs = std::vector<std::pair<ValueRef, Stored>>;

// What the kernel table says about a launch.
struct Label {
  const Instruction* owner;
  std::string name;
  KernelCost cost;

  Label part(std::string_view suffix, KernelCost own = {}) const {
    return {owner, fmt::format("{}.{}", name, suffix), std::move(own)};
  }
};

// A kernel's description while its arguments are being collected.
struct Draft {
  KernelSpec spec;
  std::vector<Region> arguments;

  Draft(KernelShape shape, const Placed& inputs, const Outputs& outputs) {
    spec.shape = std::move(shape);
    for (const auto& [value, from] : inputs)
      spec.inputs.push_back({value, from.shape, argumentFor(from.region)});
    for (const auto& [value, to] : outputs)
      spec.outputs.push_back({value, to.shape, argumentFor(to.region)});
  }

  int argumentFor(Region region) {
    if (std::ranges::count(arguments, region) == 0) arguments.push_back(region);
    return static_cast<int>(std::ranges::find(arguments, region) - arguments.begin());
  }
};

Array describe(const Stored& stored) {
  return {std::string(spelling(stored.shape.type)), stored.shape.dims, stored.shape.layout,
          stored.region};
}

class Planner {
 public:
  Planner(const Module& module, Flavor flavor, const Device& device, Program& program)
      : module_(module),
        flavor_(flavor),
        device_(device),
        program_(program),
        memory_(module, program.plan) {}

  Status run() {
    for (const InstrId id : memory_.order()) HLO_CHECK(checkGenerable(module_, module_[id]));
    Plan& plan = program_.plan;
    for (const InstrId parameter : module_.entry().parameters)
      for (const ValueRef value : valuesOf(parameter))
        plan.arguments.push_back(describe(memory_.find(value)));
    for (const InstrId id : memory_.order()) {
      const size_t first = program_.kernels.size();
      if (isLaunch(module_[id])) planInstruction(module_[id]);
      memory_.endInstruction();
      HLO_CHECK(checkArgumentCounts(module_[id], first));
    }
    if (plan.memoryBytes > kMostPlanBytes)
      return fail("this run needs {} of memory, more than any device has",
                  formatBytes(plan.memoryBytes));
    for (const ValueRef value : valuesOf(module_.entry().root))
      plan.results.push_back(describe(memory_.find(value)));
    return {};
  }

 private:
  std::vector<ValueRef> valuesOf(InstrId id) const {
    std::vector<ValueRef> values(leafCount(module_[id].shape), {id});
    for (int64_t leaf = 0; leaf < std::ssize(values); ++leaf) values[leaf].leaf = leaf;
    return values;
  }

  Status checkArgumentCounts(const Instruction& instruction, size_t firstKernel) const {
    for (const Program::Kernel& kernel : std::span(program_.kernels).subspan(firstKernel))
      if (flavor_ == Flavor::Gpu && kernel.spec.argumentCount > kMostGpuArguments)
        return failAt(instruction.span,
                      "{} cannot run: it has {} buffers, and a GPU kernel takes {}",
                      instruction.name, kernel.spec.argumentCount, kMostGpuArguments);
    return {};
  }

  Stored scratchFor(Shape shape) { return {memory_.scratch(shape.byteSize()), std::move(shape)}; }

  void planInstruction(const Instruction& instruction) {
    const Label label{&instruction, instruction.name, kernelCost(module_, instruction)};
    const bool fused = instruction.op == Op::Fusion;
    const InstrId source = fused ? module_[instruction.callees[0]].root : instruction.id;
    Placed inputs = inputsOf(instruction);
    Outputs outputs;
    for (const ValueRef value : valuesOf(instruction.id))
      outputs.emplace_back(ValueRef{source, value.leaf}, memory_.find(value));
    KernelShape shape = classifyKernel(module_, instruction);
    if (fused) planMembersApart(label, shape.reductions, inputs);
    planWork(label, instruction, std::move(shape), inputs, outputs);
  }

  Placed inputsOf(const Instruction& instruction) {
    const bool fused = instruction.op == Op::Fusion;
    Placed inputs;
    for (size_t number = 0; number < instruction.operands.size(); ++number) {
      if (!fused && isImmediate(module_.operand(instruction, number))) continue;
      for (const ValueRef outer : valuesOf(instruction.operands[number])) {
        const InstrId inner = fused ? module_[instruction.callees[0]].parameters[number] : outer.id;
        inputs[{inner, outer.leaf}] = memory_.find(outer);
      }
    }
    if (!fused) return inputs;
    for (const InstrId id : module_[instruction.callees[0]].instructions)
      if (module_[id].op == Op::Constant && !isImmediate(module_[id]))
        for (const ValueRef value : valuesOf(id)) inputs[value] = memory_.find(value);
    return inputs;
  }

  // A product, or a parallel reduction that does not share the fusion's loop, would be computed
  // again for every element that reads it. It gets a launch of its own, and becomes an input.
  void planMembersApart(const Label& fusion, const std::vector<InstrId>& shared, Placed& inputs) {
    for (const InstrId id : module_[fusion.owner->callees[0]].instructions) {
      const Instruction& member = module_[id];
      if (!isComputedOnce(module_, member) || std::ranges::count(shared, id) > 0) continue;
      Outputs results;
      for (const ValueRef value : valuesOf(id))
        results.emplace_back(value, scratchFor(leafOf(module_, value)));
      planWork(fusion.part(member.name, kernelCost(module_, member)), member,
               classifyKernel(module_, member), inputs, results);
      inputs.insert(results.begin(), results.end());
    }
  }

  void planWork(const Label& label, const Instruction& instruction, KernelShape shape,
                const Placed& inputs, const Outputs& outputs) {
    if (instruction.op == Op::Dot)
      if (const auto product = libraryProduct(module_, instruction, flavor_))
        return planProduct(label, instruction, *product, inputs, outputs.front().second);
    if (!shape.reductions.empty())
      return planReduction(label, Draft(std::move(shape), inputs, outputs));
    planLoops(label, inputs, outputs);
  }

  // One loop writes all the results of one size, which usually is all of them.
  void planLoops(const Label& label, const Placed& inputs, const Outputs& outputs) {
    std::map<int64_t, Outputs, std::greater<>> bySize;
    for (const auto& output : outputs) bySize[output.second.shape.elementCount()].push_back(output);
    bySize.erase(0);
    for (const auto& [count, group] : bySize)
      addKernel(count == bySize.begin()->first ? label : label.part(fmt::format("size{}", count)),
                Draft({.kind = KernelKind::Loop}, inputs, group));
  }

  void planReduction(const Label& label, Draft draft) {
    KernelSpec& spec = draft.spec;
    spec.splits = chooseSplits(spec.shape.form, flavor_, device_);
    if (spec.splits == 1) return addKernel(label, std::move(draft));

    const int64_t partials = spec.shape.form.results() * spec.splits;
    int64_t partialBytes = 0;
    for (const InstrId reduce : spec.shape.reductions) {
      for (const ElementType type : totalTypes(module_, module_[reduce])) {
        spec.partials.push_back(draft.argumentFor(memory_.scratch(partials * byteWidth(type))));
        partialBytes += partials * byteWidth(type);
      }
    }
    spec.phase = Phase::Partial;
    addKernel(label, draft);
    spec.phase = Phase::Finish;
    spec.shape.kind = KernelKind::RowReduction;
    const Label finish = label.part("finish", {.bytesRead = partialBytes,
                                               .bytesWritten = partialBytes / spec.splits,
                                               .flops = partials * std::ssize(spec.partials)});
    addKernel(finish, std::move(draft));
  }

  // An array that is not in memory as a matrix is copied to one that is, or from it.
  void planProduct(const Label& label, const Instruction& dot, MatrixProduct product,
                   const Placed& inputs, const Stored& result) {
    const auto matrixIn = [](const Stored& stored, const MatrixDims& own) {
      return asMatrix(stored.shape, own, stored.region);
    };
    const auto copy = [&](std::string_view suffix, const Placed& from, ValueRef value,
                          const Stored& to) {
      planLoops(label.part(suffix, {to.region.bytes, to.region.bytes}), from, {{value, to}});
    };
    const auto operand = [&](std::string_view side, ValueRef value, const MatrixDims& own) {
      const Shape& shape = leafOf(module_, value);
      if (const auto given = inputs.find(value);
          given != inputs.end() && given->second.shape.type == shape.type)
        if (const auto matrix = matrixIn(given->second, own)) return *matrix;
      const Stored staged = scratchFor(shape.withLayout(own.plainLayout()));
      copy(side, inputs, value, staged);
      return matrixIn(staged, own).value();
    };
    const DotDims dims = dotDims(module_, dot);
    product.lhs = operand("lhs", {dot.operands[0]}, dims.lhs);
    product.rhs = operand("rhs", {dot.operands[1]}, dims.rhs);
    const bool direct = matrixIn(result, dims.result).has_value();
    const Stored written =
        direct ? result : scratchFor(result.shape.withLayout(dims.result.plainLayout()));
    product.result = matrixIn(written, dims.result).value();
    untransposeResult(product);
    addLaunch(label, KernelKind::Library).work = product;
    if (!direct) copy("result", {{{dot.id}, written}}, {dot.id}, result);
  }

  void addKernel(const Label& label, Draft draft) {
    draft.spec.module = &module_;
    draft.spec.symbol = symbolFor(label.name);
    draft.spec.argumentCount = static_cast<int>(draft.arguments.size());
    addLaunch(label, draft.spec.shape.kind).work =
        KernelCall{draft.spec.symbol, std::move(draft.arguments)};
    program_.kernels.push_back({program_.plan.launches.size() - 1, std::move(draft.spec)});
  }

  Launch& addLaunch(const Label& label, KernelKind kind) {
    return program_.plan.launches.emplace_back(
        Launch{.name = label.name,
               .instruction = label.owner->name,
               .kind = std::string(spelling(kind)),
               .bytes = label.cost.bytes(),
               .flops = label.cost.flops,
               .estimateUs = estimateUs(label.cost, device_)});
  }

  // The prefix keeps a user's name from being a PTX keyword or a function of the C library.
  std::string symbolFor(const std::string& name) {
    std::string symbol = "hlo_" + name;
    std::ranges::replace_if(symbol, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    while (!symbols_.insert(symbol).second) symbol += '_';
    return symbol;
  }

  const Module& module_;
  Flavor flavor_;
  const Device& device_;
  Program& program_;
  MemoryMap memory_;
  std::set<std::string> symbols_;
};

}  // namespace

KernelCode Program::generate(const Kernel& kernel, Flavor flavor) {
  KernelCode code = emitKernel(kernel.spec, flavor);
  auto& call = std::get<KernelCall>(plan.launches[kernel.launch].work);
  call.blocks = code.blocks;
  call.threads = code.threads;
  return code;
}

Result<Program> makeProgram(const Module& module, Flavor flavor, const Device& device) {
  Program program{.plan = {.module = module.header.name, .estimateDevice = device.name}};
  HLO_CHECK(Planner(module, flavor, device, program).run());
  return program;
}

}  // namespace hloscope::gpu
