#pragma once

#include "views/annotations/placement.h"
#include "views/common/background_job.h"

class QKeyEvent;
class QLabel;
class QMouseEvent;

namespace hloscope::views {

class AnnotationModel;
class GraphCanvas;
class GraphView;

// Draws a model's annotations on a graph view, and lets the user pick and move them there.
class AnnotationOverlay : public QObject {
  Q_OBJECT

 public:
  AnnotationOverlay(AnnotationModel& model, GraphView& graph);

  void setComparison(ComparisonPtr comparison);  // null for none
  void setVisible(bool visible);
  const AnnotationLayer& layer(Side side) const { return sides_[static_cast<size_t>(side)].layer; }

  // The one that the keys act on, by its position in the list.
  std::optional<size_t> picked() const { return picked_; }
  void pick(std::optional<size_t> index);
  void pickNext(int direction);  // among those in the picture
  // Brings its text into view, as soon as it has a place.
  void reveal(size_t index);

 Q_SIGNALS:
  void pickChanged();
  void editWanted(size_t index);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  struct Placed {
    std::weak_ptr<const Scene> scene;
    AnnotationLayer layer;
  };
  struct Drag {
    Side side;
    QPointF start, grip;  // in the widget, and from the label's centre
    bool moved = false;
  };

  void place();
  void showCaption();
  void bringIntoView(size_t index);
  bool isCurrent(Side side) const;
  PlacedAnnotation* pickedText(Side side);
  void moveText(const PlacedAnnotation& item, const QPointF& centre);
  bool press(Side side, const QMouseEvent& event);
  bool drag(const QMouseEvent& event);
  bool drop();
  bool pressKey(const QKeyEvent& event);

  AnnotationModel& model_;
  GraphView& graph_;
  QLabel* caption_;
  ComparisonPtr comparison_;
  bool visible_ = true;
  std::array<Placed, 2> sides_;
  size_t count_ = 0;  // of the annotations, when the model last changed
  std::optional<size_t> picked_, revealing_;
  std::optional<Drag> drag_;
  BackgroundJob job_{this};
};

}  // namespace hloscope::views
