#pragma once

#include <vector>

#include "core/xla_dump/lineage_flow.h"
#include "core/xla_dump/lineage_names.h"

namespace hloscope::xla {

// A node on the other side.
struct Tie {
  NodeId node = kNoNode;
  bool certain = false;
  bool same = false;  // the same operation in the same place, and not only made from it

  explicit operator bool() const { return node != kNoNode; }
};

// Ties the nodes of one snapshot to those of the snapshot before. It leaves plumbing alone, unless
// that has a namesake.
struct FlowMatch {
  FlowMatch(const Module& oldModule, const Module& newModule, const Namesakes& namesakes);

  Flow before, after;
  std::vector<bool> retired;  // by node before: it is gone, or has become dead code
  std::vector<Tie> origins;   // by node after
  std::vector<Tie> standIns;  // by node before: what its users read now, if it has retired
  std::vector<std::pair<NodeId, NodeId>> merged;  // further origins, as (before, after); guesses
};

}  // namespace hloscope::xla
