#pragma once

#include <span>

#include "views/graph/scene.h"
#include "views/graph/scene_options.h"

namespace hloscope::views {

using Scenes = std::span<const std::shared_ptr<Scene>>;

// Shades and tags the nodes of scenes that are shown together, on one scale and with one legend.
// `run` has the times of the module after, if it was measured; otherwise times are estimates.
void shadeScenes(Scenes scenes, const SceneOptions& options, const Timings* run);

}  // namespace hloscope::views
