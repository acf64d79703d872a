#pragma once

#include <vector>

#include "views/graph/camera.h"
#include "views/graph/correspondence.h"

class QPainter;

namespace hloscope::views {

// One picture turning into the next: what stays glides to its place, what merged goes into what
// it became, and the rest fades.
class Transition {
 public:
  struct Move {
    const SceneNode* node;
    QRectF from, to;  // on the widget
    double fromOpacity, toOpacity;
  };

  // Only what either camera shows on the stage takes part.
  Transition(ScenePtr old, const Camera& oldCamera, ScenePtr scene, const Camera& camera,
             const NodeMatch& match, const QRectF& stage);

  const std::vector<Move>& moves() const { return moves_; }
  bool isStill() const;
  void paint(QPainter& painter, double progress) const;  // from 0 to 1

 private:
  ScenePtr old_, scene_;
  Camera oldCamera_, camera_;
  QRectF stage_;
  std::vector<Move> moves_;
};

}  // namespace hloscope::views
