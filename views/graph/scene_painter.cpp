#include "views/graph/scene_painter.h"

#include <QPainter>
#include <QPainterPath>
#include <algorithm>
#include <cmath>

#include "views/common/wording.h"
#include "views/graph/inks.h"

namespace hloscope::views {
namespace {

constexpr double kEdgeZoom = 0.04;
// Badges, tags and halos reach this far beyond their boxes.
constexpr double kOverhang = 14;

Qt::PenStyle styleOf(const SceneEdge& edge) {
  return edge.control ? Qt::DotLine : edge.mark == Mark::Removed ? Qt::DashLine : Qt::SolidLine;
}

// Long edges are stroked only where they can be seen.
void paintSpline(QPainter& painter, const std::vector<QPointF>& spline, const QPen& pen,
                 const QRectF& area) {
  QPainterPath path;
  for (size_t point = 3; point < spline.size(); point += 3) {
    const auto [top, bottom] = std::minmax({spline[point - 3].y(), spline[point].y()});
    if (bottom < area.top() || top > area.bottom()) continue;
    if (path.elementCount() == 0) path.moveTo(spline[point - 3]);
    if (spline[point - 1] == spline[point - 3])
      path.lineTo(spline[point]);
    else
      path.cubicTo(spline[point - 2], spline[point - 1], spline[point]);
  }
  painter.setPen(pen);
  painter.setBrush(Qt::NoBrush);
  painter.drawPath(path);
  drawArrowHead(painter, spline[spline.size() - 2], spline.back(), pen.color());
}

QPen penFor(const Scene& scene, const SceneEdge& edge) {
  QColor ink = scene.nodes()[edge.to].dead ? tint(edgeInk(), 0.45) : edgeInk();
  if (edge.mark != Mark::None) ink = colorOf(edge.mark);
  // An edge at a group is the thicker, the more values it carries.
  const double width = std::min(1 + 0.25 * std::log2(edge.count), 2.4);
  return {ink, edge.mark == Mark::None ? width : std::max(width, 1.5), styleOf(edge), Qt::FlatCap};
}

class EmphasisPainter {
 public:
  EmphasisPainter(QPainter& painter, const Scene& scene, const QRectF& area, double zoom,
                  const Emphasis& emphasis)
      : painter_(painter), scene_(scene), area_(area), zoom_(zoom), emphasis_(emphasis) {}

  void paintEdges() {
    const std::vector<int>& selected = emphasis_.selected;
    for (const int node : selected) paintEdgesOf(node, theme().ink, theme().ink);
    if (emphasis_.hovered >= 0) paintEdgesOf(emphasis_.hovered, theme().bad, theme().accent);
    if (emphasis_.hoveredEdge >= 0) paintEdge(emphasis_.hoveredEdge, theme().accent, 2);
    if (selected.size() != 2) return;
    for (const int pair : {scene_.edgeBetween(selected[0], selected[1]),
                           scene_.edgeBetween(selected[1], selected[0])})
      if (pair >= 0) paintEdge(pair, theme().accent, 3);
  }

  void paintHalos() {
    for (const auto& [index, count] : emphasis_.matches) {
      const SceneNode& node = scene_.nodes()[index];
      if (!node.box.intersects(area_)) continue;
      paintHalo(node, theme().match);
      if (node.openable && !node.open && zoom_ >= kTextZoom)
        drawTag(painter_, node.box.topRight() + QPointF(4, -4), numberText(count) + " found",
                theme().match, lightTheme().ink);
    }
    for (const int node : emphasis_.selected)
      if (scene_.nodes()[node].box.intersects(area_))
        paintHalo(scene_.nodes()[node], theme().accent);
  }

  // Numbered, along the edges where there are any and else straight across.
  void paintEvidence() {
    const std::vector<int>& chain = emphasis_.evidence;
    const QColor ink = theme().warning;
    for (size_t at = 1; at < chain.size(); ++at) {
      const int edge = std::max(scene_.edgeBetween(chain[at - 1], chain[at]),
                                scene_.edgeBetween(chain[at], chain[at - 1]));
      const bool routed = edge >= 0 && scene_.edges()[edge].routed;
      const auto [upper, lower] =
          std::minmax({scene_.nodes()[chain[at - 1]].box, scene_.nodes()[chain[at]].box},
                      [](const QRectF& a, const QRectF& b) { return a.top() < b.top(); });
      paintSpline(painter_, routed ? scene_.edges()[edge].spline : directSpline(upper, lower),
                  QPen(ink, atLeast(3), edge >= 0 ? Qt::SolidLine : Qt::DotLine, Qt::FlatCap),
                  area_);
    }
    for (size_t at = 0; at < chain.size(); ++at) {
      const QRectF& box = scene_.nodes()[chain[at]].box;
      if (!box.intersects(area_)) continue;
      if (!std::ranges::binary_search(emphasis_.selected, chain[at]))
        paintHalo(scene_.nodes()[chain[at]], ink);
      if (zoom_ >= kTextZoom)
        drawTag(painter_, box.bottomLeft() + QPointF(8, 2), QString::number(at + 1), ink,
                theme().paper);
    }
  }

 private:
  // A width that grows with the scene, but never shrinks below that many pixels.
  double atLeast(double pixels) const { return std::max(pixels, pixels / zoom_); }

  void paintEdge(int index, const QColor& ink, double width) {
    const SceneEdge& edge = scene_.edges()[index];
    const QRectF& from = scene_.nodes()[edge.from].box;
    const QRectF& to = scene_.nodes()[edge.to].box;
    if (edge.routed) {
      paintSpline(painter_, edge.spline, QPen(ink, atLeast(width), styleOf(edge), Qt::FlatCap),
                  area_);
    } else if (from.intersects(area_) || to.intersects(area_)) {
      // Hairlines: a hub has thousands of these, each many screens long.
      paintSpline(painter_, directSpline(from, to), QPen(tint(ink, 0.6), 0), area_);
    }
  }

  void paintEdgesOf(int node, const QColor& incoming, const QColor& outgoing) {
    for (const int index : scene_.edgesOf(node))
      paintEdge(index, scene_.edges()[index].to == node ? incoming : outgoing, 1.6);
  }

  void paintHalo(const SceneNode& node, const QColor& ink) {
    const double width = atLeast(3);
    drawBox(painter_, node.box.adjusted(-width, -width, width, width), {}, ink, width);
    if (zoom_ >= kTextZoom) paintNodeTags(painter_, node, node.box);
  }

  QPainter& painter_;
  const Scene& scene_;
  QRectF area_;
  double zoom_;
  const Emphasis& emphasis_;
};

}  // namespace

void paintEdges(QPainter& painter, const Scene& scene, const QRectF& visible, double zoom) {
  if (zoom < kEdgeZoom) return;
  QList<QLineF> lines;
  for (const int index : scene.edgesNear(visible)) {
    const SceneEdge& edge = scene.edges()[index];
    const auto [left, right] = std::ranges::minmax(edge.spline, {}, &QPointF::x);
    if (right.x() < visible.left() || left.x() > visible.right()) continue;
    if (zoom >= kTextZoom)
      paintSpline(painter, edge.spline, penFor(scene, edge), visible);
    else
      for (size_t point = 3; point < edge.spline.size(); point += 3)
        lines.emplace_back(edge.spline[point - 3], edge.spline[point]);
  }
  painter.setPen(QPen(tint(edgeInk(), 0.6), 0));
  painter.drawLines(lines);
}

void paintScene(QPainter& painter, const Scene& scene, const QRectF& visible, double zoom,
                const Emphasis& emphasis) {
  const QRectF area = visible.adjusted(-kOverhang, -kOverhang, kOverhang, kOverhang);
  const std::vector<int> nodes = scene.nodesNear(area);
  const auto paintNodes = [&](bool open) {
    painter.setRenderHint(QPainter::Antialiasing, zoom >= kTextZoom);
    for (const int index : nodes)
      if (const SceneNode& node = scene.nodes()[index]; node.open == open)
        paintNode(painter, node, node.box, zoom, emphasis.selectedIds);
  };
  EmphasisPainter emphasiser(painter, scene, area, zoom, emphasis);
  painter.save();
  paintNodes(true);
  paintEdges(painter, scene, area, zoom);
  painter.setRenderHint(QPainter::Antialiasing);
  emphasiser.paintEdges();
  // Again, over the edges that arrive there.
  for (const int index : nodes)
    if (const SceneNode& node = scene.nodes()[index]; node.open && zoom >= kTextZoom)
      paintNodeTags(painter, node, node.box);
  paintNodes(false);
  painter.setRenderHint(QPainter::Antialiasing);
  emphasiser.paintHalos();
  emphasiser.paintEvidence();
  painter.restore();
}

}  // namespace hloscope::views
