#include "views/annotations/annotation_overlay.h"

#include <QApplication>
#include <QLabel>
#include <QMouseEvent>
#include <QPainter>
#include <set>

#include "views/annotations/annotation_model.h"
#include "views/annotations/annotation_painter.h"
#include "views/annotations/pinning.h"
#include "views/common/wrapping.h"
#include "views/graph/graph_view.h"

namespace hloscope::views {
namespace {

constexpr std::array kSides{Side::Before, Side::After};
constexpr double kReach = 4;    // pixels
constexpr double kNudge = 12;   // of an arrow key, in the scene's units
constexpr double kMargin = 12;  // around the notes, when the camera frames them

// The least shift that brings a range into another.
double shiftInto(double low, double high, double outerLow, double outerHigh) {
  return low < outerLow ? outerLow - low
                        : std::max(std::min(outerHigh - high, 0.0), outerLow - low);
}

}  // namespace

AnnotationOverlay::AnnotationOverlay(AnnotationModel& model, GraphView& graph)
    : QObject(&graph), model_(model), graph_(graph), caption_(makePlainLabel()) {
  caption_->setAccessibleName("Caption");
  caption_->setWordWrap(true);
  caption_->setFont(fontOf(Face::Title));
  caption_->setContentsMargins(12, 8, 12, 8);
  caption_->setBackgroundRole(QPalette::Base);
  caption_->setAutoFillBackground(true);
  caption_->installEventFilter(this);
  graph.addHeadline(caption_);
  caption_->hide();
  for (const Side side : kSides) {
    graph.canvas(side).installEventFilter(this);
    connect(&graph.canvas(side), &GraphCanvas::scenePainted, this, [this, side](QPainter* painter) {
      const GraphCanvas& canvas = graph_.canvas(side);
      if (isCurrent(side))
        paintAnnotations(*painter, *canvas.scene(), canvas.zoom(), layer(side), picked_);
    });
  }
  connect(&graph, &GraphView::presented, this, &AnnotationOverlay::place);
  connect(&model, &AnnotationModel::changed, this, [this] {
    // Positions in the list now mean other annotations, and so do those of the layers.
    if (std::exchange(count_, model_.all().size()) != model_.all().size()) {
      pick(std::nullopt);
      sides_ = {};
    }
    place();
  });
}

void AnnotationOverlay::setComparison(ComparisonPtr comparison) {
  comparison_ = std::move(comparison);
  place();
}

void AnnotationOverlay::setVisible(bool visible) {
  visible_ = visible;
  place();
}

bool AnnotationOverlay::isCurrent(Side side) const {
  const ScenePtr& scene = graph_.canvas(side).scene();
  return scene && sides_[static_cast<size_t>(side)].scene.lock() == scene;
}

void AnnotationOverlay::showCaption() {
  const std::optional<size_t> index =
      comparison_ && visible_ ? captionIn(model_.all(), *comparison_) : std::nullopt;
  caption_->setText(index ? shownLines(model_.all()[*index].text).left(600) : QString());
  caption_->setVisible(index.has_value());
}

void AnnotationOverlay::place() {
  job_.cancel();
  drag_.reset();
  showCaption();
  const std::vector<ScenePtr> scenes = graph_.scenes();
  if (!comparison_ || !visible_ || model_.all().empty()) {
    sides_ = {};
    pick(std::nullopt);
    for (const Side side : kSides) graph_.canvas(side).setOverhang({});
    return;
  }
  // The graph is still laying out this step, and will say when it has.
  if (std::ranges::any_of(scenes, [&](const ScenePtr& scene) {
        return scene->module() != comparison_->side(scene->side()).module;
      }))
    return;
  job_.run(
      [annotations = model_.all(), comparison = comparison_, scenes](const std::stop_token&) {
        return placeAnnotations(annotations, *comparison, scenes);
      },
      [this, scenes](std::vector<AnnotationLayer> layers) {
        for (size_t index = 0; index < scenes.size(); ++index) {
          const Side side = scenes[index]->side();
          sides_[static_cast<size_t>(side)] = {scenes[index], std::move(layers[index])};
          const QRectF bounds = layer(side).bounds.adjusted(-kMargin, -kMargin, kMargin, kMargin);
          if (isCurrent(side))
            graph_.canvas(side).setOverhang(layer(side).items.empty() ? QRectF() : bounds);
        }
        if (const auto index = std::exchange(revealing_, std::nullopt)) bringIntoView(*index);
      });
}

void AnnotationOverlay::pick(std::optional<size_t> index) {
  if (std::exchange(picked_, index) == index) return;
  for (const Side side : kSides) graph_.canvas(side).update();
  Q_EMIT pickChanged();
}

void AnnotationOverlay::pickNext(int direction) {
  std::set<size_t> shown;
  for (const Side side : kSides)
    if (isCurrent(side))
      for (const PlacedAnnotation& item : layer(side).items) shown.insert(item.index);
  if (shown.empty()) return;
  auto next = direction > 0 ? shown.upper_bound(picked_.value_or(SIZE_MAX))
                            : shown.lower_bound(picked_.value_or(0));
  if (direction < 0) next = std::prev(next == shown.begin() ? shown.end() : next);
  pick(next == shown.end() ? *shown.begin() : *next);
  graph_.setFocus();
  bringIntoView(*picked_);
}

void AnnotationOverlay::reveal(size_t index) { revealing_ = index; }

void AnnotationOverlay::bringIntoView(size_t index) {
  for (const bool withText : {true, false})
    for (const Side side : kSides)
      for (const PlacedAnnotation& item : layer(side).items) {
        if (!isCurrent(side) || item.index != index || item.lines.empty() == withText) continue;
        GraphCanvas& canvas = graph_.canvas(side);
        const QRectF box = canvas.camera().toWidget(withText ? item.label : item.targets.front());
        const QRectF stage = canvas.stage().adjusted(kReach, kReach, -kReach, -kReach);
        const QPointF shift(shiftInto(box.left(), box.right(), stage.left(), stage.right()),
                            shiftInto(box.top(), box.bottom(), stage.top(), stage.bottom()));
        if (!shift.isNull()) canvas.setCamera({canvas.zoom(), canvas.camera().offset + shift});
        return;
      }
}

PlacedAnnotation* AnnotationOverlay::pickedText(Side side) {
  for (PlacedAnnotation& item : sides_[static_cast<size_t>(side)].layer.items)
    if (isCurrent(side) && item.index == picked_ && !item.lines.empty()) return &item;
  return nullptr;
}

void AnnotationOverlay::moveText(const PlacedAnnotation& item, const QPointF& centre) {
  const auto bounded = [](double value) {
    return qRound(std::clamp<double>(value, -kMaxNoteOffset, kMaxNoteOffset));
  };
  Annotation moved = model_.all()[item.index];
  moved.offset = {bounded(centre.x() - item.anchor().x()), bounded(centre.y() - item.anchor().y())};
  model_.replace(item.index, std::move(moved), "Move");
}

bool AnnotationOverlay::press(Side side, const QMouseEvent& event) {
  GraphCanvas& canvas = graph_.canvas(side);
  const QPointF point = canvas.camera().toScene(event.position());
  const PlacedAnnotation* item = isCurrent(side) && canvas.stage().contains(event.position())
                                     ? annotationAt(layer(side), point, kReach / canvas.zoom())
                                     : nullptr;
  pick(item != nullptr ? std::optional(item->index) : std::nullopt);
  if (item == nullptr) return false;
  if (event.button() != Qt::LeftButton) return true;
  if (event.type() == QEvent::MouseButtonDblClick)
    Q_EMIT editWanted(item->index);
  else if (item->label.contains(point))
    drag_ = {side, event.position(), point - item->label.center()};
  return true;
}

bool AnnotationOverlay::drag(const QMouseEvent& event) {
  PlacedAnnotation* item = drag_ ? pickedText(drag_->side) : nullptr;
  if (item == nullptr) return false;
  drag_->moved |=
      (event.position() - drag_->start).manhattanLength() >= QApplication::startDragDistance();
  GraphCanvas& canvas = graph_.canvas(drag_->side);
  if (drag_->moved) item->label.moveCenter(canvas.camera().toScene(event.position()) - drag_->grip);
  canvas.update();
  return true;
}

bool AnnotationOverlay::drop() {
  const std::optional<Drag> ended = std::exchange(drag_, std::nullopt);
  const PlacedAnnotation* item = ended && ended->moved ? pickedText(ended->side) : nullptr;
  if (item == nullptr) return ended.has_value();
  // Under the user's hand the picture must not jump, even if it has grown.
  GraphCanvas& canvas = graph_.canvas(ended->side);
  canvas.setCamera(canvas.camera());
  moveText(*item, item->label.center());
  place();
  return true;
}

bool AnnotationOverlay::pressKey(const QKeyEvent& event) {
  if (!picked_) return false;
  const size_t index = *picked_;
  const int key = event.key();
  if (key == Qt::Key_Escape) pick(std::nullopt);
  if (key == Qt::Key_Return || key == Qt::Key_Enter) Q_EMIT editWanted(index);
  if (key < Qt::Key_Left || key > Qt::Key_Down)
    return key == Qt::Key_Escape || key == Qt::Key_Return || key == Qt::Key_Enter;
  const QPointF nudge = kNudge * QPointF((key == Qt::Key_Right) - (key == Qt::Key_Left),
                                         (key == Qt::Key_Down) - (key == Qt::Key_Up));
  for (const Side side : kSides)
    if (const PlacedAnnotation* item = pickedText(side)) {
      // From where it is wanted and not from where it is, so that it gets past a node.
      const std::optional<NoteOffset> offset = model_.all()[index].offset;
      moveText(*item, nudge + (offset ? item->anchor() + QPointF(offset->x, offset->y)
                                      : item->label.center()));
      return true;
    }
  return false;
}

bool AnnotationOverlay::eventFilter(QObject* watched, QEvent* event) {
  const QEvent::Type type = event->type();
  if (watched == caption_) {
    if (type != QEvent::MouseButtonDblClick || !comparison_) return false;
    if (const auto index = captionIn(model_.all(), *comparison_)) Q_EMIT editWanted(*index);
    return true;
  }
  switch (type) {
    case QEvent::MouseButtonPress:
    case QEvent::MouseButtonDblClick:
      return press(watched == &graph_.canvas(Side::Before) ? Side::Before : Side::After,
                   *static_cast<QMouseEvent*>(event));
    case QEvent::MouseMove: return drag(*static_cast<QMouseEvent*>(event));
    case QEvent::MouseButtonRelease: return drop();
    case QEvent::KeyPress: return pressKey(*static_cast<QKeyEvent*>(event));
    default: return false;
  }
}

}  // namespace hloscope::views
