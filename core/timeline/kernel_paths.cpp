#include "core/timeline/kernel_paths.h"

#include <algorithm>
#include <deque>
#include <map>

namespace hloscope {

std::set<InstrId> sourcesOf(const Module& module, InstrId kernel) {
  std::set<InstrId> sources;
  for (InstrId id : module[kernel].operands) {
    while (module[id].op == Op::Bitcast || module[id].op == Op::GetTupleElement)
      id = module[id].operands[0];
    if (module[id].op != Op::Constant) sources.insert(id);
  }
  return sources;
}

std::vector<InstrId> findPath(const Module& module, const std::vector<InstrId>& from,
                              const std::vector<InstrId>& to) {
  std::map<InstrId, InstrId> leadsTo;
  for (const InstrId id : to) leadsTo[id] = InstrId::None;
  for (std::deque<InstrId> pending(to.begin(), to.end()); !pending.empty(); pending.pop_front()) {
    if (std::ranges::count(from, pending.front()) > 0) {
      std::vector<InstrId> path;
      for (InstrId id = pending.front(); id != InstrId::None; id = leadsTo[id]) path.push_back(id);
      return path;
    }
    for (const InstrId source : sourcesOf(module, pending.front()))
      if (leadsTo.emplace(source, pending.front()).second) pending.push_back(source);
  }
  return {};
}

}  // namespace hloscope
