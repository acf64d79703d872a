#pragma once

#include "views/annotations/placement.h"

class QPainter;

namespace hloscope::views {

// In the present theme. An ink only groups annotations: their kinds differ in shape.
QColor colorOf(Annotation::Ink ink);
QColor paperOf(Annotation::Ink ink);  // behind a text

// Over a scene that has been painted at that zoom, in its coordinates.
void paintAnnotations(QPainter& painter, const Scene& scene, double zoom,
                      const AnnotationLayer& layer, std::optional<size_t> picked = std::nullopt);

// The item that a click there is on, or null. `reach` is how far it may miss a line.
const PlacedAnnotation* annotationAt(const AnnotationLayer& layer, const QPointF& point,
                                     double reach);

}  // namespace hloscope::views
