#pragma once

#include <QTimer>
#include <QWidget>
#include <array>

#include "views/common/background_job.h"
#include "views/common/notice.h"
#include "views/graph/graph_canvas.h"
#include "views/graph/scene_builder.h"

namespace hloscope::views {

// The graph before a step, after it, or both side by side. Lays out only while it is shown.
class GraphView : public QWidget {
  Q_OBJECT

 public:
  GraphView(Selection& selection, LayoutServicePtr layouts, QWidget* parent = nullptr);

  void setComparison(ComparisonPtr comparison, Sides sides);
  void clear();  // for another file, whose ids mean other things

  void openFusions(SceneOptions::Opened which);
  // Shows only the neighbourhood of the selection, or the whole graph again.
  void toggleIsolation();
  void fit();
  void zoomBy(double factor);

  const SceneOptions& options() const { return options_; }
  GraphCanvas& canvas(Side side) const { return *canvases_[static_cast<size_t>(side)]; }

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void layOut(InstrId anchor);
  void present(const Result<std::vector<ScenePtr>>& scenes, InstrId anchor);

  Selection& selection_;
  LayoutServicePtr layouts_;
  ComparisonPtr comparison_;
  Sides sides_ = Sides::Both;
  SceneOptions options_;
  bool stale_ = false;
  Notice* failure_;
  Notice* isolation_;
  std::array<GraphCanvas*, 2> canvases_;
  BackgroundJob job_{this};
  QTimer slow_;  // a quick layout replaces the old picture without any message between them
};

}  // namespace hloscope::views
