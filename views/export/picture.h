#pragma once

#include <QSizeF>
#include <QString>
#include <functional>

#include "views/common/sheet.h"
#include "views/graph/scene_builder.h"
#include "views/kernels/kernel_report.h"

class QPainter;

namespace hloscope::views {

enum class PictureKind : uint8_t { Graph, Fusions, Layouts, Schedule, Timings };

struct PictureRequest {
  PictureKind kind = PictureKind::Graph;
  ComparisonPtr comparison;
  Sides sides = Sides::After;
  SceneOptions scene;
  TimingsPtr run;                // of the module after; without one, timings are estimates
  std::vector<ScenePtr> shown;   // graphs on screen, whose places the picture keeps
  std::vector<SheetPtr> sheets;  // if there are any, they are the picture, one under the other
};

// A whole view on one page, drawn by the painters that draw it on screen.
struct Picture {
  QSizeF size;
  // `scale` is the device's pixels for each unit, which sets a graph's level of detail.
  std::function<void(QPainter& painter, double scale)> paint;
};

// With a footer that names the module, the step and whose passes. Blocks on the layout worker.
Result<Picture> composePicture(const PictureRequest& request, LayoutClient& layouts);

}  // namespace hloscope::views
