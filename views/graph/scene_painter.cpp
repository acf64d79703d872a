#include "views/graph/scene_painter.h"

#include <QPainter>
#include <QPainterPath>
#include <algorithm>

namespace hloscope::views {
namespace {

constexpr double kTextZoom = 0.3, kEdgeZoom = 0.04;
constexpr QColor kEdgeInk(0x78, 0x82, 0x8d);

class ScenePainter {
 public:
  ScenePainter(QPainter& painter, const Scene& scene, double zoom, const Emphasis& emphasis)
      : painter_(painter), scene_(scene), zoom_(zoom), emphasis_(emphasis) {}

  void paint(const QRectF& visible) {
    const QRectF area = visible.adjusted(-12, -12, 12, 12);
    std::vector<int> nodes = scene_.nodesNear(area);
    std::erase_if(nodes, [&](int node) { return !scene_.nodes()[node].box.intersects(area); });

    painter_.setRenderHint(QPainter::Antialiasing, detailed());
    for (const int node : nodes)
      if (scene_.nodes()[node].open) paintNode(node);
    if (zoom_ >= kEdgeZoom) paintEdges(area);
    painter_.setRenderHint(QPainter::Antialiasing);
    for (const int node : emphasis_.selected) paintEdgesOf(node, theme().ink, theme().ink, area);
    if (emphasis_.hovered >= 0) paintEdgesOf(emphasis_.hovered, theme().bad, theme().accent, area);
    painter_.setRenderHint(QPainter::Antialiasing, detailed());
    for (const int node : nodes)
      if (!scene_.nodes()[node].open) paintNode(node);
  }

 private:
  bool detailed() const { return zoom_ >= kTextZoom; }
  // A width that grows with the scene, but never shrinks below that many pixels.
  double atLeast(double pixels) const { return std::max(pixels, pixels / zoom_); }

  void paintEdges(const QRectF& area) {
    QList<QLineF> lines;
    for (const int index : scene_.edgesNear(area)) {
      const SceneEdge& edge = scene_.edges()[index];
      const auto [left, right] = std::ranges::minmax(edge.spline, {}, &QPointF::x);
      if (right.x() < area.left() || left.x() > area.right()) continue;
      if (detailed())
        paintSpline(edge.spline, QPen(kEdgeInk, 1, edge.control ? Qt::DotLine : Qt::SolidLine));
      else
        for (size_t point = 3; point < edge.spline.size(); point += 3)
          lines.emplace_back(edge.spline[point - 3], edge.spline[point]);
    }
    painter_.setPen(QPen(tint(kEdgeInk, 0.6), 0));
    painter_.drawLines(lines);
  }

  void paintEdgesOf(int node, const QColor& incoming, const QColor& outgoing, const QRectF& area) {
    for (const int index : scene_.edgesOf(node)) {
      const SceneEdge& edge = scene_.edges()[index];
      const QRectF& from = scene_.nodes()[edge.from].box;
      const QRectF& to = scene_.nodes()[edge.to].box;
      const QColor ink = edge.to == node ? incoming : outgoing;
      if (!edge.spline.empty()) {
        paintSpline(edge.spline,
                    QPen(ink, atLeast(1.6), edge.control ? Qt::DotLine : Qt::SolidLine));
      } else if (from.intersects(area) || to.intersects(area)) {
        // Hairlines: a hub has thousands of these, each many screens long.
        paintSpline(directSpline(from, to), QPen(tint(ink, 0.6), 0));
      }
    }
  }

  void paintSpline(const std::vector<QPointF>& spline, const QPen& pen) {
    QPainterPath path(spline.front());
    for (size_t point = 3; point < spline.size(); point += 3)
      path.cubicTo(spline[point - 2], spline[point - 1], spline[point]);
    painter_.setPen(pen);
    painter_.setBrush(Qt::NoBrush);
    painter_.drawPath(path);
    drawArrowHead(painter_, spline[spline.size() - 2], spline.back(), pen.color());
  }

  void paintHalo(const QRectF& box, const QColor& ink) {
    const double width = atLeast(3);
    drawBox(painter_, box.adjusted(-width, -width, width, width), {}, ink, width);
  }

  void paintNode(int index) {
    const SceneNode& node = scene_.nodes()[index];
    const bool marked = node.mark != Mark::None;
    const QColor border = marked ? colorOf(node.mark) : kEdgeInk;
    const QColor fill =
        node.open ? tint(node.fill, inkOn(node.fill) == theme().ink ? 0.28 : 0.08) : node.fill;
    if (detailed() && node.standIn) {
      painter_.setPen(QPen(theme().faint, 1, Qt::DashLine));
      painter_.setBrush(theme().panel);
      painter_.drawRoundedRect(node.box, 4, 4);
      paintLabel(node, theme().muted);
    } else if (detailed()) {
      drawBox(painter_, node.box, fill, border, marked ? 2 : 0.8);
      paintLabel(node, inkOn(fill));
    } else {
      painter_.setPen(QPen(border, 0));
      painter_.setBrush(marked && !node.open ? tint(border, 0.6) : fill);
      painter_.drawRect(node.box);
    }
    if (std::ranges::binary_search(emphasis_.selected, index))
      paintHalo(node.box, theme().accent);
    else if (std::ranges::binary_search(emphasis_.matches, index))
      paintHalo(node.box, theme().match);
    if (detailed()) drawBadge(painter_, node.box.topLeft() + QPointF(1, 1), node.mark);
  }

  void paintLabel(const SceneNode& node, const QColor& ink) {
    using Role = SceneLine::Role;
    const bool light = ink == theme().ink;
    for (size_t index = 0; index < node.lines.size(); ++index) {
      const SceneLine& line = node.lines[index];
      const QRectF box = node.lineBox(index);
      QColor lineInk = ink;
      if (light && line.role == Role::Stub) lineInk = theme().accent.darker(120);
      if (light && line.role == Role::Inlined) lineInk = theme().muted.darker(115);
      if (line.role == Role::Inlined && std::ranges::count(emphasis_.selectedIds, line.id) > 0)
        painter_.fillRect(box.adjusted(-3, 0, 3, 0), light ? theme().selected : theme().ink);
      drawLabel(painter_, box.adjusted(line.indent(), 0, 0, 0), line.text, line.face(), lineInk);
      drawBadge(painter_, {box.left() + 6, box.center().y()}, line.mark, 0.7);
    }
    if (node.openable)
      drawLabel(painter_, node.lineBox(0).translated(3, 0), node.open ? "▾" : "▸", Face::Title, ink,
                Qt::AlignRight);
  }

  QPainter& painter_;
  const Scene& scene_;
  double zoom_;
  const Emphasis& emphasis_;
};

}  // namespace

void paintScene(QPainter& painter, const Scene& scene, const QRectF& visible, double zoom,
                const Emphasis& emphasis) {
  painter.save();
  ScenePainter(painter, scene, zoom, emphasis).paint(visible);
  painter.restore();
}

}  // namespace hloscope::views
