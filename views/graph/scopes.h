#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "views/graph/flow.h"

namespace hloscope::views {

// The scopes in an op_name, outermost first, without the operation itself. JAX's transformations
// are unwrapped, and differentiation becomes a scope of its own:
// jit(step)/transpose(jvp(Net))/layer_0/dot_general is {step, backward, Net, layer_0}.
std::vector<std::string> scopesIn(std::string_view opName);

// The scopes of a flow's members, as numbers. One that names none takes those of its first user.
class Scopes {
 public:
  static constexpr int kNone = -1;

  explicit Scopes(const Flow& flow);

  int of(int member, size_t depth) const {
    const std::vector<int>& path = paths_[pathOf_[member]];
    return depth < path.size() ? path[depth] : kNone;
  }
  const std::string& name(int scope) const { return names_[scope]; }

 private:
  std::vector<std::string> names_;
  std::vector<std::vector<int>> paths_{{}};
  std::vector<int> pathOf_;
};

// A new topological order for `members`, which are in one already, in which those of one scope
// stand together as far as the edges allow. A scope that has to wait for another falls into
// several runs, so the runs never depend on each other in a circle. `scopes` and the result go by
// position in `members`; `positionOf` gives that position, or -1 for any other member of the flow.
std::vector<int> gatherScopes(const Flow& flow, std::span<const int> members,
                              std::span<const int> scopes,
                              const std::function<int(int member)>& positionOf);

}  // namespace hloscope::views
