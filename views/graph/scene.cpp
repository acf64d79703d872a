#include "views/graph/scene.h"

#include <algorithm>
#include <cmath>

namespace hloscope::views {
namespace {

constexpr double kStripHeight = 512;
constexpr double kOpenerWidth = 14;

size_t stripAt(double y, size_t strips) {
  return static_cast<size_t>(std::clamp(y / kStripHeight, 0.0, static_cast<double>(strips - 1)));
}

void enter(std::vector<std::vector<int>>& strips, int index, double top, double bottom) {
  for (size_t strip = stripAt(top, strips.size()); strip <= stripAt(bottom, strips.size()); ++strip)
    strips[strip].push_back(index);
}

}  // namespace

QRectF SceneNode::lineBox(size_t line) const {
  return {box.left() + kNodePaddingX,
          box.top() + kNodePaddingY + static_cast<double>(line) * kLineHeight,
          box.width() - 2 * kNodePaddingX, kLineHeight};
}

QSizeF SceneNode::labelSize() const {
  double width = 0;
  for (const SceneLine& line : lines) {
    const bool besideOpener = openable && line.role == SceneLine::Role::Name;
    width = std::max(width, line.indent() + textWidth(line.text, line.face()) +
                                (besideOpener ? kOpenerWidth : 0));
  }
  // Coarse widths let bodies that differ only in their numbering share a layout.
  return {std::ceil(width / 8) * 8 + 2 * kNodePaddingX,
          static_cast<double>(lines.size()) * kLineHeight + 2 * kNodePaddingY};
}

std::vector<QPointF> directSpline(const QRectF& from, const QRectF& to) {
  const QPointF start(from.center().x(), from.bottom());
  const QPointF end(to.center().x(), to.top());
  const QPointF pull(0, std::clamp(std::abs(end.y() - start.y()) / 2, 20.0, 200.0));
  return {start, start + pull, end - pull, end};
}

Scene::Scene(ModulePtr module, QSizeF size, std::vector<SceneNode> nodes,
             std::vector<SceneEdge> edges, QString note)
    : module_(std::move(module)),
      size_(size),
      nodes_(std::move(nodes)),
      edges_(std::move(edges)),
      note_(std::move(note)),
      nodeStrips_(static_cast<size_t>(size.height() / kStripHeight) + 1),
      edgeStrips_(nodeStrips_.size()),
      incident_(nodes_.size()) {
  for (int index = 0; index < std::ssize(nodes_); ++index)
    enter(nodeStrips_, index, nodes_[index].box.top(), nodes_[index].box.bottom());
  for (int index = 0; index < std::ssize(edges_); ++index) {
    const SceneEdge& edge = edges_[index];
    incident_[edge.from].push_back(index);
    incident_[edge.to].push_back(index);
    if (edge.spline.empty()) continue;
    const auto [top, bottom] = std::ranges::minmax(edge.spline, {}, &QPointF::y);
    enter(edgeStrips_, index, top.y(), bottom.y());
  }
  indexInstructions();
}

void Scene::indexInstructions() {
  const Module& module = *module_;
  nodeOf_.assign(module.idLimit(), -1);
  const auto claim = [&](InstrId id, int node) {
    if (nodeOf_[indexOf(id)] < 0) nodeOf_[indexOf(id)] = node;
  };
  for (int node = 0; node < std::ssize(nodes_); ++node) claim(nodes_[node].id, node);

  std::vector<bool> entered(module.computationLimit());
  for (int node = 0; node < std::ssize(nodes_); ++node) {
    for (const SceneLine& line : nodes_[node].lines) {
      if (line.role != SceneLine::Role::Inlined) continue;
      claim(line.id, node);
      for (const InstrId operand : module[line.id].operands) claim(operand, node);
    }
    if (nodes_[node].open) continue;
    for (std::vector<CompId> pending = module[nodes_[node].id].callees; !pending.empty();) {
      const CompId callee = pending.back();
      pending.pop_back();
      if (entered[indexOf(callee)]) continue;
      entered[indexOf(callee)] = true;
      for (const InstrId id : module[callee].instructions) {
        claim(id, node);
        pending.insert(pending.end(), module[id].callees.begin(), module[id].callees.end());
      }
    }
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

int Scene::nodeAt(const QPointF& point) const {
  int found = -1;
  for (const int node : nodeStrips_[stripAt(point.y(), nodeStrips_.size())])
    if (nodes_[node].box.contains(point)) found = node;
  return found;
}

int Scene::nodeOf(InstrId id) const {
  return indexOf(id) < nodeOf_.size() ? nodeOf_[indexOf(id)] : -1;
}

}  // namespace hloscope::views
