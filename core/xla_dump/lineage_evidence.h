#pragma once

#include "core/xla_dump/lineage_match.h"

// How much speaks for a node before as the origin of a new one.

namespace hloscope::xla {

// Why a node is a candidate, from the weakest reason to the strongest.
enum class Lead : uint8_t {
  Index,    // it has the same hash
  Nearby,   // a user's origin read it somewhere, or a retired candidate did
  Rewrite,  // a user was made from it, so this may be a part of the same rewrite
  Behind,   // it stood in this place, but for reshapes and copies in between
  InPlace,  // a user's origin read it where the user reads this
};

struct Candidate {
  NodeId node;
  Lead lead;
  bool certain = false;  // the user's own tie is
  int score = 0;
};

struct Likeness {
  bool opcode, value, work;
  bool place, otherPlace;  // by metadata; neither if one has none
};

Likeness compare(const FlowMatch& match, NodeId old, NodeId node);

// Whether equal hashes mean little, as for one of a module's many zeros.
bool isCommonplace(const Flow& flow, NodeId node);

// Zero rules it out. tests/core/lineage/score.h measures what the weights achieve.
int weigh(const FlowMatch& match, const Candidate& candidate, NodeId node);

}  // namespace hloscope::xla
