#pragma once

#include <span>

#include "views/export/part.h"
#include "views/graph/scene.h"

// What a graph's fills and badges mean, for a reader who cannot hover and may not see colour.

namespace hloscope::views {

// The fills by op are XLA's, and several are alike in grey. Those get a small shape as well.
enum class Symbol : uint8_t { None, Widening, Narrowing, Diamond, Dot, Opener };
Symbol symbolOf(const Shade& shade);

void paintSymbols(QPainter& painter, const Scene& scene);

// The legend of the scenes, on as many lines of that width as it takes.
Part drawKey(std::span<const ScenePtr> scenes, double width);

}  // namespace hloscope::views
