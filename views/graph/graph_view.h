#pragma once

#include <QTimer>
#include <QWidget>
#include <array>

#include "views/common/background_job.h"
#include "views/common/notice.h"
#include "views/graph/graph_canvas.h"
#include "views/graph/scene_builder.h"

class QComboBox;
class QSpinBox;

namespace hloscope::views {

class Breadcrumb;
class LegendStrip;

// All that the user has chosen of a graph, for saving and restoring. Plain data.
struct GraphState {
  SceneOptions options;
  double zoom = 0;  // 0 leaves the camera to the view
  // The middle of the view, from the top left of this instruction's box, or else of the scene.
  // Places depend on the steps that led here, so an instruction is the surer landmark.
  InstrId landmark = InstrId::None;
  QPointF centre;
};

// The graph before a step, after it, or both, side by side or overlaid. Lays out only while it is
// shown.
class GraphView : public QWidget {
  Q_OBJECT

 public:
  GraphView(Selection& selection, LayoutServicePtr layouts, QWidget* parent = nullptr);

  void setComparison(ComparisonPtr comparison, Sides sides);
  void setRun(std::shared_ptr<const Timings> run);  // of the module after, or null
  void clear();                                     // for another file, whose ids mean other things

  const SceneOptions& options() const { return options_; }
  void setOverlaid(bool overlaid);
  void openFusions(SceneOptions::Opened which);
  // Shows only the neighbourhood of the selection, or the whole graph again.
  void toggleIsolation();
  void fit();
  void zoomBy(double factor);

  GraphState state() const;
  void restore(const GraphState& state);

  GraphCanvas& canvas(Side side) const { return *canvases_[static_cast<size_t>(side)]; }
  std::vector<ScenePtr> scenes() const;  // those in view

  QList<QAction*> menuActions() const { return menuActions_; }
  // They come first in the context menu, and should act on the selection.
  void addContextActions(const QList<QAction*>& actions) { contextActions_ += actions; }
  void addHeadline(QWidget* headline);  // just above the canvases

 Q_SIGNALS:
  void presented();  // the canvases have new scenes
  void wanted();     // one of its actions was used, so it should be brought into view

 protected:
  void showEvent(QShowEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;

 private:
  using Aim = GraphCanvas::Aim;
  struct Pictures;

  // graph_view.cpp
  void layOut(Aim aim);
  void present(const Result<Pictures>& pictures);
  void placeCameras(const Pictures& pictures);
  void showCaptions();
  void toggle(GraphCanvas& canvas, int node);
  void keepRevealed();
  void reveal(const std::vector<InstrId>& ids, bool inFusions);
  GraphCanvas& leader() const;

  // graph_controls.cpp
  void buildActions();
  QAction* addCommand(const char* name, const QString& text, const QList<QKeySequence>& keys,
                      std::function<void()> act);
  QWidget* buildTopBar();
  QWidget* buildBottomBar();
  void updateControls();
  void updateBreadcrumb();
  void narrowTo(std::vector<InstrId> focus, bool paths, bool onlyChanges);
  void setRadius(int radius);
  void setColoring(Coloring coloring);
  void closeEnclosing();
  QAction& command(const char* name) const;

  Selection& selection_;
  LayoutServicePtr layouts_;
  ComparisonPtr comparison_;
  Sides sides_ = Sides::Both;
  std::shared_ptr<const Timings> run_;
  SceneOptions options_{.grouped = true};
  // For the next picture, however many layouts are asked for before it comes.
  Aim aim_ = Aim::Frame;
  bool afresh_ = false;
  std::optional<GraphState> restoring_;
  bool stale_ = false;

  Notice* failure_;
  Notice* narrowed_;
  std::array<GraphCanvas*, 2> canvases_;
  Side leader_ = Side::After;  // the canvas that was last worked in
  Breadcrumb* breadcrumb_ = nullptr;
  LegendStrip* legend_ = nullptr;
  QSpinBox* radius_ = nullptr;
  QComboBox* coloring_ = nullptr;
  QList<QAction*> menuActions_, contextActions_;
  BackgroundJob job_{this};
  QTimer slow_;  // a quick layout replaces the old picture without any message between them
};

}  // namespace hloscope::views
