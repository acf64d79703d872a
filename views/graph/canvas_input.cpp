#include <QApplication>
#include <QMouseEvent>
#include <QToolTip>
#include <algorithm>
#include <cmath>

#include "core/text/printer.h"
#include "views/common/wording.h"
#include "views/graph/graph_canvas.h"

// What the mouse and the keys do on a canvas.

namespace hloscope::views {
namespace {

constexpr double kEdgeReach = 5;  // pixels

}  // namespace

// Two canvases move together, so one map serves both.
QRectF GraphCanvas::minimapPlace() const {
  if (!scene_ || (partner_ != nullptr && scene_->side() == Side::Before)) return {};
  return minimap_.place(stage(), inView());
}

// One of the two at most. An edge inside an open node lies above it.
std::pair<int, int> GraphCanvas::nodeAndEdgeUnder(const QPointF& point) const {
  if (!scene_ || !stage().contains(point) || minimapPlace().contains(point)) return {-1, -1};
  const int node = scene_->nodeAt(camera_.toScene(point));
  if (node >= 0 && !scene_->nodes()[node].open) return {node, -1};
  const int edge = scene_->edgeAt(camera_.toScene(point), std::min(kEdgeReach / zoom(), 20.0));
  return {edge >= 0 ? -1 : node, edge};
}

// A group is no instruction, so the other views have nothing to show for it.
void GraphCanvas::choose(int node, const QObject* source) {
  selection_.select({scene_->nodes()[node].id}, source);
  if (!scene_->nodes()[node].isGroup()) return;
  currentGroup_ = node;
  findEmphasised();
}

void GraphCanvas::click(const QPointF& point, bool extend) {
  const auto [index, edge] = nodeAndEdgeUnder(point);
  if (edge >= 0)
    return selection_.select({scene_->edges()[edge].producer, scene_->edges()[edge].user}, this);
  std::vector<InstrId> ids = extend ? selection_.ids() : std::vector<InstrId>();
  if (index < 0) return selection_.select(std::move(ids), this);
  const SceneNode& node = scene_->nodes()[index];
  if (node.isGroup()) return extend ? void() : choose(index, this);
  InstrId id = node.id;
  bool jump = false;
  for (size_t line = 0; line < node.lines.size(); ++line) {
    if (node.lines[line].id == InstrId::None ||
        !node.lineBox(line).contains(camera_.toScene(point)))
      continue;
    id = node.lines[line].id;
    jump = node.lines[line].role == SceneLine::Role::Stub;
  }
  if (std::erase(ids, id) == 0) ids.push_back(id);
  selection_.select(std::move(ids), jump ? nullptr : this);
}

// Up and down follow an edge, and down goes into an open node; left and right stay in the row.
void GraphCanvas::walk(int key) {
  const std::vector<SceneNode>& nodes = scene_->nodes();
  const int current = currentNode();
  std::vector<int> candidates;
  if (current < 0) {
    candidates = {pointOfInterest()};
  } else if (key == Qt::Key_Down && nodes[current].open) {
    candidates = scene_->nodesNear(nodes[current].box);
    std::erase_if(candidates, [&](int node) { return nodes[node].parent != current; });
  } else if (key == Qt::Key_Up || key == Qt::Key_Down) {
    for (const int index : scene_->edgesOf(current))
      if (const SceneEdge& edge = scene_->edges()[index];
          (edge.to == current) == (key == Qt::Key_Up))
        candidates.push_back(edge.to == current ? edge.from : edge.to);
    if (candidates.empty() && key == Qt::Key_Up && nodes[current].parent >= 0)
      candidates = {nodes[current].parent};
  } else {
    const QRectF& box = nodes[current].box;
    for (const int node : scene_->nodesNear(
             {0, nodes[current].rowTop, scene_->bounds().width(), 4 * stage().height() / zoom()}))
      if (node != current && nodes[node].rowTop == nodes[current].rowTop &&
          (nodes[node].box.left() < box.left()) == (key == Qt::Key_Left))
        candidates.push_back(node);
  }
  if (candidates.empty()) return;
  const int nearest = std::ranges::min(candidates, {}, [&](int node) {
    const QRectF &a = nodes[node].box, &b = nodes[std::max(current, 0)].box;
    return std::abs(a.center().x() - b.center().x()) + std::abs(a.top() - b.top());
  });
  choose(nearest, this);
  revealNode(nearest);
}

QString GraphCanvas::tip() const {
  if (emphasis_.hoveredEdge >= 0) {
    const SceneEdge& edge = scene_->edges()[emphasis_.hoveredEdge];
    const Instruction& producer = *scene_->comparison()->find(edge.producer);
    return shown(producer.name, 60) + " → " +
           shown(scene_->comparison()->find(edge.user)->name, 60) +
           (edge.count > 1 ? ", and " + numberText(edge.count - 1) + " more" : QString()) +
           "\nClick to see why they are not fused.";
  }
  if (emphasis_.hovered < 0) return {};
  const SceneNode& node = scene_->nodes()[emphasis_.hovered];
  if (node.open && node.isGroup()) return {};
  if (node.isGroup())
    return QString("From %1 to %2\nDouble-click to open.")
        .arg(shown(node.members.front().instruction->name, 60),
             shown(node.members.back().instruction->name, 60));
  const Member& member = node.members.front();
  const PrintOptions brief{.metadata = false, .maxConstantElements = 16};
  return (node.dead ? "Dead code: nothing uses its result.\n" : "") +
         shown(printInstruction(scene_->moduleOf(member), *member.instruction, brief), 400);
}

bool GraphCanvas::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const QString text = tip();
  QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(),
                     text.isEmpty() ? text : plainTip(text), this);
  return true;
}

void GraphCanvas::wheelEvent(QWheelEvent* event) {
  // Two fingers on a touchpad pan; a wheel, or anything with Ctrl, zooms.
  const bool touchpad = event->phase() != Qt::NoScrollPhase ||
                        event->deviceType() == QInputDevice::DeviceType::TouchPad;
  if (!touchpad || event->modifiers().testFlag(Qt::ControlModifier))
    return zoomAbout(event->position(), std::pow(1.0015, event->angleDelta().y()));
  setCamera({zoom(), camera_.offset + (event->pixelDelta().isNull() ? event->angleDelta() / 2
                                                                    : event->pixelDelta())});
}

void GraphCanvas::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  if (!scene_ || scene_->nodes().empty()) return QWidget::keyPressEvent(event);
  if (key >= Qt::Key_Left && key <= Qt::Key_Down) return walk(key);
  if (key == Qt::Key_Return || key == Qt::Key_Enter) return toggle(currentNode());
  QWidget::keyPressEvent(event);
}

void GraphCanvas::steerByMinimap(const QPointF& point) {
  centreOn({minimap_.toScene(grippedMinimap_, point), QSizeF(0, 0)});
  setCamera(camera_);
}

void GraphCanvas::mousePressEvent(QMouseEvent* event) {
  endTransition();
  if (event->button() == Qt::RightButton) {
    // The menu acts on what is under the pointer, or on the whole selection if that is part of it.
    const auto [node, edge] = nodeAndEdgeUnder(event->position());
    if (edge >= 0 || (node >= 0 && !std::ranges::binary_search(emphasis_.selected, node)))
      click(event->position(), false);
    return;
  }
  grippedMinimap_ = minimapPlace().contains(event->position()) ? minimapPlace() : QRectF();
  if (!grippedMinimap_.isEmpty()) return steerByMinimap(event->position());
  grip_ = event->position();
  dragged_ = false;
}

void GraphCanvas::mouseMoveEvent(QMouseEvent* event) {
  if (!grippedMinimap_.isEmpty() && scene_) {
    steerByMinimap(event->position());
  } else if (grip_) {
    const QPointF step = event->position() - *grip_;
    if (!dragged_ && step.manhattanLength() < QApplication::startDragDistance()) return;
    dragged_ = true;
    grip_ = event->position();
    setCursor(Qt::ClosedHandCursor);
    setCamera({zoom(), camera_.offset + step});
  } else if (const std::pair under = nodeAndEdgeUnder(event->position());
             under != std::pair(emphasis_.hovered, emphasis_.hoveredEdge)) {
    std::tie(emphasis_.hovered, emphasis_.hoveredEdge) = under;
    update();
  }
}

void GraphCanvas::mouseReleaseEvent(QMouseEvent* event) {
  if (grip_ && !dragged_ && event->button() == Qt::LeftButton)
    click(event->position(),
          event->modifiers().testAnyFlags(Qt::ControlModifier | Qt::ShiftModifier));
  grip_.reset();
  // The buffer showed them to the nearest pixel.
  if (std::exchange(dragged_, false)) {
    update();
    if (partner_ != nullptr) partner_->update();
  }
  grippedMinimap_ = {};
  unsetCursor();
}

void GraphCanvas::mouseDoubleClickEvent(QMouseEvent* event) {
  if (event->button() == Qt::LeftButton) toggle(nodeAndEdgeUnder(event->position()).first);
}

void GraphCanvas::leaveEvent(QEvent* /*event*/) {
  emphasis_.hovered = emphasis_.hoveredEdge = -1;
  update();
}

}  // namespace hloscope::views
