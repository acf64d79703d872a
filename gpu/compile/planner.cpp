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

// A kernel's description while its arguments are being collected.
struct Draft {
  KernelSpec spec;
  std::vector<Region> arguments;

  int argumentFor(Region region) {
    if (std::ranges::count(arguments, region) == 0) arguments.push_back(region);
    return static_cast<int>(std::ranges::find(arguments, region) - arguments.begin());
  }
  void read(ValueRef value, const Stored& from) {
    spec.inputs.push_back({value, from.shape, argumentFor(from.region)});
  }
  void write(ValueRef value, const Stored& to) {
    spec.outputs.push_back({value, to.shape, argumentFor(to.region)});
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
    if (plan.memoryBytes > kMostPlanBytes)
      return fail("this run needs {} of memory, more than any device has",
                  formatBytes(plan.memoryBytes));
    for (const InstrId id : memory_.order()) {
      if (isLaunch(module_[id])) planLaunch(module_[id]);
      memory_.endInstruction();
    }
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

  void planLaunch(const Instruction& instruction) {
    if (instruction.op == Op::Dot)
      if (const auto product = libraryProduct(module_, instruction, flavor_))
        return planProduct(instruction, *product);
    if (KernelShape shape = classifyKernel(module_, instruction); !shape.reductions.empty())
      return planReduction(instruction, std::move(shape));
    planLoops(instruction);
  }

  Draft draftWithInputs(const Instruction& instruction) {
    Draft draft;
    for (size_t number = 0; number < instruction.operands.size(); ++number) {
      const bool fused = instruction.op == Op::Fusion;
      if (!fused && isImmediate(module_.operand(instruction, number))) continue;
      for (const ValueRef outer : valuesOf(instruction.operands[number])) {
        const InstrId inner = fused ? module_[instruction.callees[0]].parameters[number] : outer.id;
        draft.read({inner, outer.leaf}, memory_.find(outer));
      }
    }
    if (instruction.op != Op::Fusion) return draft;
    for (const InstrId id : module_[instruction.callees[0]].instructions)
      if (module_[id].op == Op::Constant && !isImmediate(module_[id]))
        for (const ValueRef value : valuesOf(id)) draft.read(value, memory_.find(value));
    return draft;
  }

  // Adds the results that have this many elements, or all of them.
  void addOutputs(const Instruction& instruction, std::optional<int64_t> count, Draft& draft) {
    const InstrId source =
        instruction.op == Op::Fusion ? module_[instruction.callees[0]].root : instruction.id;
    for (const ValueRef value : valuesOf(instruction.id))
      if (!count || leafOf(module_, value).elementCount() == *count)
        draft.write({source, value.leaf}, memory_.find(value));
  }

  // One loop writes all the results of one size, which usually is all of them.
  void planLoops(const Instruction& instruction) {
    std::set<int64_t, std::greater<>> counts;
    for (const Shape* leaf : leaves(instruction.shape)) counts.insert(leaf->elementCount());
    counts.erase(0);
    for (const int64_t count : counts) {
      Draft draft = draftWithInputs(instruction);
      draft.spec.shape.kind = KernelKind::Loop;
      addOutputs(instruction, count, draft);
      addKernel(instruction, count == *counts.begin() ? "" : fmt::format(".size{}", count),
                std::move(draft));
    }
  }

  void planReduction(const Instruction& instruction, KernelShape shape) {
    Draft draft = draftWithInputs(instruction);
    addOutputs(instruction, std::nullopt, draft);
    KernelSpec& spec = draft.spec;
    spec.shape = std::move(shape);
    spec.splits = chooseSplits(spec.shape.form, flavor_, device_);
    if (spec.splits == 1) return addKernel(instruction, "", std::move(draft));

    const int64_t partials = spec.shape.form.results() * spec.splits;
    int64_t partialBytes = 0;
    for (const InstrId reduce : spec.shape.reductions) {
      for (const ElementType type : totalTypes(module_, module_[reduce])) {
        spec.partials.push_back(draft.argumentFor(memory_.scratch(partials * byteWidth(type))));
        partialBytes += partials * byteWidth(type);
      }
    }
    spec.phase = Phase::Partial;
    addKernel(instruction, "", draft);
    spec.phase = Phase::Finish;
    spec.shape.kind = KernelKind::RowReduction;
    const KernelCost cost{.bytesRead = partialBytes,
                          .bytesWritten = partialBytes / spec.splits,
                          .flops = partials * std::ssize(spec.partials)};
    addKernel(instruction, ".finish", std::move(draft), cost);
  }

  // An array that is not a matrix to the library is copied to one that is, or from it.
  void planProduct(const Instruction& dot, MatrixProduct product) {
    const DotDims dims = dotDims(module_, dot);
    const auto stage = [&](ValueRef value, const MatrixDims& own, Matrix& matrix) {
      const Stored given = memory_.find(value);
      std::optional<Stored> staged;
      if (!asMatrix(given.shape, own, given.region))
        staged = {memory_.scratch(given.region.bytes), given.shape.withLayout(own.plainLayout())};
      const Stored used = staged.value_or(given);
      matrix = asMatrix(used.shape, own, used.region).value_or(Matrix());
      return staged;
    };
    const ValueRef lhs{dot.operands[0]}, rhs{dot.operands[1]}, result{dot.id};
    if (const auto staged = stage(lhs, dims.lhs, product.lhs))
      planCopy(dot, ".lhs", lhs, memory_.find(lhs), *staged);
    if (const auto staged = stage(rhs, dims.rhs, product.rhs))
      planCopy(dot, ".rhs", rhs, memory_.find(rhs), *staged);
    const auto staged = stage(result, dims.result, product.result);
    untransposeResult(product);
    addLaunch(dot, "", KernelKind::Library, kernelCost(module_, dot)).work = product;
    if (staged) planCopy(dot, ".result", result, *staged, memory_.find(result));
  }

  void planCopy(const Instruction& owner, std::string_view suffix, ValueRef value,
                const Stored& from, const Stored& to) {
    Draft draft;
    draft.spec.shape.kind = KernelKind::Loop;
    draft.read(value, from);
    draft.write(value, to);
    addKernel(owner, suffix, std::move(draft), KernelCost{from.region.bytes, to.region.bytes});
  }

  // Without a cost of its own, the instruction's first launch carries all of the instruction's.
  void addKernel(const Instruction& owner, std::string_view suffix, Draft draft,
                 std::optional<KernelCost> cost = std::nullopt) {
    if (!cost) cost = suffix.empty() ? kernelCost(module_, owner) : KernelCost();
    Launch& launch = addLaunch(owner, suffix, draft.spec.shape.kind, *cost);
    draft.spec.module = &module_;
    draft.spec.symbol = symbolFor(launch.name);
    draft.spec.argumentCount = static_cast<int>(draft.arguments.size());
    launch.work = KernelCall{draft.spec.symbol, std::move(draft.arguments)};
    program_.kernels.push_back({program_.plan.launches.size() - 1, std::move(draft.spec)});
  }

  Launch& addLaunch(const Instruction& owner, std::string_view suffix, KernelKind kind,
                    const KernelCost& cost) {
    return program_.plan.launches.emplace_back(Launch{.name = owner.name + std::string(suffix),
                                                      .instruction = owner.name,
                                                      .kind = std::string(spelling(kind)),
                                                      .bytes = cost.bytes(),
                                                      .flops = cost.flops,
                                                      .estimateUs = estimateUs(cost, device_)});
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
