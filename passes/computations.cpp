#include "passes/computations.h"

#include <algorithm>

namespace hloscope {

std::vector<CompId> freeComputations(const Module& module) {
  const std::vector<std::vector<InstrId>> callers = findCallers(module);
  std::vector<CompId> result = module.computations();
  std::erase_if(result, [&](CompId computation) {
    return std::ranges::any_of(callers[indexOf(computation)], [&](InstrId caller) {
      const Op op = module[caller].op;
      return op == Op::Fusion || op == Op::AsyncStart || op == Op::Opaque;
    });
  });
  return result;
}

std::vector<CompId> launchingComputations(const Module& module) {
  const std::vector<std::vector<InstrId>> callers = findCallers(module);
  std::vector<CompId> result = module.computations();
  std::vector<bool> launches(module.computationLimit());
  const auto runsCallee = [&](InstrId id) {
    return facts(module[id].op).kind == OpKind::Control && launches[indexOf(module[id].parent)];
  };
  for (auto next = result.rbegin(); next != result.rend(); ++next) {
    const std::vector<InstrId>& sites = callers[indexOf(*next)];
    launches[indexOf(*next)] =
        *next == module.header.entry || (!sites.empty() && std::ranges::all_of(sites, runsCallee));
  }
  std::erase_if(result, [&](CompId computation) { return !launches[indexOf(computation)]; });
  return result;
}

}  // namespace hloscope
