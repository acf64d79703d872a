#include "views/common/kernel_pairing.h"

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "core/ir/hashing.h"
#include "core/timeline/matching.h"
#include "core/xla_dump/compare.h"

namespace hloscope::views {
namespace {

// A kernel, and for a fusion its body.
std::vector<InstrId> partsOf(const Module& module, InstrId kernel) {
  std::vector<InstrId> parts{kernel};
  if (module[kernel].op == Op::Fusion)
    for (const InstrId id : module[module[kernel].callees.front()].instructions)
      parts.push_back(id);
  return parts;
}

void unpair(const std::vector<InstrId>& ids, std::vector<InstrId>& own,
            std::vector<InstrId>& other) {
  for (const InstrId id : ids)
    if (const InstrId partner = std::exchange(own[indexOf(id)], InstrId::None);
        partner != InstrId::None)
      other[indexOf(partner)] = InstrId::None;
}

uint64_t hashOpcode(const Instruction& instruction) {
  return static_cast<uint64_t>(instruction.op);
}

}  // namespace

ModuleDiff pairByKernels(const Module& before, const Module& after) {
  ModuleDiff diff = diffByStructure(before, after);
  for (const xla::KernelPair& kernels : xla::pairKernels(before, after)) {
    if (kernels.before == InstrId::None || kernels.after == InstrId::None) continue;
    const std::vector<InstrId> was = partsOf(before, kernels.before),
                               is = partsOf(after, kernels.after);
    // Among bare operations, where each stands says more than what it computes.
    if (was.size() == 1 && is.size() == 1) continue;
    const auto isPaired = [&](InstrId id) { return diff.afterOf(id) != InstrId::None; };
    if (diff.afterOf(kernels.before) == kernels.after && std::ranges::all_of(was, isPaired))
      continue;
    unpair(was, diff.afters, diff.befores);
    unpair(is, diff.befores, diff.afters);
    for (const auto key : {hashOperation, hashOpcode}) {
      std::unordered_map<uint64_t, std::deque<InstrId>> open;
      for (const InstrId id : was)
        if (diff.afterOf(id) == InstrId::None) open[key(before[id])].push_back(id);
      for (const InstrId id : is)
        if (auto& alike = open[key(after[id])];
            diff.beforeOf(id) == InstrId::None && !alike.empty()) {
          diff.befores[indexOf(id)] = alike.front();
          diff.afters[indexOf(alike.front())] = id;
          alike.pop_front();
        }
    }
  }
  return {.befores = diff.befores, .afters = diff.afters, .origins = diff.befores};
}

}  // namespace hloscope::views
