#include "views/annotations/placement.h"

#include <algorithm>
#include <cmath>

#include "views/annotations/pinning.h"
#include "views/common/wording.h"
#include "views/common/wrapping.h"

namespace hloscope::views {
namespace {

using Kind = Annotation::Kind;

// A halo lies outside that of the selection.
constexpr double kHaloGap = 6.5, kFramePadding = 12, kLeaderLength = 16;
constexpr size_t kMostLeaders = 6;
constexpr int kArrowPoints = 48;
constexpr double kLeastArrowLength = 44;

QRectF grown(const QRectF& box, double by) { return box.adjusted(-by, -by, by, by); }

// An annotation that a scene can show.
struct Found {
  PlacedAnnotation item;
  QString text;
  bool doomed = false;  // the step removes one of its instructions
};

std::optional<Found> findIn(const Scene& scene, const Annotation& annotation, size_t index,
                            const Comparison& comparison) {
  if (annotation.kind == Kind::Caption || !isShown(annotation, comparison, scene.side()))
    return std::nullopt;
  std::vector<InstrId> ids = followPins(annotation, comparison, scene.side());
  if (scene.overlaid()) {
    const std::vector<InstrId> before = followPins(annotation, comparison, Side::Before);
    for (size_t pin = 0; pin < ids.size(); ++pin)
      if (comparison.before.markOf(before[pin]) == Mark::Removed && scene.nodeOf(before[pin]) >= 0)
        ids[pin] = before[pin];
  }
  Found found{{.index = index, .kind = annotation.kind, .ink = annotation.ink},
              shownLines(annotation.text)};
  std::vector<int>& nodes = found.item.nodes;
  for (const InstrId id : ids) {
    const int node = scene.nodeOf(id);
    if (node < 0) continue;
    if (std::ranges::count(nodes, node) == 0) nodes.push_back(node);
    found.doomed |= scene.side() == Side::Before && comparison.before.markOf(id) == Mark::Removed;
  }
  if (nodes.empty()) return std::nullopt;
  if (annotation.kind == Kind::Arrow && nodes.size() < 2) {
    // Where its ends have been fused, its text is left. With one end out of sight, nothing is.
    if (scene.nodeOf(ids.front()) != scene.nodeOf(ids.back())) return std::nullopt;
    found.item.kind = Kind::Note;
  }
  // The node has another name, so the note says which of its instructions is meant.
  if (ids.size() == 1 && scene.nodes()[nodes[0]].id != ids[0] && !found.text.isEmpty()) {
    const QString name = shown(comparison.find(ids[0])->name, 60);
    if (!found.text.contains(name)) found.text.prepend(name + ": ");
  }
  return found;
}

// The part of a curve between two boxes. It bows by `bow` to one side.
std::vector<QPointF> curveBetween(const QRectF& from, const QRectF& to, double bow) {
  const QLineF chord(from.center(), to.center());
  const QPointF control =
      chord.center() + QPointF(chord.dy(), -chord.dx()) * (bow / std::max(chord.length(), 1.0));
  const auto at = [&](double t) {
    return (1 - t) * (1 - t) * chord.p1() + 2 * t * (1 - t) * control + t * t * chord.p2();
  };
  // From inside a box, where the curve leaves it.
  const auto edgeOf = [&](const QRectF& box, double inside, double outside) {
    for (int halving = 0; halving < 16; ++halving) {
      const double middle = (inside + outside) / 2;
      (grown(box, 3).contains(at(middle)) ? inside : outside) = middle;
    }
    return outside;
  };
  // One may be an open fusion around the other.
  const double start = from.contains(to) ? 0.5 : edgeOf(from, 0, 1);
  const double end = to.contains(from) ? (start + 1) / 2 : edgeOf(to, 1, start);
  std::vector<QPointF> points(kArrowPoints + 1);
  for (int point = 0; point <= kArrowPoints; ++point)
    points[point] = at(std::lerp(start, end, 1.0 * point / kArrowPoints));
  return points;
}

// Never straight, so that it is not taken for an edge.
std::vector<QPointF> routeArrow(const Scene& scene, const QRectF& from, const QRectF& to) {
  const double span = std::min(QLineF(from.center(), to.center()).length(), 900.0);
  std::pair<double, std::vector<QPointF>> best(INFINITY, {});
  for (const double reach : {0.12 * span, 0.25 * span, 0.3 * span + 70, 0.4 * span + 160,
                             0.5 * span + 280, 0.6 * span + 420})
    for (const double bow : {reach, -reach}) {
      std::vector<QPointF> points = curveBetween(from, to, bow);
      double cost = reach / 10;
      if (QLineF(points.front(), points.back()).length() < kLeastArrowLength) cost += 200;
      for (const QPointF& point : points)
        if (const int node = scene.nodeAt(point); node >= 0 && !scene.nodes()[node].open)
          cost += 40;
      if (cost < best.first) best = {cost, std::move(points)};
    }
  return best.second;
}

// Nodes lie where the layout put them, so a box may take in some that are not its own.
bool hasStrangers(const Scene& scene, const PlacedAnnotation& box) {
  return std::ranges::any_of(scene.nodesNear(grown(box.frame, -kFramePadding)), [&](int node) {
    if (scene.nodes()[node].open) return false;
    for (; node >= 0; node = scene.nodes()[node].parent)
      if (std::ranges::count(box.nodes, node) > 0) return false;
    return true;
  });
}

void placeShapes(PlacedAnnotation& item, const Scene& scene, FreeSpace& space) {
  std::vector<QRectF> boxes;
  boxes.reserve(item.nodes.size());
  for (const int node : item.nodes) boxes.push_back(scene.nodes()[node].box);
  if (item.kind == Kind::Arrow) {
    item.arrow = routeArrow(scene, boxes[0], boxes[1]);
    const QPointF middle = item.arrow[kArrowPoints / 2];
    item.targets = {grown({middle, middle}, 0.5)};
    return space.avoid(item.arrow);
  }
  if (item.kind == Kind::Box) {
    for (const QRectF& box : boxes) item.frame |= grown(box, kFramePadding);
    space.takeBorder(item.frame);
  }
  if (item.kind == Kind::Highlight || (item.kind == Kind::Box && hasStrangers(scene, item)))
    for (QRectF& box : boxes) {
      item.halos.push_back(box = grown(box, kHaloGap));
      space.takeBorder(grown(box, 2));
    }
  boxes.resize(std::min(boxes.size(), kMostLeaders));
  item.targets = item.kind == Kind::Box ? std::vector{item.frame} : boxes;
}

void placeText(PlacedAnnotation& item, const QString& text, const std::optional<NoteOffset>& offset,
               bool tight, FreeSpace& space) {
  item.face = tight ? Face::Small : Face::Body;
  FreeSpace::Wish wish{.targets = item.targets, .gap = item.kind == Kind::Box ? 0 : kLeaderLength};
  if (offset) wish.centre = item.anchor() + QPointF(offset->x, offset->y);
  // About three times as wide as it is tall, or narrower where that finds a better place.
  const double usual =
      std::clamp(std::sqrt(textWidth(text, item.face) * kLineHeight * 4), 150., 440.);
  const double narrowest = widestOf(text.simplified().split(' '), item.face);
  std::vector<QStringList> wrappings;
  for (const double share : {1.0, 0.75, 1.5, 0.55}) {
    if (share != 1 && (usual * share < narrowest || (offset && !tight))) continue;
    QStringList lines = wrapText(text, item.face, usual * share);
    if (std::ranges::count(wrappings, lines) > 0) continue;
    wish.sizes.emplace_back(std::ceil(widestOf(lines, item.face)) + 2 * kNotePaddingX,
                            kLineHeight * static_cast<double>(lines.size()) + 2 * kNotePaddingY);
    wrappings.push_back(std::move(lines));
  }
  const FreeSpace::Choice choice = space.find(wish);
  item.label = choice.box;
  item.lines = wrappings[choice.size];
  space.take(item.label);
  for (const QLineF& leader : item.leaders()) space.avoid(std::array{leader.p1(), leader.p2()});
}

AnnotationLayer layOut(const Scene& scene, std::vector<Found> found,
                       std::span<const Annotation> annotations, const Room& room) {
  FreeSpace space(scene, room);
  for (Found& each : found) placeShapes(each.item, scene, space);
  for (const bool byHand : {true, false})
    for (Found& each : found)
      if (const std::optional<NoteOffset>& offset = annotations[each.item.index].offset;
          !each.text.isEmpty() && offset.has_value() == byHand)
        placeText(each.item, each.text, offset, room.tight, space);
  AnnotationLayer layer{.bounds = space.bounds()};
  for (Found& each : found)
    if (each.item.kind != Kind::Note || !each.text.isEmpty())
      layer.items.push_back(std::move(each.item));
  return layer;
}

// A text about what the step removes or fuses away belongs before it, and any other after.
void keepOneText(Found& before, Found& after, bool pinnedBefore) {
  const bool loses = before.doomed || after.item.nodes.size() < before.item.nodes.size();
  const bool isOwn = before.item.kind == Kind::Note || before.item.kind == Kind::Arrow;
  (pinnedBefore || (loses && isOwn) ? after : before).text.clear();
}

}  // namespace

std::vector<QLineF> PlacedAnnotation::leaders() const {
  std::vector<QLineF> found;
  if (lines.empty()) return found;
  // Short of the rounded corners.
  for (const QRectF& target : targets)
    found.push_back(bridge(grown(label, -1.5), target.width() > 8 ? grown(target, -1.5) : target));
  return found;
}

std::vector<AnnotationLayer> placeAnnotations(std::span<const Annotation> annotations,
                                              const Comparison& comparison,
                                              std::span<const ScenePtr> scenes, Room room) {
  std::vector<std::vector<Found>> found(scenes.size());
  for (size_t index = 0; index < annotations.size(); ++index) {
    size_t showing = 0;
    for (size_t scene = 0; scene < scenes.size(); ++scene)
      if (auto each = findIn(*scenes[scene], annotations[index], index, comparison)) {
        found[scene].push_back(std::move(*each));
        ++showing;
      }
    if (showing == 2)
      keepOneText(found[0].back(), found[1].back(), isPinnedBefore(annotations[index], comparison));
  }
  std::vector<AnnotationLayer> layers(scenes.size());
  for (const ScenePtr& scene : scenes)
    room.floor = std::max(room.floor, contentOf(*scene).bottom());
  // The side after has most of the notes, and so the first pick of the spare width.
  for (size_t scene = scenes.size(); scene-- > 0;) {
    layers[scene] = layOut(*scenes[scene], std::move(found[scene]), annotations, room);
    const double growth = layers[scene].bounds.width() - contentOf(*scenes[scene]).width();
    room.spareWidth = std::max(0.0, room.spareWidth - growth);
  }
  return layers;
}

}  // namespace hloscope::views
