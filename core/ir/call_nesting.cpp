#include "core/ir/call_nesting.h"

#include <algorithm>

#include "core/ir/limits.h"

namespace hloscope {

Status checkCallNesting(const Module& module) {
  constexpr int kUnknown = -1;
  std::vector<int> depths(module.computationLimit(), kUnknown);
  for (const CompId computation : module.computations()) {
    int depth = 0;
    for (const InstrId id : module[computation].instructions) {
      const Instruction& caller = module[id];
      for (const CompId callee : caller.callees) {
        // Callees come first, except around a cycle.
        if (depths[indexOf(callee)] == kUnknown)
          return failAt(caller.span, "'{}' calls '{}' recursively, which HLO does not allow",
                        caller.name, module[callee].name);
        depth = std::max(depth, depths[indexOf(callee)] + 1);
        if (depth > kMaxNesting)
          return failAt(caller.span, "calls nest deeper than the limit of {}", kMaxNesting);
      }
    }
    depths[indexOf(computation)] = depth;
  }
  return {};
}

}  // namespace hloscope
