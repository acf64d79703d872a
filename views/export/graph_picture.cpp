#include "views/export/graph_picture.h"

#include <QPainter>
#include <cmath>

#include "views/annotations/annotation_painter.h"
#include "views/export/key.h"
#include "views/graph/scene_painter.h"

namespace hloscope::views {
namespace {

constexpr double kPanelGap = 9, kCaptionGap = 5;
constexpr double kLeastCaptionWidth = 220;
constexpr double kBrowserWidth = 1050;  // that a walkthrough has for its graphs, on a laptop
// Below this share of the room, no shorter label makes a graph legible.
constexpr double kHopeless = 0.3;
// What a second choice must gain over a first, where neither fits.
constexpr double kWorthwhile = 1.15;

Part drawScene(const ScenePtr& scene, const AnnotationLayer& layer, double top, bool symbols) {
  if (scene->nodes().empty())
    return paragraph(scene->note(), Face::Body, &Theme::muted, kLeastCaptionWidth);
  QRectF bounds = layer.bounds;
  bounds.setTop(top);
  return {bounds.size(), [=](QPainter& painter, double scale) {
            painter.translate(-bounds.topLeft());
            paintScene(painter, *scene, scene->bounds(), std::min(scale, 1.0));
            paintAnnotations(painter, *scene, std::min(scale, 1.0), layer);
            if (symbols) paintSymbols(painter, *scene);
          }};
}

Part drawPanel(const QString& title, Part graph) {
  const Part caption =
      paragraph(title, Face::Bold, &Theme::ink, std::max(graph.size.width(), kLeastCaptionWidth));
  const QSizeF size(std::max(caption.size.width(), graph.size.width()),
                    caption.size.height() + kCaptionGap + graph.size.height());
  const QPointF corner((size.width() - graph.size.width()) / 2,
                       size.height() - graph.size.height());
  return collage(size, {{{(size.width() - caption.size.width()) / 2, 0}, caption},
                        {corner, std::move(graph)}});
}

Part pairUp(const Part& first, const Part& second, Qt::Orientation direction, double gap) {
  const QSizeF most = first.size.expandedTo(second.size);
  if (direction == Qt::Horizontal)
    return join({first, rule({1, most.height()}), second}, direction, gap);
  const auto centred = [&](const Part& part) {
    return collage({most.width(), part.size.height()},
                   {{{(most.width() - part.size.width()) / 2, 0}, part}});
  };
  return join({centred(first), rule({most.width(), 1}), centred(second)}, direction, gap);
}

GraphPicture arrange(const PictureRequest& request, std::vector<ScenePtr> scenes,
                     std::vector<AnnotationLayer> layers, Qt::Orientation direction) {
  // Both start at one height, so that what has not moved is level.
  double top = INFINITY;
  for (size_t index = 0; index < scenes.size(); ++index)
    if (!scenes[index]->nodes().empty()) top = std::min(top, layers[index].bounds.top());
  std::vector<Part> panels;
  panels.reserve(scenes.size());
  for (size_t index = 0; index < scenes.size(); ++index)
    panels.push_back(drawPanel(captionOf(*request.comparison, *scenes[index]),
                               drawScene(scenes[index], layers[index], top, request.style.legend)));
  const double gap = request.style.preset.fillsHeight ? kPanelGap : 2 * kPanelGap;
  return {std::move(scenes), std::move(layers),
          panels.size() == 1 ? panels[0] : pairUp(panels[0], panels[1], direction, gap)};
}

GraphPicture arrangeIn(const PictureRequest& request, const std::vector<ScenePtr>& scenes,
                       const QSizeF& room, Qt::Orientation direction) {
  const Comparison& comparison = *request.comparison;
  const GraphPicture plain =
      arrange(request, scenes, placeAnnotations({}, comparison, scenes), direction);
  // If it has to shrink anyway, there is the more room beside it or below it.
  const QSizeF spare = room / std::min(fittingFactor(plain.part.size, room), 1.0) - plain.part.size;
  Room free{.spareWidth = spare.width(), .tight = true};
  for (const AnnotationLayer& layer : plain.layers)
    free.floor = std::max(free.floor, layer.bounds.bottom() + spare.height());
  return arrange(request, scenes, placeAnnotations(request.annotations, comparison, scenes, free),
                 direction);
}

Result<std::vector<ScenePtr>> scenesOf(const PictureRequest& request, Labels labels,
                                       LayoutClient& layouts) {
  return buildScenes({.comparison = request.comparison,
                      .sides = request.sides,
                      .options = request.scene,
                      .run = request.run,
                      .labels = labels},
                     layouts);
}

}  // namespace

double fittingFactor(const QSizeF& size, const QSizeF& room) {
  return std::min(room.width() / size.width(), room.height() / size.height());
}

Result<GraphPicture> drawGraphs(const PictureRequest& request, LayoutClient& layouts) {
  const std::vector<ScenePtr> scenes =
      HLO_TRY(scenesOf(request, request.style.labels.value_or(Labels::Full), layouts));
  GraphPicture across =
      arrange(request, scenes, placeAnnotations(request.annotations, *request.comparison, scenes),
              Qt::Horizontal);
  const QSizeF size = across.part.size;
  if (!request.style.bare || size.width() < kBrowserWidth || 2 * size.height() > size.width())
    return across;
  return arrange(request, scenes, std::move(across.layers), Qt::Vertical);
}

Result<GraphPicture> fitGraphs(const PictureRequest& request, GraphPicture drawn, QSizeF room,
                               LayoutClient& layouts) {
  const auto factorOf = [&](const GraphPicture& each) {
    return fittingFactor(each.part.size, room);
  };
  const auto better = [&](GraphPicture first, GraphPicture second) {
    const bool gains = factorOf(second) >= std::min(1.0, kWorthwhile * factorOf(first));
    return factorOf(first) < 1 && gains ? std::move(second) : std::move(first);
  };
  const auto fitted = [&](const std::vector<ScenePtr>& scenes) {
    GraphPicture across = arrangeIn(request, scenes, room, Qt::Horizontal);
    if (scenes.size() == 1 || factorOf(across) >= 1) return across;
    return better(std::move(across), arrangeIn(request, scenes, room, Qt::Vertical));
  };
  if (factorOf(drawn) >= 1) return drawn;
  GraphPicture best = fitted(drawn.scenes);
  if (request.style.labels || factorOf(best) >= 1 || factorOf(best) < kHopeless) return best;
  best = better(std::move(best), fitted(HLO_TRY(scenesOf(request, Labels::Brief, layouts))));
  if (factorOf(best) >= 1) return best;
  GraphPicture names = fitted(HLO_TRY(scenesOf(request, Labels::Names, layouts)));
  return factorOf(names) >= 1 ? std::move(names) : std::move(best);
}

}  // namespace hloscope::views
