#include "views/graph/transition.h"

#include <QPainter>
#include <algorithm>
#include <cmath>

#include "views/graph/scene_painter.h"

namespace hloscope::views {
namespace {

// Edges cannot follow their boxes. The old ones are gone by this far in, and the new ones come as
// long before the end.
constexpr double kEdgeFade = 0.3;

}  // namespace

Transition::Transition(ScenePtr old, const Camera& oldCamera, ScenePtr scene, const Camera& camera,
                       const NodeMatch& match, const QRectF& stage)
    : old_(std::move(old)),
      scene_(std::move(scene)),
      oldCamera_(oldCamera),
      camera_(camera),
      stage_(stage) {
  const auto was = [&](int node) { return oldCamera.toWidget(old_->nodes()[node].box); };
  const auto is = [&](int node) { return camera.toWidget(scene_->nodes()[node].box); };
  std::vector<int> arriving = scene_->nodesNear(camera.toScene(stage));
  std::vector<Move> leaving;
  for (const int node : old_->nodesNear(oldCamera.toScene(stage))) {
    const int target = match.targets[node];
    if (target >= 0 && match.same[target] == node) {
      arriving.push_back(target);
      continue;
    }
    QRectF end(was(node).topLeft(), old_->nodes()[node].box.size() * camera.zoom);
    end.moveCenter(target >= 0 ? is(target).center() : was(node).center());
    leaving.push_back({&old_->nodes()[node], was(node), end, 1, 0});
  }
  std::ranges::sort(arriving);
  arriving.erase(std::unique(arriving.begin(), arriving.end()), arriving.end());
  for (const int node : arriving) {
    const int same = match.same[node];
    QRectF start(QPointF(), scene_->nodes()[node].box.size() * oldCamera.zoom);
    start.moveCenter(is(node).center());
    moves_.push_back({&scene_->nodes()[node], same >= 0 ? was(same) : start, is(node),
                      same >= 0 ? 1.0 : 0.0, 1});
  }
  moves_.insert(moves_.end(), leaving.begin(), leaving.end());
  std::ranges::stable_partition(moves_, [](const Move& move) { return move.node->open; });
}

bool Transition::isStill() const {
  return std::ranges::all_of(moves_, [](const Move& move) {
    return move.from == move.to && move.fromOpacity == move.toOpacity;
  });
}

void Transition::paint(QPainter& painter, double progress) const {
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  const double zoom = std::lerp(oldCamera_.zoom, camera_.zoom, progress);
  const auto paintMoves = [&](bool open) {
    painter.setTransform(QTransform::fromScale(zoom, zoom));
    for (const Move& move : moves_) {
      if (move.node->open != open) continue;
      const auto between = [&](const auto& from, const auto& to) {
        return (from * (1 - progress) + to * progress) / zoom;
      };
      // What leaves stays visible for most of its way, so that one sees where it goes.
      painter.setOpacity(std::lerp(move.fromOpacity, move.toOpacity,
                                   move.toOpacity == 0 ? std::pow(progress, 3) : progress));
      paintNode(painter, *move.node,
                {between(move.from.topLeft(), move.to.topLeft()),
                 between(move.from.size(), move.to.size())},
                zoom);
    }
  };
  paintMoves(true);
  const bool early = progress < 0.5;
  if (const double opacity = 1 - (early ? progress : 1 - progress) / kEdgeFade; opacity > 0) {
    const Camera& camera = early ? oldCamera_ : camera_;
    painter.setOpacity(opacity);
    painter.setTransform(camera.transform());
    paintEdges(painter, early ? *old_ : *scene_, camera.toScene(stage_), camera.zoom);
  }
  paintMoves(false);
  painter.restore();
}

}  // namespace hloscope::views
