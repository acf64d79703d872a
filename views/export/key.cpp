#include "views/export/key.h"

#include <QPainter>
#include <set>

namespace hloscope::views {
namespace {

constexpr QSizeF kSwatch(17, 12);
constexpr double kLine = 16, kNear = 4, kApart = 12;
constexpr int kHeatSteps = 12;

void drawSymbol(QPainter& painter, const QPointF& centre, const Shade& shade, const QColor& ink) {
  const Symbol symbol = symbolOf(shade);
  if (symbol == Symbol::None) return;
  painter.setPen(QPen(ink, 0.8, Qt::SolidLine, Qt::FlatCap, Qt::MiterJoin));
  painter.setBrush(symbol >= Symbol::Dot ? QBrush(ink) : QBrush());
  const auto outline = [&](const QList<QPointF>& corners) {
    painter.drawPolygon(QPolygonF(corners).translated(centre));
  };
  if (symbol == Symbol::Widening) outline({{0, -2.6}, {2.8, 2.2}, {-2.8, 2.2}});
  if (symbol == Symbol::Narrowing) outline({{0, 2.6}, {2.8, -2.2}, {-2.8, -2.2}});
  if (symbol == Symbol::Diamond) outline({{0, -3}, {3, 0}, {0, 3}, {-3, 0}});
  if (symbol == Symbol::Opener) outline({{2.6, 0}, {-2.2, 2.8}, {-2.2, -2.8}});
  if (symbol == Symbol::Dot) painter.drawEllipse(centre, 2.4, 2.4);
}

Part words(const QString& text, double width) {
  const Part part = paragraph(text, Face::Small, &Theme::muted, width);
  return collage(part.size + QSizeF(0, 2), {{{0, 1}, part}});
}

Part sign(double width, std::function<void(QPainter&, const QRectF&)> draw) {
  const QRectF box(0, (kLine - kSwatch.height()) / 2, width, kSwatch.height());
  return {{width, kLine},
          [box, draw = std::move(draw)](QPainter& painter, double) { draw(painter, box); }};
}

void drawHeatScale(QPainter& painter, const QRectF& box) {
  const double width = box.width() / kHeatSteps;
  for (int step = 0; step < kHeatSteps; ++step)
    painter.fillRect(box.adjusted(step * width, 0, 0, 0),
                     colorOf(Shade{.heat = step / (kHeatSteps - 1.0)}));
}

std::set<Mark> marksIn(std::span<const ScenePtr> scenes) {
  std::set<Mark> marks;
  for (const ScenePtr& scene : scenes)
    for (const SceneNode& node : scene->nodes()) {
      marks.insert(node.mark);
      for (const SceneLine& line : node.lines) marks.insert(line.mark);
    }
  marks.erase(Mark::None);
  return marks;
}

std::vector<Part> entriesOf(std::span<const ScenePtr> scenes, double width) {
  const Legend& legend = scenes.front()->legend();
  std::vector<Part> entries;
  const auto add = [&](Part mark, const QString& text) {
    entries.push_back(join({std::move(mark), words(text, width)}, Qt::Horizontal, kNear));
  };
  if (!legend.title.isEmpty()) entries.push_back(words(legend.title, width));
  if (!legend.high.isEmpty())
    add(join({words(legend.low, width), sign(96, drawHeatScale)}, Qt::Horizontal, kNear),
        legend.high);
  for (const auto& [name, shade] : legend.entries)
    add(sign(kSwatch.width(),
             [its = shade](QPainter& painter, const QRectF& box) {
               drawBox(painter, box, colorOf(its), theme().faint, 0.8);
               drawSymbol(painter, box.center(), its, inkOn(colorOf(its)));
             }),
        name);
  if (legend.dead)
    add(sign(kSwatch.width(),
             [](QPainter& painter, const QRectF& box) { drawFaintBox(painter, box); }),
        "dead code");
  constexpr std::array kMarkNames{"", "added", "removed", "changed"};
  for (const Mark mark : marksIn(scenes))
    add(sign(13, [mark](QPainter& painter,
                        const QRectF& box) { drawBadge(painter, box.center(), mark, 0.75); }),
        kMarkNames[static_cast<size_t>(mark)]);
  for (const ScenePtr& scene : scenes)
    if (std::ranges::any_of(scene->edges(), [](const SceneEdge& edge) { return !edge.routed; })) {
      entries.push_back(words("↑ ↓ the other end of an edge that is not drawn", width));
      break;
    }
  return entries;
}

}  // namespace

Symbol symbolOf(const Shade& shade) {
  if (shade.byOp == nullptr) return Symbol::None;
  switch (shade.byOp->op == Op::Copy ? OpKind::Reindex : facts(shade.byOp->op).kind) {
    case OpKind::Broadcast: return Symbol::Widening;
    case OpKind::Reduction: return Symbol::Narrowing;
    case OpKind::Reindex: return Symbol::Diamond;
    case OpKind::Fusion:
    case OpKind::Control: return Symbol::Opener;
    case OpKind::Collective:
    case OpKind::Transfer: return Symbol::Dot;
    default: return Symbol::None;
  }
}

// In the padding, where no label reaches. A node that can be opened has its symbol already.
void paintSymbols(QPainter& painter, const Scene& scene) {
  for (const SceneNode& node : scene.nodes())
    if (!node.openable && !node.dead && !node.ghost)
      drawSymbol(painter, node.box.bottomRight() - QPointF(6.5, node.tag.isEmpty() ? 6.5 : 9),
                 node.shade, inkOn(colorOf(node.shade)));
}

Part drawKey(std::span<const ScenePtr> scenes, double width) {
  std::vector<Part> lines(1);
  for (const Part& entry : entriesOf(scenes, width)) {
    if (lines.back().size.width() + kApart + entry.size.width() > width) lines.emplace_back();
    lines.back() = join({lines.back(), entry}, Qt::Horizontal, kApart);
  }
  return join(std::move(lines), Qt::Vertical);
}

}  // namespace hloscope::views
