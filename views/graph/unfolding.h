#pragma once

#include <string>
#include <unordered_set>

#include "views/graph/grouping.h"
#include "views/graph/narrowing.h"

namespace hloscope::views {

enum class Openness : uint8_t {
  Closed,
  Open,
  Revealed,  // open only for the sake of something in it
};

// Which fusions, calls and groups of one side are open.
class Unfolding {
 public:
  Unfolding(const Comparison& comparison, Side side, const SceneOptions& options,
            const Narrowing& narrowing);

  Openness ofCaller(const Instruction& caller, bool insideFusion) const;
  // Those of all the groups below `whole` that are open and in view, by key. A group's key is that
  // of its parent, a slash, and its name.
  std::map<std::string, Openness> ofGroups(const Flow& flow, const Group& whole,
                                           const std::string& key) const;

 private:
  std::vector<int> revealedIn(const Flow& flow) const;

  const Comparison& comparison_;
  Side side_;
  const SceneOptions& options_;
  std::unordered_set<InstrId> opened_;    // unless closed by hand
  std::unordered_set<InstrId> onTheWay_;  // what is revealed, and the callers above it
  std::unordered_set<InstrId> above_;     // only those callers
};

}  // namespace hloscope::views
