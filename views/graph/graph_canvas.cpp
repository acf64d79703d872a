#include "views/graph/graph_canvas.h"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>
#include <algorithm>
#include <cmath>

#include "core/text/printer.h"
#include "views/common/background_job.h"
#include "views/common/wording.h"
#include "views/graph/scene_painter.h"

namespace hloscope::views {
namespace {

constexpr double kCaptionHeight = 28, kNoteHeight = 22;
constexpr double kMaxZoom = 4, kMaxFitZoom = 1.1;
// A graph that fits only below the first is opened at the second, on the part that matters.
constexpr double kLegibleZoom = 0.45, kReadingZoom = 0.75;

std::vector<int> nodesOf(const Scene& scene, std::span<const InstrId> ids) {
  std::vector<int> nodes;
  for (const InstrId id : ids)
    if (const int node = scene.nodeOf(id); node >= 0) nodes.push_back(node);
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

// The first change, or else the top of the graph.
const SceneNode& pointOfInterest(const Scene& scene) {
  return *std::ranges::min_element(scene.nodes(), {}, [](const SceneNode& node) {
    return std::pair(node.mark == Mark::None, node.box.top());
  });
}

// Moves a span of the scene so that it leaves no gap at either end of the stage. If it is too
// short for that, `slack` is the share of the gap that goes before it.
double withoutGaps(double offset, double length, double stageStart, double stageLength,
                   double slack) {
  if (length <= stageLength) return stageStart + (stageLength - length) * slack;
  return std::clamp(offset, stageStart + stageLength - length, stageStart);
}

}  // namespace

GraphCanvas::GraphCanvas(Selection& selection, Side side, QWidget* parent)
    : QWidget(parent), selection_(selection), side_(side) {
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  setAttribute(Qt::WA_OpaquePaintEvent);
  setMinimumSize(120, 120);
  setAccessibleName(side == Side::Before ? "Graph before" : "Graph after");
  connect(&selection, &Selection::matchesChanged, this, &GraphCanvas::findEmphasised);
  connect(&selection, &Selection::changed, this, [this](const QObject* source) {
    findEmphasised();
    if (source != this) revealSelection();
  });
}

void GraphCanvas::setScene(ComparisonPtr comparison, ScenePtr scene, InstrId anchor) {
  const auto placeOf = [&]() -> std::optional<QPointF> {
    const int node = scene_ ? scene_->nodeOf(anchor) : -1;
    if (node < 0) return std::nullopt;
    const QRectF& box = scene_->nodes()[node].box;
    return toWidget({box.center().x(), box.top()});
  };
  const std::optional<QPointF> was = placeOf();
  comparison_ = std::move(comparison);
  releaseInBackground(std::exchange(scene_, std::move(scene)));
  minimap_ = scene_ ? Minimap(*scene_) : Minimap();
  pending_.clear();
  hovered_ = -1;
  findEmphasised();

  const std::optional<QPointF> is = placeOf();
  if (was && is && stage().contains(*was) && (steered_ || fittingZoom() < kLegibleZoom)) {
    offset_ += *was - *is;
    steered_ = true;
  } else {
    frame();
  }
}

void GraphCanvas::setPending(const QString& message) {
  pending_ = message;
  update();
}

QRectF GraphCanvas::stage() const {
  const bool noted = scene_ && !scene_->note().isEmpty();
  return QRectF(rect()).adjusted(0, kCaptionHeight, 0, noted ? -kNoteHeight : 0);
}

QRectF GraphCanvas::inView() const { return {toScene(stage().topLeft()), stage().size() / zoom_}; }

double GraphCanvas::fittingZoom() const {
  const QSizeF size = scene_->bounds().size();
  return std::min({stage().width() / size.width(), stage().height() / size.height(), kMaxFitZoom});
}

double GraphCanvas::openingZoom() const {
  if (!scene_) return kMaxFitZoom;
  return fittingZoom() >= kLegibleZoom ? fittingZoom() : kReadingZoom;
}

void GraphCanvas::reframe() {
  if (!steered_) frame();
}

void GraphCanvas::frame() {
  steered_ = false;
  if (!scene_ || scene_->nodes().empty()) return update();
  zoom_ = std::min(openingZoom(), partner_ != nullptr ? partner_->openingZoom() : kMaxFitZoom);
  centreOn(primary_ >= 0 ? scene_->nodes()[primary_].box : pointOfInterest(*scene_).box);
}

void GraphCanvas::fit() {
  if (!scene_) return;
  zoom_ = fittingZoom();
  centreOn(scene_->bounds());
  steered_ = zoom_ < kLegibleZoom;
}

void GraphCanvas::centreOn(const QRectF& box) {
  const QRectF area = stage();
  const QSizeF size = scene_->bounds().size() * zoom_;
  // Of a box taller than the stage, the top is what names it.
  const double y = std::min(box.center().y(), box.top() + area.height() * 0.45 / zoom_);
  const QPointF wanted = area.center() - QPointF(box.center().x(), y) * zoom_;
  // At the top, so that the graphs before and after start level.
  offset_ = {withoutGaps(wanted.x(), size.width(), area.left(), area.width(), 0.5),
             withoutGaps(wanted.y(), size.height(), area.top(), area.height(), 0)};
  update();
}

void GraphCanvas::zoomBy(double factor) { zoomAbout(stage().center(), factor); }

void GraphCanvas::zoomAbout(const QPointF& point, double factor) {
  if (!scene_) return;
  const QPointF fixed = toScene(point);
  zoom_ = std::clamp(zoom_ * factor, fittingZoom() / 2, kMaxZoom);
  offset_ = point - fixed * zoom_;
  steered_ = true;
  update();
}

void GraphCanvas::findEmphasised() {
  primary_ = -1;
  if (scene_) {
    const std::vector<InstrId> ids = comparison_->counterparts(selection_.ids(), side_);
    if (!ids.empty()) primary_ = scene_->nodeOf(ids.front());
    selected_ = nodesOf(*scene_, ids);
    matches_ = nodesOf(*scene_, selection_.matches());
  }
  update();
}

void GraphCanvas::revealSelection() {
  if (primary_ < 0) return;
  const QRectF& box = scene_->nodes()[primary_].box;
  const bool legible = zoom_ >= kLegibleZoom;
  if (legible && stage().contains(QRectF(toWidget(box.topLeft()), box.size() * zoom_))) return;
  if (!legible) zoom_ = kReadingZoom;
  centreOn(box);
}

int GraphCanvas::nodeUnder(const QPointF& point) const {
  if (!scene_ || !stage().contains(point) || minimapPlace().contains(point)) return -1;
  return scene_->nodeAt(toScene(point));
}

void GraphCanvas::click(const QPointF& point, bool extend) {
  const int index = nodeUnder(point);
  std::vector<InstrId> ids = extend ? selection_.ids() : std::vector<InstrId>();
  bool jump = false;
  if (index >= 0) {
    const SceneNode& node = scene_->nodes()[index];
    InstrId id = node.id;
    for (size_t line = 0; line < node.lines.size(); ++line) {
      if (node.lines[line].id == InstrId::None || !node.lineBox(line).contains(toScene(point)))
        continue;
      id = node.lines[line].id;
      jump = node.lines[line].role == SceneLine::Role::Stub;
    }
    if (std::erase(ids, id) == 0) ids.push_back(id);
  }
  selection_.select(std::move(ids), jump ? nullptr : this);
}

// Up and down follow an edge; left and right go to a neighbour in the same row.
void GraphCanvas::walk(int key) {
  const std::vector<SceneNode>& nodes = scene_->nodes();
  if (primary_ < 0) return selection_.select({pointOfInterest(*scene_).id});
  const QPointF here = nodes[primary_].box.center();
  std::vector<int> candidates;
  if (key == Qt::Key_Up || key == Qt::Key_Down) {
    for (const int index : scene_->edgesOf(primary_))
      if (const SceneEdge& edge = scene_->edges()[index];
          (edge.to == primary_) == (key == Qt::Key_Up))
        candidates.push_back(edge.to == primary_ ? edge.from : edge.to);
  } else {
    for (const int node : scene_->nodesNear(nodes[primary_].box))
      if (const QPointF away = nodes[node].box.center() - here;
          node != primary_ && std::abs(away.y()) < 1 && (away.x() < 0) == (key == Qt::Key_Left))
        candidates.push_back(node);
  }
  if (candidates.empty()) return;
  const int nearest = std::ranges::min(candidates, {}, [&](int node) {
    return (nodes[node].box.center() - here).manhattanLength();
  });
  selection_.select({nodes[nearest].id});
}

bool GraphCanvas::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  QString tip;
  if (hovered_ >= 0) {
    const Module& module = *scene_->module();
    const PrintOptions brief{.metadata = false, .maxConstantElements = 16};
    tip =
        plainTip(shown(printInstruction(module, module[scene_->nodes()[hovered_].id], brief), 400));
  }
  QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), tip, this);
  return true;
}

void GraphCanvas::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().paper);
  if (scene_) {
    painter.setTransform(QTransform(zoom_, 0, 0, zoom_, offset_.x(), offset_.y()));
    paintScene(painter, *scene_, inView(), zoom_,
               {hovered_, selected_, matches_, selection_.ids()});
    painter.resetTransform();
    paintCaption(painter);
    minimap_.paint(painter, minimapPlace(), inView());
  }
  if (!pending_.isEmpty()) {
    painter.fillRect(rect(), QColor(255, 255, 255, 215));
    drawLabel(painter, stage(), pending_, Face::Title, theme().muted, Qt::AlignHCenter);
  }
}

void GraphCanvas::paintCaption(QPainter& painter) const {
  const QRectF strip(0, 0, width(), kCaptionHeight);
  painter.fillRect(strip, theme().paper);
  painter.fillRect(QRectF(0, kCaptionHeight - 1, width(), 1), theme().rule);
  QRectF line = strip.adjusted(12, 0, -12, 0);
  const QString percent = zoom_ < 0.01 ? "<1%" : QString("%1%").arg(qRound(zoom_ * 100));
  line.setRight(line.right() - 12 -
                drawLabel(painter, line, percent, Face::Small, theme().muted, Qt::AlignRight));
  drawLabel(painter, line, comparison_->caption(side_), Face::Bold, theme().ink);
  if (scene_->note().isEmpty()) return;
  const QRectF foot(stage().bottomLeft(), QSizeF(width(), kNoteHeight));
  painter.fillRect(foot, theme().panel);
  drawLabel(painter, foot.adjusted(12, 0, -12, 0), scene_->note(), Face::Small, theme().muted);
}

void GraphCanvas::resizeEvent(QResizeEvent* event) {
  const QSize growth = event->size() - event->oldSize();
  if (steered_)
    offset_ += QPointF(growth.width(), growth.height()) / 2;
  else
    frame();
}

void GraphCanvas::wheelEvent(QWheelEvent* event) {
  // Two fingers on a touchpad pan; a wheel, or anything with Ctrl, zooms.
  const bool touchpad = event->phase() != Qt::NoScrollPhase ||
                        event->deviceType() == QInputDevice::DeviceType::TouchPad;
  if (!touchpad || event->modifiers().testFlag(Qt::ControlModifier))
    return zoomAbout(event->position(), std::pow(1.0015, event->angleDelta().y()));
  offset_ += event->pixelDelta().isNull() ? event->angleDelta() / 2 : event->pixelDelta();
  steered_ = true;
  update();
}

void GraphCanvas::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  if (!scene_ || scene_->nodes().empty()) return QWidget::keyPressEvent(event);
  if (key >= Qt::Key_Left && key <= Qt::Key_Down) return walk(key);
  if ((key == Qt::Key_Return || key == Qt::Key_Enter) && primary_ >= 0) {
    if (const SceneNode& node = scene_->nodes()[primary_]; node.openable)
      Q_EMIT toggleRequested(node.id, !node.open);
    return;
  }
  QWidget::keyPressEvent(event);
}

void GraphCanvas::steerByMinimap(const QPointF& point) {
  steered_ = true;
  centreOn({minimap_.toScene(grippedMinimap_, point), QSizeF(0, 0)});
}

void GraphCanvas::mousePressEvent(QMouseEvent* event) {
  grippedMinimap_ = minimapPlace().contains(event->position()) ? minimapPlace() : QRectF();
  if (!grippedMinimap_.isEmpty()) return steerByMinimap(event->position());
  grip_ = event->position();
  dragged_ = false;
}

void GraphCanvas::mouseMoveEvent(QMouseEvent* event) {
  if (!grippedMinimap_.isEmpty() && scene_) {
    steerByMinimap(event->position());
  } else if (grip_) {
    const QPointF moved = event->position() - *grip_;
    if (!dragged_ && moved.manhattanLength() < QApplication::startDragDistance()) return;
    dragged_ = steered_ = true;
    offset_ += moved;
    grip_ = event->position();
    setCursor(Qt::ClosedHandCursor);
    update();
  } else if (const int node = nodeUnder(event->position()); node != hovered_) {
    hovered_ = node;
    update();
  }
}

void GraphCanvas::mouseReleaseEvent(QMouseEvent* event) {
  if (grip_ && !dragged_ && event->button() == Qt::LeftButton)
    click(event->position(),
          event->modifiers().testAnyFlags(Qt::ControlModifier | Qt::ShiftModifier));
  grip_.reset();
  grippedMinimap_ = {};
  unsetCursor();
}

void GraphCanvas::mouseDoubleClickEvent(QMouseEvent* event) {
  const int index = nodeUnder(event->position());
  if (index >= 0 && scene_->nodes()[index].openable)
    Q_EMIT toggleRequested(scene_->nodes()[index].id, !scene_->nodes()[index].open);
}

void GraphCanvas::leaveEvent(QEvent* /*event*/) {
  hovered_ = -1;
  update();
}

}  // namespace hloscope::views
