#pragma once

#include <vector>

#include "views/graph/layout_client.h"
#include "views/graph/scene.h"
#include "views/graph/scene_options.h"

namespace hloscope::views {

// How much a box says: all, its name and one more line, or only its name.
enum class Labels : uint8_t { Full, Brief, Names };
inline constexpr std::array<std::string_view, 3> kLabelsNames{"full", "brief", "names"};

struct SceneRequest {
  ComparisonPtr comparison;
  Sides sides = Sides::After;
  SceneOptions options;
  std::shared_ptr<const Timings> run;  // of the module after, if it was measured
  // Pictures that the reader has seen. What they show keeps its place as far as it can.
  std::vector<ScenePtr> guides;
  Labels labels = Labels::Full;
};

// One scene for each of comparison.visible(sides), or one for both if they are overlaid. The two
// sides have matching positions. Blocks on the worker.
Result<std::vector<ScenePtr>> buildScenes(const SceneRequest& request, LayoutClient& layouts);

// "After cse", or for an overlay of both sides "Before and after cse".
QString captionOf(const Comparison& comparison, const Scene& scene);

}  // namespace hloscope::views
