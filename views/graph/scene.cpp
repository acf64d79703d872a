#include "views/graph/scene.h"

#include <QLineF>
#include <algorithm>
#include <cmath>
#include <set>

namespace hloscope::views {
namespace {

constexpr double kStripHeight = 512;
constexpr double kOpenerWidth = 14, kLeastGroupWidth = 168;

size_t stripAt(double y, size_t strips) {
  return static_cast<size_t>(std::clamp(y / kStripHeight, 0.0, static_cast<double>(strips - 1)));
}

void enter(std::vector<std::vector<int>>& strips, int index, double top, double bottom) {
  for (size_t strip = stripAt(top, strips.size()); strip <= stripAt(bottom, strips.size()); ++strip)
    strips[strip].push_back(index);
}

double distanceTo(const QPointF& point, const QPointF& start, const QPointF& end) {
  const QPointF along = end - start;
  const double share =
      QPointF::dotProduct(point - start, along) / std::max(QPointF::dotProduct(along, along), 1e-9);
  return QLineF(point, start + along * std::clamp(share, 0.0, 1.0)).length();
}

}  // namespace

QRectF SceneNode::lineBox(size_t line) const {
  return {box.left() + kNodePaddingX,
          box.top() + kNodePaddingY + static_cast<double>(line) * kLineHeight,
          box.width() - 2 * kNodePaddingX, kLineHeight};
}

QSizeF SceneNode::labelSize() const {
  double width = isGroup() ? kLeastGroupWidth : 0;
  for (const SceneLine& line : lines) {
    const bool besideOpener = openable && line.role == SceneLine::Role::Name;
    width = std::max(width, textWidth(line.text, line.face()) + (besideOpener ? kOpenerWidth : 0));
  }
  // Coarse widths let bodies that differ only in their numbering share a layout.
  return {std::ceil(width / 8) * 8 + 2 * kNodePaddingX,
          static_cast<double>(lines.size()) * kLineHeight + 2 * kNodePaddingY};
}

void Drawing::add(Drawing other, const QPointF& offset, int parent) {
  const int first = static_cast<int>(nodes.size());
  for (SceneNode& node : other.nodes) {
    node.box.translate(offset);
    node.rowTop += offset.y();
    node.parent = node.parent < 0 ? parent : node.parent + first;
    nodes.push_back(std::move(node));
  }
  for (SceneEdge& edge : other.edges) {
    edge.from += first;
    edge.to += first;
    for (QPointF& point : edge.spline) point += offset;
    for (double& lane : edge.lanes) lane += offset.x();
    edges.push_back(std::move(edge));
  }
}

std::vector<QPointF> directSpline(const QRectF& from, const QRectF& to) {
  const QPointF start(from.center().x(), from.bottom());
  const QPointF end(to.center().x(), to.top());
  const double length = std::abs(end.y() - start.y());
  const QPointF pull(0, std::clamp(length / 2, 20.0, 200.0));
  // A long one swings out, or it would pass for an edge of each box in the chain below.
  const QPointF swing(std::clamp(length / 2 - 40, 0.0, 300.0), 0);
  return {start, start + pull + swing, end - pull + swing, end};
}

std::vector<QPointF> pointsAlong(const std::vector<QPointF>& spline) {
  constexpr int kSteps = 8;
  std::vector<QPointF> points;
  for (size_t end = 3; end < spline.size(); end += 3) {
    for (int step = end == 3 ? 0 : 1; step <= kSteps; ++step) {
      const double t = static_cast<double>(step) / kSteps;
      const double s = 1 - t;
      points.push_back(s * s * s * spline[end - 3] + 3 * s * s * t * spline[end - 2] +
                       3 * s * t * t * spline[end - 1] + t * t * t * spline[end]);
    }
  }
  return points;
}

Scene::Scene(ComparisonPtr comparison, Side side, bool overlaid, Drawing drawing,
             std::vector<SceneEdge> distant, QString note)
    : comparison_(std::move(comparison)),
      side_(side),
      overlaid_(overlaid),
      drawing_(std::move(drawing)),
      note_(std::move(note)) {
  indexInstructions();
  addDistant(std::move(distant));
  indexPlaces();
}

void Scene::indexInstructions() {
  const Module& before = *comparison_->before.module;
  const Module& after = *comparison_->after.module;
  nodeOf_.assign(std::max(before.idLimit(), after.idLimit()), -1);
  // The first claim wins, so those that show an instruction more directly come first.
  const auto claimAll = [&](bool groups, const auto& idsOf) {
    for (int node = 0; node < std::ssize(nodes()); ++node)
      if (nodes()[node].isGroup() == groups && !(groups && nodes()[node].open))
        idsOf(nodes()[node], [&](InstrId id) {
          if (nodeOf_[indexOf(id)] < 0) nodeOf_[indexOf(id)] = node;
        });
  };
  for (const bool groups : {false, true})
    claimAll(groups, [](const SceneNode& node, const auto& claim) {
      for (const Member& member : node.members) claim(member.id());
    });
  std::array entered{std::vector<bool>(before.computationLimit()),
                     std::vector<bool>(after.computationLimit())};
  for (const bool groups : {false, true})
    claimAll(groups, [&](const SceneNode& node, const auto& claim) {
      for (const InstrId id : node.inlined) claim(id);
      if (node.open) return;
      for (const Member& member : node.members) {
        const Module& module = moduleOf(member);
        for (std::vector<CompId> pending = member.instruction->callees; !pending.empty();) {
          const CompId callee = pending.back();
          pending.pop_back();
          auto seen = entered[static_cast<size_t>(member.side)][indexOf(callee)];
          if (seen) continue;
          seen = true;
          for (const InstrId id : module[callee].instructions) {
            claim(id);
            pending.insert(pending.end(), module[id].callees.begin(), module[id].callees.end());
          }
        }
      }
    });
  for (int node = 0; node < std::ssize(nodes()); ++node)
    if (nodes()[node].isGroup()) groups_.emplace(nodes()[node].group, node);
}

void Scene::addDistant(std::vector<SceneEdge> distant) {
  std::set<std::pair<int, int>> joined;
  for (SceneEdge& edge : distant) {
    edge.from = nodeOf(edge.producer);
    edge.to = nodeOf(edge.user);
    if (std::min(edge.from, edge.to) >= 0 && joined.emplace(edge.from, edge.to).second)
      drawing_.edges.push_back(std::move(edge));
  }
}

void Scene::indexPlaces() {
  nodeStrips_.resize(static_cast<size_t>(drawing_.size.height() / kStripHeight) + 1);
  edgeStrips_.resize(nodeStrips_.size());
  incident_.resize(nodes().size());
  for (int index = 0; index < std::ssize(nodes()); ++index)
    enter(nodeStrips_, index, nodes()[index].box.top(), nodes()[index].box.bottom());
  for (int index = 0; index < std::ssize(edges()); ++index) {
    const SceneEdge& edge = edges()[index];
    incident_[edge.from].push_back(index);
    incident_[edge.to].push_back(index);
    if (edge.routed) enter(edgeStrips_, index, edge.spline.front().y(), edge.spline.back().y());
  }
}

std::vector<int> Scene::near(const Strips& strips, const QRectF& area) {
  std::vector<int> found;
  const size_t last = stripAt(area.bottom(), strips.size());
  for (size_t strip = stripAt(area.top(), strips.size()); strip <= last; ++strip)
    found.insert(found.end(), strips[strip].begin(), strips[strip].end());
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

std::vector<int> Scene::nodesNear(const QRectF& area) const {
  std::vector<int> found = near(nodeStrips_, area);
  std::erase_if(found, [&](int node) { return !nodes()[node].box.intersects(area); });
  return found;
}

int Scene::nodeAt(const QPointF& point) const {
  int found = -1;
  for (const int node : nodeStrips_[stripAt(point.y(), nodeStrips_.size())])
    if (nodes()[node].box.contains(point)) found = node;
  return found;
}

int Scene::edgeAt(const QPointF& point, double reach) const {
  int found = -1;
  for (const int index : edgesNear({point.x(), point.y() - reach, 0, 2 * reach})) {
    const std::vector<QPointF>& spline = edges()[index].spline;
    const auto [left, right] = std::ranges::minmax(spline, {}, &QPointF::x);
    if (point.x() < left.x() - reach || point.x() > right.x() + reach) continue;
    const std::vector<QPointF> points = pointsAlong(spline);
    for (size_t end = 1; end < points.size(); ++end) {
      const double distance = distanceTo(point, points[end - 1], points[end]);
      if (distance >= reach) continue;
      reach = distance;
      found = index;
    }
  }
  return found;
}

int Scene::edgeBetween(int from, int to) const {
  if (from < 0 || to < 0) return -1;
  for (const int index : incident_[incident_[from].size() < incident_[to].size() ? from : to])
    if (edges()[index].from == from && edges()[index].to == to) return index;
  return -1;
}

int Scene::nodeOf(InstrId id) const {
  return indexOf(id) < nodeOf_.size() ? nodeOf_[indexOf(id)] : -1;
}

int Scene::nodeOfGroup(const std::string& key) const {
  const auto found = groups_.find(key);
  return found == groups_.end() ? -1 : found->second;
}

void Scene::setShade(int node, Shade shade, QString tag) {
  drawing_.nodes[node].shade = shade;
  drawing_.nodes[node].tag = std::move(tag);
}

}  // namespace hloscope::views
