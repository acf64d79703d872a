#pragma once

#include <QStringList>

#include "views/annotations/annotation.h"
#include "views/annotations/free_space.h"

namespace hloscope::views {

inline constexpr double kNotePaddingX = 7, kNotePaddingY = 4;

// An annotation in one scene.
struct PlacedAnnotation {
  size_t index = 0;  // in the list
  Annotation::Kind kind = Annotation::Kind::Note;
  Annotation::Ink ink = Annotation::Ink::Amber;
  std::vector<int> nodes;       // that show its pins, each once
  std::vector<QRectF> halos;    // around single nodes
  QRectF frame;                 // around all of them
  std::vector<QPointF> arrow;   // points along it, the tip last
  std::vector<QRectF> targets;  // what its text is about
  QStringList lines;            // none if it has no text, or that is in the other scene
  Face face = Face::Body;
  QRectF label;

  QPointF anchor() const { return targets.front().center(); }  // that an offset counts from
  std::vector<QLineF> leaders() const;                         // from the label to the targets
};

struct AnnotationLayer {
  std::vector<PlacedAnnotation> items;
  QRectF bounds;  // of these and the scene together
};

// A layer for each scene. A pin on something in a closed fusion or group is on that node. Shapes
// are in every scene that has their pins, and each text is in one. No text covers a node or another
// text. `comparison` has the scenes' modules, and may know of more steps than theirs.
std::vector<AnnotationLayer> placeAnnotations(std::span<const Annotation> annotations,
                                              const Comparison& comparison,
                                              std::span<const ScenePtr> scenes, Room room = {});

}  // namespace hloscope::views
