#pragma once

#include <QPointer>
#include <QWidget>
#include <optional>

#include "views/common/selection.h"
#include "views/graph/minimap.h"
#include "views/graph/pan_buffer.h"
#include "views/graph/scene_painter.h"
#include "views/graph/transition.h"

class QVariantAnimation;

namespace hloscope::views {

// Shows one scene under a camera: pan, zoom, hover, select. To draw on top of it, connect to
// scenePainted(); to take its mouse events, install an event filter and map them with camera().
class GraphCanvas : public QWidget {
  Q_OBJECT

 public:
  // What the camera does when the scene is replaced.
  enum class Aim : uint8_t {
    Frame,      // shows the whole, or else the part that matters
    Hold,       // stays on the selection, or on what the user has been looking at
    Toggled,    // stays on the node that was opened or closed
    Selection,  // goes to the selection
  };

  GraphCanvas(Selection& selection, Side side, QWidget* parent = nullptr);

  // `match` pairs the scene shown so far with the new one, unless the aim is to frame it.
  void setScene(ScenePtr scene, const NodeMatch& match = {}, Aim aim = Aim::Frame);
  const ScenePtr& scene() const { return scene_; }
  // Plays the change that the last setScene() made, once the camera is where it will stay.
  void animate(const NodeMatch& match);
  const std::optional<Transition>& transition() const { return transition_; }

  // What is drawn on top of this scene, which framing takes in too.
  void setOverhang(const QRectF& overhang);
  void setCaption(const QString& caption);
  // Veils the scene, which is out of date, with a message. Empty lifts the veil.
  void setPending(const QString& message);

  // The canvas beside this one, and for each node here the one there that it is, or -1.
  void setPartner(GraphCanvas* partner, std::vector<int> pairs);
  // Moves the partner's camera so that it shows what this one shows, in the same places.
  void leadPartner();

  const Camera& camera() const { return camera_; }
  void setCamera(const Camera& camera);
  double zoom() const { return camera_.zoom; }
  QPointF toWidget(const QPointF& point) const { return camera_.toWidget(point); }
  QRectF stage() const;  // the widget without its caption and note
  void reframe();        // unless the user has moved the camera
  void fit();
  void fitNode(int node);
  void zoomBy(double factor);

  const Emphasis& emphasis() const { return emphasis_; }
  // The node that the keys act on: a group that was clicked, or else the selection's. Or -1.
  int currentNode() const { return currentGroup_ >= 0 ? currentGroup_ : primary_; }
  // The nodes from the outermost down to the current one, or to the one in the middle of the view.
  std::vector<int> trail() const;
  void toggle(int node);

 Q_SIGNALS:
  void toggleRequested(int node);
  void trailChanged();
  void transitionStarted();
  void scenePainted(QPainter* painter);  // which is in scene coordinates

 protected:
  bool event(QEvent* event) override;
  void changeEvent(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  // graph_canvas.cpp
  void findEmphasised();
  void findMatches();
  void endTransition();
  void paintPicture(QPainter& painter);
  void paintCaption(QPainter& painter) const;

  // canvas_camera.cpp
  QRectF inView() const { return camera_.toScene(stage()); }
  QRectF extent() const { return scene_->bounds() | overhang_; }
  double fittingZoom() const;
  double sharedZoom() const;
  int pointOfInterest() const;
  int anchorFor(Aim aim, const NodeMatch& match) const;
  void aimCamera(Aim aim, const std::optional<QPointF>& was, int anchor);
  void frame();
  void centreOn(const QRectF& box);
  void zoomAbout(const QPointF& point, double factor);
  void revealNode(int node);
  void follow(const GraphCanvas& leader);
  void moved(bool byUser);

  // canvas_input.cpp
  QRectF minimapPlace() const;
  std::pair<int, int> nodeAndEdgeUnder(const QPointF& point) const;
  void steerByMinimap(const QPointF& point);
  void choose(int node, const QObject* source);
  void click(const QPointF& point, bool extend);
  void walk(int key);
  QString tip() const;

  Selection& selection_;
  ScenePtr scene_;
  QRectF overhang_;
  QString caption_, pending_;
  Camera camera_;
  bool steered_ = false;  // by the user since the last framing, so a resize leaves the camera alone
  QPointer<GraphCanvas> partner_;
  std::vector<int> pairs_;
  bool leads_ = false;  // whether the partner's camera follows this one
  Minimap minimap_;

  Emphasis emphasis_;
  int primary_ = -1, currentGroup_ = -1;
  int toggled_ = -1;
  std::vector<QRectF> matchBoxes_;

  ScenePtr previous_;  // with its camera, until animate()
  Camera previousCamera_;
  std::optional<Transition> transition_;
  QVariantAnimation* animation_;

  std::optional<QPointF> grip_;
  bool dragged_ = false;
  PanBuffer panBuffer_;
  QRectF grippedMinimap_;  // its place, while the button is down on it
};

}  // namespace hloscope::views
