#pragma once

#include <QLineF>
#include <QRectF>
#include <optional>
#include <span>
#include <vector>

#include "views/graph/scene.h"

namespace hloscope::views {

// How far a picture may grow for its notes at no cost. Beyond that, it grows a little rather than
// send a note far away, unless it is tight: then every unit makes all of its text smaller.
struct Room {
  double spareWidth = 0;
  double floor = 0;  // the lowest y
  bool tight = false;
};

// A node with its badge and its tag.
QRectF reachOf(const SceneNode& node);
// All that a scene draws, without a margin.
QRectF contentOf(const Scene& scene);
// The shortest line from the edge of one box to the edge of another.
QLineF bridge(const QRectF& from, const QRectF& to);

// What a scene and the annotations so far leave free, and the best place in it for one more label.
class FreeSpace {
 public:
  struct Wish {
    std::vector<QSizeF> sizes;      // that the label can take, the best first
    std::vector<QRectF> targets;    // to be near; at least one
    double gap = 0;                 // from those
    std::optional<QPointF> centre;  // if the user chose one
  };
  struct Choice {
    QRectF box;
    size_t size = 0;
  };

  FreeSpace(const Scene& scene, Room room);

  // Always clear of the nodes and of all that has been taken. It also avoids edges, where it can.
  Choice find(const Wish& wish) const;
  void take(const QRectF& box);
  void takeBorder(const QRectF& box);
  void avoid(std::span<const QPointF> line);  // as it avoids an edge
  const QRectF& bounds() const { return bounds_; }

 private:
  struct Surroundings;
  Surroundings surroundings(const QRectF& area) const;
  double growthCost(const QRectF& box) const;
  Choice besideEverything(const Wish& wish) const;

  const Scene& scene_;
  Room room_;
  QRectF bounds_;
  double freeWidth_;
  std::vector<QRectF> taken_;
  std::vector<QPointF> lines_;
};

}  // namespace hloscope::views
