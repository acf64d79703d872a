#pragma once

#include <string>
#include <vector>

#include "views/graph/flow.h"

namespace hloscope::views {

// Members of a flow that stand together. Every group is a range of one topological order, so
// whichever groups are closed, the picture has no cycle.
struct Group {
  enum class Kind : uint8_t {
    Scope,   // of op_name
    Repeat,  // several blocks alike, which are its children
    Part,    // one such block, or a stretch that nothing else describes
  };
  Kind kind = Kind::Part;
  std::string name;  // unique among its siblings
  int begin = 0, end = 0;
  int count = 1;                // of blocks
  std::vector<Group> children;  // in order; a member in none of them stands by itself

  int size() const { return end - begin; }
  int boxCount() const;  // when it is open and its children are closed
};

// Reorders the flow, and returns the group of all its members: by their scopes, then by what
// repeats, and what is still too large in parts, cut where few edges cross.
Group groupFlow(Flow& flow, const Comparison& comparison);

}  // namespace hloscope::views
