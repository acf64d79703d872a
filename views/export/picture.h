#pragma once

#include "views/annotations/annotation.h"
#include "views/common/sheet.h"
#include "views/export/part.h"
#include "views/export/preset.h"
#include "views/graph/scene_builder.h"
#include "views/kernels/kernel_report.h"

namespace hloscope::views {

enum class PictureKind : uint8_t {
  Graph,
  Text,
  Fusions,
  Layouts,
  Schedule,
  Lifetimes,
  Peak,
  Timings,
  Roofline,
  // These are of the final module of a dump.
  Thunks,
  XlaMemory,
  XlaBuffers,
  XlaOptions,
};
inline constexpr std::array<std::string_view, 13> kPictureKindNames{
    "graph",   "text",     "fusions", "layouts",    "schedule",    "lifetimes",  "peak",
    "timings", "roofline", "thunks",  "xla-memory", "xla-buffers", "xla-options"};

struct PictureStyle {
  Preset preset = kPresets[0];
  std::optional<Labels> labels;  // unset: the fullest that the preset has room for
  bool legend = true;
  bool bare = false;  // no caption and no footer, for a page that has its own
};

// A picture depends on nothing else, so the window and the command draw the same one.
struct PictureRequest {
  PictureKind kind = PictureKind::Graph;
  ComparisonPtr comparison;
  Sides sides = Sides::After;
  SceneOptions scene;            // other views heed only whether the sides are overlaid
  TimingsPtr run;                // of the module after; without one, timings are estimates
  std::vector<SheetPtr> sheets;  // if there are any, they are the picture, one under the other
  Annotations annotations;
  PictureStyle style;

  bool isGraph() const { return kind == PictureKind::Graph && sheets.empty(); }
};

// A whole view on one page, drawn by the painters that draw it on screen.
struct Picture {
  Part page;  // with its background, and in its own theme
  Preset preset = kPresets[0];
  QString title;
  std::function<std::string()> dot;  // empty unless it is a graph
  QStringList warnings;              // where it falls short of its preset

  double unit() const;  // of the page, in points
  QSizeF points() const { return page.size * unit(); }
};

// Blocks on the layout worker.
Result<Picture> composePicture(const PictureRequest& request, LayoutClient& layouts);

// "hloscope's passes, not XLA's · for NVIDIA H100"
QString describeBranch(const Branch& branch);
// The part on paper of the preset's theme, whatever the window's is.
Part onPaper(const Part& part, const Preset& preset);

}  // namespace hloscope::views
