#include "views/graph/graph_canvas.h"

#include <QEvent>
#include <QPainter>
#include <QVariantAnimation>
#include <algorithm>
#include <map>

#include "views/common/background_job.h"
#include "views/common/trace.h"

namespace hloscope::views {
namespace {

constexpr double kCaptionHeight = 28, kNoteHeight = 22;
constexpr int kTransitionMs = 380;
// With more boxes in motion than this, a frame takes too long and the eye follows none of them.
constexpr size_t kMostMoves = 600;
constexpr size_t kMostMinimapMatches = 400;

std::vector<int> nodesOf(const Scene& scene, std::span<const InstrId> ids) {
  std::vector<int> nodes;
  for (const InstrId id : ids)
    if (const int node = scene.nodeOf(id); node >= 0) nodes.push_back(node);
  return nodes;
}

// What stands for these instructions in the scene: themselves, or their counterparts.
std::vector<int> counterpartNodes(const Scene& scene, std::span<const InstrId> ids) {
  std::vector<int> nodes = scene.overlaid() ? nodesOf(scene, ids) : std::vector<int>();
  if (nodes.size() == ids.size()) return nodes;
  return nodesOf(scene, scene.comparison()->counterparts(ids, scene.side()));
}

void dropRepeats(std::vector<int>& nodes) {
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
}

}  // namespace

GraphCanvas::GraphCanvas(Selection& selection, Side side, QWidget* parent)
    : QWidget(parent), selection_(selection), animation_(new QVariantAnimation(this)) {
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  setAttribute(Qt::WA_OpaquePaintEvent);
  setMinimumSize(120, 120);
  setAccessibleName(side == Side::Before ? "Graph before" : "Graph after");
  animation_->setStartValue(0.0);
  animation_->setEndValue(1.0);
  animation_->setDuration(kTransitionMs);
  animation_->setEasingCurve(QEasingCurve::InOutQuad);
  connect(animation_, &QVariantAnimation::valueChanged, this, [this] { update(); });
  connect(animation_, &QVariantAnimation::finished, this, &GraphCanvas::endTransition);
  connect(&selection, &Selection::matchesChanged, this, &GraphCanvas::findMatches);
  connect(&selection, &Selection::evidenceChanged, this, &GraphCanvas::findEmphasised);
  connect(&selection, &Selection::changed, this, [this](const QObject* source) {
    currentGroup_ = -1;
    findEmphasised();
    if (source != this && (source == nullptr || source != partner_)) revealNode(primary_);
  });
}

void GraphCanvas::setScene(ScenePtr scene, const NodeMatch& match, Aim aim) {
  endTransition();
  const bool matched = scene && scene_ && match.targets.size() == scene_->nodes().size();
  const int anchor = matched ? anchorFor(aim, match) : -1;
  std::optional<QPointF> was;
  if (anchor >= 0) {
    const QRectF& box = scene_->nodes()[anchor].box;
    was = toWidget({box.center().x(), box.top()});
  }
  currentGroup_ = matched && currentGroup_ >= 0 ? match.targets[currentGroup_] : -1;
  previousCamera_ = camera_;
  releaseInBackground(std::exchange(previous_, std::exchange(scene_, std::move(scene))));
  if (!matched) releaseInBackground(std::move(previous_));
  if (currentGroup_ >= 0 && !scene_->nodes()[currentGroup_].isGroup()) currentGroup_ = -1;
  minimap_ = scene_ ? Minimap(*scene_) : Minimap();
  overhang_ = {};
  pending_.clear();
  pairs_.clear();
  partner_.clear();
  emphasis_ = {};
  toggled_ = -1;
  findEmphasised();
  findMatches();
  aimCamera(matched ? aim : Aim::Frame, was, anchor >= 0 ? match.targets[anchor] : -1);
}

void GraphCanvas::animate(const NodeMatch& match) {
  if (!previous_) return;
  transition_.emplace(std::move(previous_), previousCamera_, scene_, camera_, match, stage());
  if (transition_->isStill() || transition_->moves().size() > kMostMoves) return endTransition();
  animation_->start();
  Q_EMIT transitionStarted();
}

void GraphCanvas::endTransition() {
  if (!transition_) return;
  animation_->stop();
  // It may be the last to hold a large scene.
  releaseInBackground(std::make_shared<Transition>(std::move(*transition_)));
  transition_.reset();
  update();
}

void GraphCanvas::setCaption(const QString& caption) {
  caption_ = caption;
  setAccessibleDescription(caption);
  update();
}

void GraphCanvas::setPending(const QString& message) {
  pending_ = message;
  update();
}

QRectF GraphCanvas::stage() const {
  const bool noted = scene_ && !scene_->nodes().empty() && !scene_->note().isEmpty();
  return QRectF(rect()).adjusted(0, kCaptionHeight, 0, noted ? -kNoteHeight : 0);
}

void GraphCanvas::findEmphasised() {
  panBuffer_.clear();
  primary_ = -1;
  if (scene_) {
    std::vector<int>& selected = emphasis_.selected = counterpartNodes(*scene_, selection_.ids());
    if (!selected.empty()) primary_ = selected.front();
    if (currentGroup_ >= 0) selected.push_back(currentGroup_);
    std::ranges::sort(selected);
    dropRepeats(selected);
    emphasis_.selectedIds = selection_.ids();
    emphasis_.evidence = counterpartNodes(*scene_, selection_.evidence());
    dropRepeats(emphasis_.evidence);
  }
  update();
  Q_EMIT trailChanged();
}

void GraphCanvas::findMatches() {
  std::map<int, int> counts;
  if (scene_)
    for (const int node : nodesOf(*scene_, selection_.matches())) ++counts[node];
  emphasis_.matches.assign(counts.begin(), counts.end());
  matchBoxes_.clear();
  for (size_t at = 0; at < counts.size(); at += 1 + counts.size() / kMostMinimapMatches)
    matchBoxes_.push_back(scene_->nodes()[emphasis_.matches[at].first].box);
  update();
}

std::vector<int> GraphCanvas::trail() const {
  if (!scene_) return {};
  int node = currentNode();
  if (node < 0 || !scene_->nodes()[node].box.intersects(inView())) {
    node = scene_->nodeAt(inView().center());
    if (node >= 0 && !scene_->nodes()[node].open) node = scene_->nodes()[node].parent;
  }
  std::vector<int> nodes;
  for (; node >= 0; node = scene_->nodes()[node].parent) nodes.insert(nodes.begin(), node);
  return nodes;
}

void GraphCanvas::toggle(int node) {
  if (node < 0 || !scene_->nodes()[node].openable) return;
  toggled_ = node;
  Q_EMIT toggleRequested(node);
}

void GraphCanvas::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange && scene_) minimap_ = Minimap(*scene_);
  QWidget::changeEvent(event);
}

void GraphCanvas::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  paintPicture(painter);
  if (scene_) {
    paintCaption(painter);
    minimap_.paint(painter, minimapPlace(), inView(), matchBoxes_);
    trace("first-picture");
  }
  if (!pending_.isEmpty()) {
    QColor veil = theme().paper;
    veil.setAlpha(215);
    painter.fillRect(rect(), veil);
    drawLabel(painter, stage(), pending_, Face::Title, theme().muted, Qt::AlignHCenter);
  }
}

void GraphCanvas::paintPicture(QPainter& painter) {
  const auto draw = [this](QPainter& target, const QRectF& visible) {
    paintScene(target, *scene_, visible, zoom(), emphasis_);
  };
  const bool buffered = scene_ && !transition_ && (dragged_ || (partner_ && partner_->dragged_));
  if (buffered) {
    panBuffer_.paint(painter, camera_, rect(), draw);
  } else {
    panBuffer_.clear();
    painter.fillRect(rect(), theme().paper);
  }
  if (transition_) return transition_->paint(painter, animation_->currentValue().toDouble());
  if (!scene_) return;
  painter.save();
  painter.setTransform(camera_.transform());
  if (!buffered) draw(painter, inView());
  Q_EMIT scenePainted(&painter);
  painter.restore();
}

void GraphCanvas::paintCaption(QPainter& painter) const {
  const QRectF strip(0, 0, width(), kCaptionHeight);
  painter.fillRect(strip, theme().paper);
  painter.fillRect(QRectF(0, kCaptionHeight - 1, width(), 1), theme().rule);
  QRectF line = strip.adjusted(12, 0, -12, 0);
  const QString percent = zoom() < 0.01 ? "<1%" : QString("%1%").arg(qRound(zoom() * 100));
  line.setRight(line.right() - 12 -
                drawLabel(painter, line, percent, Face::Small, theme().muted, Qt::AlignRight));
  drawLabel(painter, line, caption_, Face::Bold, theme().ink);
  if (scene_->nodes().empty()) {
    drawLabel(painter, stage(), scene_->note(), Face::Body, theme().muted, Qt::AlignHCenter);
  } else if (!scene_->note().isEmpty()) {
    const QRectF foot(stage().bottomLeft(), QSizeF(width(), kNoteHeight));
    painter.fillRect(foot, theme().panel);
    drawLabel(painter, foot.adjusted(12, 0, -12, 0), scene_->note(), Face::Small, theme().muted);
  }
}

}  // namespace hloscope::views
