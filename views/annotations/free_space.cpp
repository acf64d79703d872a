#include "views/annotations/free_space.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace hloscope::views {
namespace {

constexpr double kClearance = 5;
constexpr double kBadgeReach = 9, kTagReach = 12;
constexpr double kSearchReach = 280;
constexpr QSizeF kLargestTarget(700, 300);  // of a larger one, only its top left is searched around
constexpr double kLineSpacing = 8;          // between the points that stand for a line
// Costs, in units of distance from the target.
constexpr double kHiddenPoint = 30, kCrossedBox = 140, kLesserSize = 14, kOffCentre = 0.06;

QRectF grown(const QRectF& box, double by) { return box.adjusted(-by, -by, by, by); }

std::array<QRectF, 4> borderOf(const QRectF& box) {
  return {QRectF(box.left(), box.top(), box.width(), 1),
          {box.left(), box.bottom() - 1, box.width(), 1},
          {box.left(), box.top(), 1, box.height()},
          {box.right() - 1, box.top(), 1, box.height()}};
}

// The two nearest points of two ranges; where these overlap, the middle of what they share.
std::pair<double, double> nearest(double low, double high, double otherLow, double otherHigh) {
  if (high <= otherLow) return {high, otherLow};
  if (otherHigh <= low) return {low, otherHigh};
  const double middle = (std::max(low, otherLow) + std::min(high, otherHigh)) / 2;
  return {middle, middle};
}

bool crosses(const QLineF& line, const QRectF& box) {
  return std::ranges::any_of(std::array{QLineF(box.topLeft(), box.bottomRight()),
                                        QLineF(box.topRight(), box.bottomLeft())},
                             [&](const QLineF& diagonal) {
                               return line.intersects(diagonal) == QLineF::BoundedIntersection;
                             });
}

void addPoints(std::vector<QPointF>& points, std::span<const QPointF> line, const QRectF& area) {
  for (size_t end = 1; end < line.size(); ++end) {
    const QLineF piece(line[end - 1], line[end]);
    if (!grown(QRectF(piece.p1(), piece.p2()).normalized(), 1).intersects(area)) continue;
    const int count = 1 + static_cast<int>(piece.length() / kLineSpacing);
    for (int at = 0; at < count; ++at)
      if (const QPointF point = piece.pointAt(1.0 * at / count); area.contains(point))
        points.push_back(point);
  }
}

// Infinite if it is too near.
double distanceCost(const FreeSpace::Wish& wish, const QRectF& box) {
  double sum = 0;
  for (const QRectF& target : wish.targets) {
    if (box.intersects(grown(target, wish.gap))) return INFINITY;
    sum += bridge(box, target).length() +
           kOffCentre * (box.center() - target.center()).manhattanLength();
  }
  if (wish.centre) return QLineF(box.center(), *wish.centre).length();
  return sum / static_cast<double>(wish.targets.size());
}

}  // namespace

QRectF reachOf(const SceneNode& node) {
  const double badge = node.mark == Mark::None ? 1 : kBadgeReach;
  const double pile = node.repeated ? 7 : 1;
  QRectF box = node.box.adjusted(-badge, -badge, pile, pile);
  if (!node.tag.isEmpty()) {
    const double width = textWidth(node.tag, Face::Small) + 12;
    box |= QRectF(node.box.right() + 5 - width,
                  node.open ? node.box.top() - kTagReach : node.box.bottom(), width, kTagReach);
  }
  return box;
}

QRectF contentOf(const Scene& scene) {
  QRectF content;
  for (const SceneNode& node : scene.nodes()) content |= reachOf(node);
  for (const SceneEdge& edge : scene.edges())
    for (const QPointF& point : edge.spline) content |= QRectF(point, QSizeF(1, 1));
  return content;
}

QLineF bridge(const QRectF& from, const QRectF& to) {
  const auto [x1, x2] = nearest(from.left(), from.right(), to.left(), to.right());
  const auto [y1, y2] = nearest(from.top(), from.bottom(), to.top(), to.bottom());
  return {x1, y1, x2, y2};
}

struct FreeSpace::Surroundings {
  std::vector<QRectF> boxes;
  std::vector<QPointF> points;

  bool isClear(const QRectF& box) const {
    const QRectF wider = grown(box, kClearance);
    return std::ranges::none_of(boxes, [&](const QRectF& each) { return each.intersects(wider); });
  }

  double clutterCost(const Wish& wish, const QRectF& box) const {
    const QRectF wider = grown(box, 3);
    double cost = kHiddenPoint * static_cast<double>(std::ranges::count_if(
                                     points, [&](const QPointF& p) { return wider.contains(p); }));
    for (const QRectF& target : wish.targets) {
      const QLineF leader = bridge(box, target);
      for (const QRectF& each : boxes)
        if (!each.contains(target.center()) && crosses(leader, each)) cost += kCrossedBox;
    }
    return cost;
  }
};

FreeSpace::FreeSpace(const Scene& scene, Room room)
    : scene_(scene),
      room_(room),
      bounds_(contentOf(scene)),
      freeWidth_(bounds_.width() + room.spareWidth) {}

void FreeSpace::take(const QRectF& box) {
  taken_.push_back(box);
  bounds_ |= grown(box, 1);
}

void FreeSpace::takeBorder(const QRectF& box) {
  for (const QRectF& side : borderOf(box)) take(side);
}

void FreeSpace::avoid(std::span<const QPointF> line) {
  for (const QPointF& point : line) bounds_ |= grown({point, point}, 3);
  addPoints(lines_, line, bounds_);
}

// An open group, call or loop may be many screens large, so a label may stand inside it.
FreeSpace::Surroundings FreeSpace::surroundings(const QRectF& area) const {
  Surroundings around;
  for (const int index : scene_.nodesNear(grown(area, 2 * kTagReach))) {
    const SceneNode& node = scene_.nodes()[index];
    QRectF box = reachOf(node);
    if (node.open && (node.isGroup() || node.members[0].instruction->op != Op::Fusion)) {
      std::ranges::copy(borderOf(node.box), std::back_inserter(around.boxes));
      box.setBottom(node.box.top() + node.labelSize().height());
    }
    around.boxes.push_back(box);
  }
  std::ranges::copy_if(taken_, std::back_inserter(around.boxes),
                       [&](const QRectF& box) { return box.intersects(area); });
  for (const int edge : scene_.edgesNear(area))
    addPoints(around.points, pointsAlong(scene_.edges()[edge].spline), area);
  std::ranges::copy_if(lines_, std::back_inserter(around.points),
                       [&](const QPointF& point) { return area.contains(point); });
  return around;
}

double FreeSpace::growthCost(const QRectF& box) const {
  const QRectF next = bounds_ | grown(box, 1);
  const double across = std::max(0.0, next.width() - std::max(bounds_.width(), freeWidth_));
  const double down = bounds_.top() - next.top() +
                      std::max(0.0, next.bottom() - std::max(bounds_.bottom(), room_.floor));
  return room_.tight ? 25 * across + 40 * down : 0.3 * across + 1.2 * down;
}

FreeSpace::Choice FreeSpace::besideEverything(const Wish& wish) const {
  return {{{bounds_.right() + wish.gap + kClearance, wish.targets.front().top()}, wish.sizes[0]}};
}

FreeSpace::Choice FreeSpace::find(const Wish& wish) const {
  const QRectF& first = wish.targets.front();
  const QRectF near = wish.centre ? QRectF(*wish.centre, *wish.centre)
                                  : QRectF(first.topLeft(), first.size().boundedTo(kLargestTarget));
  const double step = room_.tight ? 4 : 10;
  const int across = static_cast<int>((near.width() / 2 + kSearchReach) / step);
  const int down = static_cast<int>((near.height() / 2 + kSearchReach) / step);
  using Candidate = std::pair<double, Choice>;
  std::vector<Candidate> candidates;
  QRectF area;
  for (size_t size = 0; size < wish.sizes.size(); ++size)
    for (int row = -down; row <= down; ++row)
      for (int column = across; column >= -across; --column) {
        QRectF box({0, 0}, wish.sizes[size]);
        box.moveCenter(near.center() + QPointF(column, row) * step);
        const double cost = distanceCost(wish, box);
        if (std::isinf(cost)) continue;
        area |= box;
        // What the user chose is moved only out of the way.
        const double growth = wish.centre && !room_.tight ? 0 : growthCost(box);
        candidates.push_back(
            {cost + growth + kLesserSize * static_cast<double>(size), {box, size}});
      }

  // Looking around costs the most, so the cheapest come first and few are looked at.
  const Surroundings around = surroundings(grown(area, kClearance));
  Candidate best(INFINITY, besideEverything(wish));
  std::ranges::make_heap(candidates, std::greater(), &Candidate::first);
  while (!candidates.empty() && candidates.front().first < best.first) {
    std::ranges::pop_heap(candidates, std::greater(), &Candidate::first);
    Candidate next = candidates.back();
    candidates.pop_back();
    if (!around.isClear(next.second.box)) continue;
    if (!wish.centre) next.first += around.clutterCost(wish, next.second.box);
    if (next.first < best.first) best = next;
  }
  return best.second;
}

}  // namespace hloscope::views
