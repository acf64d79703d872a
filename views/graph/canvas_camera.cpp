#include <QLineF>
#include <QResizeEvent>
#include <algorithm>
#include <cmath>

#include "views/graph/graph_canvas.h"

// Where a canvas looks.

namespace hloscope::views {
namespace {

constexpr double kMaxZoom = 4, kMaxFitZoom = 1.1;
// A graph that fits only below the first is opened at the second, on the part that matters.
constexpr double kLegibleZoom = 0.5, kReadingZoom = 0.75;

// Boxes keep their tops when they open and close.
QPointF handleOf(const QRectF& box) { return {box.center().x(), box.top()}; }

// Moves a span of the scene so that it leaves no gap at either end of the stage. If it is too
// short for that, `slack` is the share of the gap that goes before it.
double withoutGaps(double offset, double length, double stageStart, double stageLength,
                   double slack) {
  if (length <= stageLength) return stageStart + (stageLength - length) * slack;
  return std::clamp(offset, stageStart + stageLength - length, stageStart);
}

double keptInside(double offset, double length, double stageStart, double stageLength) {
  if (length > stageLength) return offset;
  return std::clamp(offset, stageStart, stageStart + stageLength - length);
}

}  // namespace

double GraphCanvas::fittingZoom() const {
  if (!scene_) return kMaxFitZoom;
  const QSizeF size = extent().size();
  return std::min({stage().width() / size.width(), stage().height() / size.height(), kMaxFitZoom});
}

// Both canvases have one zoom, so that sizes can be compared.
double GraphCanvas::sharedZoom() const {
  return std::min(fittingZoom(), partner_ != nullptr ? partner_->fittingZoom() : kMaxFitZoom);
}

// The first change, or else the top of the graph.
int GraphCanvas::pointOfInterest() const {
  const std::vector<SceneNode>& nodes = scene_->nodes();
  const auto first = std::ranges::min_element(nodes, {}, [](const SceneNode& node) {
    return std::tuple(node.open && node.isGroup(), node.mark == Mark::None, node.box.top());
  });
  return static_cast<int>(first - nodes.begin());
}

// The node of the scene in view that is to stay where it is, or -1.
int GraphCanvas::anchorFor(Aim aim, const NodeMatch& match) const {
  const auto holds = [&](int node) {
    return node >= 0 && match.targets[node] >= 0 && scene_->nodes()[node].box.intersects(inView());
  };
  if (aim == Aim::Toggled && holds(toggled_)) return toggled_;
  if (aim == Aim::Frame || aim == Aim::Selection) return -1;
  if (holds(currentNode())) return currentNode();
  if (!steered_) return -1;
  std::vector<int> near = scene_->nodesNear(inView());
  std::erase_if(near, [&](int node) { return !holds(node); });
  if (near.empty()) return -1;
  return std::ranges::min(near, {}, [&](int node) {
    return std::pair(match.same[match.targets[node]] != node,
                     QLineF(handleOf(scene_->nodes()[node].box), inView().center()).length());
  });
}

// `anchor` was at `was` on the widget.
void GraphCanvas::aimCamera(Aim aim, const std::optional<QPointF>& was, int anchor) {
  const bool seenWhole = aim == Aim::Toggled && !steered_ && fittingZoom() >= kLegibleZoom;
  if (aim == Aim::Selection && primary_ >= 0) return revealNode(primary_);
  if (!was || seenWhole) return frame();
  const QRectF& box = scene_->nodes()[anchor].box;
  camera_.pin(handleOf(box), *was);
  // The top of a tall box that has closed may be far out of sight.
  if (!box.intersects(inView())) centreOn(box);
  moved(true);
}

void GraphCanvas::setOverhang(const QRectF& overhang) {
  update();
  if (!scene_ || extent() == (scene_->bounds() | overhang)) return;
  overhang_ = overhang;
  GraphCanvas& leader = leads_ || partner_ == nullptr ? *this : *partner_;
  if (leader.steered_) return;
  leader.frame();
  leader.leadPartner();
}

void GraphCanvas::reframe() {
  if (!steered_) frame();
}

void GraphCanvas::frame() {
  steered_ = false;
  if (!scene_ || scene_->nodes().empty()) return update();
  camera_.zoom = sharedZoom() >= kLegibleZoom ? sharedZoom() : kReadingZoom;
  centreOn(scene_->nodes()[primary_ >= 0 ? primary_ : pointOfInterest()].box);
  moved(false);
}

void GraphCanvas::fit() {
  if (!scene_) return;
  camera_.zoom = sharedZoom();
  centreOn(extent());
  steered_ = zoom() < kLegibleZoom;
  moved(false);
  leadPartner();
}

void GraphCanvas::fitNode(int node) {
  const QRectF box = scene_->nodes()[node].box.adjusted(-20, -20, 20, 20);
  camera_.zoom =
      std::min({stage().width() / box.width(), stage().height() / box.height(), kMaxFitZoom});
  centreOn(box);
  moved(true);
  leadPartner();
}

void GraphCanvas::centreOn(const QRectF& box) {
  const QRectF area = stage();
  // Of a box taller than the stage, the top is what names it.
  const double y = std::min(box.center().y(), box.top() + area.height() * 0.49 / zoom());
  camera_.pin({box.center().x(), y}, area.center());
  // At the top, so that the graphs before and after start level.
  const QRectF all = camera_.toWidget(extent());
  camera_.offset += QPointF(withoutGaps(all.left(), all.width(), area.left(), area.width(), 0.5),
                            withoutGaps(all.top(), all.height(), area.top(), area.height(), 0)) -
                    all.topLeft();
}

void GraphCanvas::setCamera(const Camera& camera) {
  camera_ = camera;
  moved(true);
  leadPartner();
}

void GraphCanvas::zoomBy(double factor) { zoomAbout(stage().center(), factor); }

void GraphCanvas::zoomAbout(const QPointF& point, double factor) {
  if (!scene_) return;
  Camera next{std::clamp(zoom() * factor, std::min(zoom(), sharedZoom() / 2), kMaxZoom)};
  next.pin(camera_.toScene(point), point);
  setCamera(next);
}

void GraphCanvas::revealNode(int node) {
  if (node < 0) return;
  const QRectF& box = scene_->nodes()[node].box;
  const bool legible = zoom() >= kLegibleZoom;
  if (legible && stage().contains(camera_.toWidget(box))) return;
  if (!legible) camera_.zoom = kReadingZoom;
  centreOn(box);
  moved(true);
  leadPartner();
}

void GraphCanvas::moved(bool byUser) {
  steered_ = steered_ || byUser;
  endTransition();
  update();
  Q_EMIT trailChanged();
}

void GraphCanvas::setPartner(GraphCanvas* partner, std::vector<int> pairs) {
  partner_ = partner;
  pairs_ = std::move(pairs);
}

void GraphCanvas::leadPartner() {
  if (partner_ == nullptr || !scene_ || !partner_->scene_) return;
  leads_ = true;
  partner_->leads_ = false;
  partner_->follow(*this);
}

// Rows come and go between the sides, so no one offset suits the whole of two graphs. The paired
// nodes in view each propose one, and those near the middle count most.
void GraphCanvas::follow(const GraphCanvas& leader) {
  const QRectF view = leader.inView();
  const double reach = std::pow(view.height() / 4, 2);
  QPointF shift;
  double total = 0;
  for (const int node : leader.scene_->nodesNear(
           view.adjusted(-view.width(), -view.height(), view.width(), view.height()))) {
    if (leader.pairs_[node] < 0) continue;
    const QPointF there = handleOf(leader.scene_->nodes()[node].box);
    const QPointF away = there - view.center();
    const double weight = (node == leader.currentNode() ? 50 : 1) /
                          std::pow(1 + QPointF::dotProduct(away, away) / reach, 3);
    shift += weight * (handleOf(scene_->nodes()[leader.pairs_[node]].box) - there);
    total += weight;
  }
  const QRectF bounds = scene_->bounds(), leaderBounds = leader.scene_->bounds();
  camera_.zoom = leader.zoom();
  camera_.pin(total > 0 ? view.center() + shift / total
                        : QPointF(view.center().x() * bounds.width() / leaderBounds.width(),
                                  view.center().y() * bounds.height() / leaderBounds.height()),
              stage().center());
  if (const QRectF all = camera_.toWidget(extent());
      !leader.steered_ || view.adjusted(-1, -1, 1, 1).contains(leaderBounds))
    camera_.offset +=
        QPointF(keptInside(all.left(), all.width(), stage().left(), stage().width()),
                keptInside(all.top(), all.height(), stage().top(), stage().height())) -
        all.topLeft();
  // Seen whole, or from the top with no selection to match, the two start level.
  const bool fromTop = leader.primary_ < 0 && view.top() <= leaderBounds.top() + 1;
  if (!leader.steered_ && (fromTop || sharedZoom() >= zoom()))
    camera_.offset.ry() = leader.camera_.offset.y();
  steered_ = leader.steered_;
  moved(false);
}

void GraphCanvas::resizeEvent(QResizeEvent* event) {
  if (!scene_) return;
  const QSize growth = event->size() - event->oldSize();
  if (steered_ && event->oldSize().isValid()) {
    const QRectF old = stage().adjusted(0, 0, -growth.width(), -growth.height());
    const bool selectionSeen =
        primary_ >= 0 && old.intersects(camera_.toWidget(scene_->nodes()[primary_].box));
    camera_.offset.rx() += growth.width() / 2.0;
    if (selectionSeen && !scene_->nodes()[primary_].box.intersects(inView()))
      centreOn(scene_->nodes()[primary_].box);
    moved(false);
  } else {
    reframe();
  }
  if (partner_ == nullptr) return;
  GraphCanvas& leader = leads_ ? *this : *partner_;
  leader.reframe();
  leader.leadPartner();
}

}  // namespace hloscope::views
