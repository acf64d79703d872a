#pragma once

#include <QPointer>
#include <QWidget>

#include "views/common/selection.h"
#include "views/graph/minimap.h"
#include "views/graph/scene.h"

namespace hloscope::views {

// Shows one scene under a camera: pan, zoom, hover, select.
class GraphCanvas : public QWidget {
  Q_OBJECT

 public:
  GraphCanvas(Selection& selection, Side side, QWidget* parent = nullptr);

  // `anchor`, if it is on screen and in both scenes, stays where it is.
  void setScene(ComparisonPtr comparison, ScenePtr scene, InstrId anchor = InstrId::None);
  const ScenePtr& scene() const { return scene_; }
  // Veils the scene, which is out of date, with a message. Empty lifts the veil.
  void setPending(const QString& message);

  // The canvas beside this one. Both open at one zoom, so that sizes can be compared.
  void setPartner(const GraphCanvas* partner) { partner_ = partner; }
  void reframe();  // unless the user has moved the camera
  void fit();
  void zoomBy(double factor);
  double zoom() const { return zoom_; }
  QPointF toWidget(const QPointF& point) const { return point * zoom_ + offset_; }

 Q_SIGNALS:
  void toggleRequested(hloscope::InstrId id, bool open);

 protected:
  bool event(QEvent* event) override;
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
  QRectF stage() const;   // the widget without its caption and note
  QRectF inView() const;  // the stage in scene coordinates
  QRectF minimapPlace() const { return minimap_.place(stage(), inView()); }
  void steerByMinimap(const QPointF& point);
  QPointF toScene(const QPointF& point) const { return (point - offset_) / zoom_; }
  int nodeUnder(const QPointF& point) const;
  double fittingZoom() const;
  double openingZoom() const;
  void frame();
  void centreOn(const QRectF& box);
  void zoomAbout(const QPointF& point, double factor);
  void findEmphasised();
  void revealSelection();
  void click(const QPointF& point, bool extend);
  void walk(int key);
  void paintCaption(QPainter& painter) const;

  Selection& selection_;
  Side side_;
  QPointer<const GraphCanvas> partner_;
  ComparisonPtr comparison_;
  ScenePtr scene_;
  Minimap minimap_;
  QString pending_;
  double zoom_ = 1;
  QPointF offset_;
  bool steered_ = false;  // by the user since the last framing, so a resize leaves the camera alone
  int hovered_ = -1;
  int primary_ = -1;
  std::vector<int> selected_, matches_;
  std::optional<QPointF> grip_;
  bool dragged_ = false;
  QRectF grippedMinimap_;  // its place, while the button is down on it
};

}  // namespace hloscope::views
