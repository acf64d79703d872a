#pragma once

#include <unordered_map>
#include <vector>

#include "views/graph/layout_client.h"
#include "views/graph/scene.h"

namespace hloscope::views {

struct SceneOptions {
  enum class Opened : uint8_t {
    Changed,  // the fusions that the step changed, if they are few and small
    All,
    None,
  };
  Opened fusions = Opened::Changed;
  std::unordered_map<InstrId, bool> toggled;  // opened or closed by hand
  std::vector<InstrId> focus;                 // if any, only their neighbourhood is shown
  int radius = 2;
};

// One scene for each of comparison.visible(sides). Blocks on the worker.
Result<std::vector<ScenePtr>> buildScenes(const Comparison& comparison, Sides sides,
                                          const SceneOptions& options, LayoutClient& layouts);

}  // namespace hloscope::views
