#include "core/analysis/allocations.h"

#include <algorithm>

#include "core/analysis/cost.h"
#include "core/analysis/kernel_shape.h"
#include "core/ir/behind_bitcasts.h"
#include "core/ir/library_call.h"

namespace hloscope {
namespace {

bool changesAnArray(const Module& module, const Instruction& instruction) {
  return std::ranges::any_of(kernelOutputs(module, instruction), [&](InstrId id) {
    id = behindBitcasts(module, id);
    return module[id].op == Op::DynamicUpdateSlice || module[id].op == Op::Scatter;
  });
}

// The kernel's operand that a hero has as its operand `number`.
size_t operandBehind(const Module& module, const Instruction& kernel, const Instruction& hero,
                     size_t number) {
  if (kernel.op != Op::Fusion) return number;
  return module[behindBitcasts(module, hero.operands[number])].attrs.number;
}

// A library can write over what it adds to a product, but never over a factor.
std::vector<InPlaceWrite> findDeclaredWrites(const Module& module, const Instruction& call) {
  std::vector<InPlaceWrite> writes;
  for (const Alias& alias : findOperandAliases(module, call))
    if (*leaves(call.shape)[alias.resultLeaf] ==
            *leaves(module.operand(call, alias.parameter).shape)[alias.parameterLeaf] &&
        (alias.parameter >= 2 || !(gemmCallOf(module, call) || convolutionCallOf(module, call))))
      writes.push_back(
          {alias.resultLeaf, static_cast<size_t>(alias.parameter), alias.parameterLeaf});
  return writes;
}

class Placer {
 public:
  Placer(const Module& module, CompId computation, std::span<const Alias> aliases)
      : module_(module),
        computation_(module[computation]),
        aliases_(aliases),
        profile_(findAllocations(module, computation)),
        heirs_(profile_.buffers.size(), -1),
        writable_(profile_.buffers.size()) {}

  MemoryProfile run() {
    for (const Alias& alias : aliases_) writable_[parameterOf(alias)] = true;
    for (const InstrId id : profile_.order) writeInPlace(module_[id]);
    for (const Alias& alias : aliases_) bringHome(alias);
    for (const InstrId id : profile_.order) overwriteOperands(module_[id]);
    findLiveBytes(profile_);
    return std::move(profile_);
  }

 private:
  int64_t held(InstrId id, int64_t leaf) const { return profile_.held.at(id)[leaf]; }
  int64_t parameterOf(const Alias& alias) const {
    return held(computation_.parameters[alias.parameter], alias.parameterLeaf);
  }

  bool canTakeOver(int64_t heir, int64_t old) const {
    const Buffer &next = profile_.buffers[heir], &last = profile_.buffers[old];
    if (heirs_[old] >= 0 || last.heldByRoot || (last.fixed && !writable_[old]) ||
        last.bytes != next.bytes || last.lastStep > next.firstStep)
      return false;
    return last.lastStep < next.firstStep ||
           mayWriteOver(module_, module_[next.definer], next.leaf, profile_, old);
  }

  void takeOver(int64_t heir, int64_t old) {
    profile_.buffers[heir].reuses = old;
    heirs_[old] = heir;
    const int64_t home = profile_.buffers[old].fixed ? old : profile_.buffers[old].home;
    if (home < 0) return;
    for (; heir >= 0; heir = heirs_[heir]) profile_.buffers[heir].home = home;
  }

  void writeInPlace(const Instruction& instruction) {
    for (const InPlaceWrite& write : findInPlaceWrites(module_, instruction)) {
      const int64_t heir = held(instruction.id, write.leaf);
      const int64_t old = held(instruction.operands[write.operand], write.operandLeaf);
      if (canTakeOver(heir, old)) takeOver(heir, old);
    }
  }

  void bringHome(const Alias& alias) {
    int64_t first = held(computation_.root, alias.resultLeaf), last = parameterOf(alias);
    while (profile_.buffers[first].reuses >= 0) first = profile_.buffers[first].reuses;
    while (heirs_[last] >= 0) last = heirs_[last];
    if (!profile_.buffers[first].fixed && canTakeOver(first, last)) takeOver(first, last);
  }

  // A parameter's memory is kept for its own result. Asking walks the kernel's body, so each
  // operand is offered only to the first result of its size that has no place yet.
  void overwriteOperands(const Instruction& instruction) {
    if (!isLaunch(instruction)) return;
    const std::vector<int64_t>& results = profile_.held.at(instruction.id);
    for (const InstrId operand : instruction.operands) {
      if (!module_[operand].shape.isArray()) continue;
      const int64_t old = held(operand, 0);
      const Buffer& last = profile_.buffers[old];
      const auto heir = std::ranges::find_if(results, [&](int64_t result) {
        const Buffer& next = profile_.buffers[result];
        return next.reuses < 0 && next.bytes == last.bytes && next.firstStep == last.lastStep;
      });
      if (heir != results.end() && !last.fixed && last.home < 0 && canTakeOver(*heir, old))
        takeOver(*heir, old);
    }
  }

  const Module& module_;
  const Computation& computation_;
  std::span<const Alias> aliases_;
  MemoryProfile profile_;
  std::vector<int64_t> heirs_;  // for each buffer, the one that reuses it
  std::vector<bool> writable_;
};

}  // namespace

std::vector<InPlaceWrite> findInPlaceWrites(const Module& module, const Instruction& instruction) {
  std::vector<InPlaceWrite> writes;
  if (instruction.op == Op::While) {
    const std::vector<bool> invariant = findInvariantLeaves(module, instruction);
    const std::vector<const Shape*> state = leaves(instruction.shape);
    for (int64_t leaf = 0; leaf < std::ssize(state); ++leaf)
      if (!invariant[leaf] && state[leaf]->isArray()) writes.push_back({leaf, 0, leaf});
  }
  if (instruction.op == Op::CustomCall) return findDeclaredWrites(module, instruction);
  if (!isLaunch(instruction) || !changesAnArray(module, instruction)) return writes;
  const KernelShape whole = classifyKernel(module, instruction);
  for (const KernelShape& part : whole.parts.empty() ? std::vector{whole} : whole.parts) {
    const bool scatters = part.kind == KernelKind::Scatter;
    if (!scatters && part.kind != KernelKind::InPlaceUpdate) continue;
    for (size_t i = 0; i < part.heroes.size(); ++i) {
      const Instruction& hero = module[part.heroes[i]];
      int64_t first = 0;
      for (auto output = whole.outputs.begin(); *output != part.outputs[i]; ++output)
        first += leafCount(module[*output].shape);
      for (int64_t leaf = 0; leaf < leafCount(hero.shape); ++leaf)
        writes.push_back(
            {first + leaf, operandBehind(module, instruction, hero, leaf), 0, scatters});
    }
  }
  return writes;
}

bool mayWriteOver(const Module& module, const Instruction& instruction, int64_t leaf,
                  const MemoryProfile& profile, int64_t buffer) {
  for (size_t number = 0; number < instruction.operands.size(); ++number) {
    const std::vector<int64_t>& held = profile.held.at(instruction.operands[number]);
    const int64_t count = std::ranges::count(held, buffer);
    if (instruction.op == Op::While)
      return count == 1 && held[leaf] == buffer &&
             module.operand(instruction, 0).shape == instruction.shape;
    const auto isDeclared = [&](const InPlaceWrite& write) {
      return write.leaf == leaf && write.operand == number && held[write.operandLeaf] == buffer;
    };
    if (instruction.op == Op::CustomCall && count == 1 &&
        std::ranges::any_of(findDeclaredWrites(module, instruction), isDeclared))
      continue;
    if (count > 0 && !(isLaunch(instruction) && mayOverwrite(module, instruction, number, leaf)))
      return false;
  }
  return true;
}

MemoryProfile findAllocations(const Module& module, CompId computation) {
  MemoryProfile profile{.order = listedOrder(module, computation)};
  for (int64_t step = 0; step < std::ssize(profile.order); ++step) {
    const Instruction& instruction = module[profile.order[step]];
    defineBuffers(module, instruction, step, profile,
                  instruction.op == Op::While ? findInvariantLeaves(module, instruction)
                                              : std::vector<bool>());
    if (forwardsBuffers(instruction)) continue;
    for (const InstrId operand : instruction.operands)
      for (const int64_t held : profile.held.at(operand)) profile.buffers[held].lastStep = step;
    // A parameter is there from the start, wherever it is listed.
    if (instruction.op == Op::Parameter)
      for (const int64_t held : profile.held.at(instruction.id))
        profile.buffers[held].lastStep = -1;
  }
  for (const int64_t held : profile.held.at(module[computation].root)) {
    profile.buffers[held].heldByRoot = true;
    profile.buffers[held].lastStep = std::ssize(profile.order) - 1;
  }
  return profile;
}

MemoryProfile profileAllocations(const Module& module, CompId computation,
                                 std::span<const Alias> aliases) {
  return Placer(module, computation, aliases).run();
}

}  // namespace hloscope
