#include "views/graph/scene_builder.h"

#include <algorithm>
#include <unordered_set>

#include "views/common/wording.h"
#include "views/graph/outline.h"

namespace hloscope::views {
namespace {

constexpr double kSceneMargin = 20, kBodyPadding = 14, kBandGap = 60;
// After a missed deadline. Graphviz's time grows much faster than the number of boxes.
constexpr int kFallbackBandSize = 60;
// More instructions than this in the changed fusions, and opening them hides the overview.
constexpr size_t kMaxOpenedInstructions = 48;

// Nodes and edges with their places.
struct Drawing : Outline {
  QSizeF size{0, 0};

  void add(Drawing other, const QPointF& offset) {
    const int first = static_cast<int>(nodes.size());
    for (SceneNode& node : other.nodes) {
      node.box.translate(offset);
      nodes.push_back(std::move(node));
    }
    for (SceneEdge& edge : other.edges) {
      edge.from += first;
      edge.to += first;
      for (QPointF& point : edge.spline) point += offset;
      edges.push_back(std::move(edge));
    }
  }
};

struct Band {
  BoxGraph graph;
  std::vector<size_t> edges;  // the outline's, for each of the graph's
  ArrangementPtr arrangement;
};

size_t changedFusionInstructions(const Comparison& comparison) {
  const Module& module = *comparison.after.module;
  size_t total = 0;
  for (const KernelChange& change : comparison.fusions)
    if (module.contains(change.kernel) && module[change.kernel].op == Op::Fusion)
      total += module[module[change.kernel].callees.front()].instructions.size();
  return total;
}

// Each body is laid out alone and then stands in its caller's graph as one large box. Graphviz's
// clusters would do the same many times slower.
class SceneBuilder {
 public:
  SceneBuilder(const Comparison& comparison, Side side, const SceneOptions& options,
               LayoutClient& layouts)
      : side_(comparison.side(side)), module_(*side_.module), options_(options), layouts_(layouts) {
    if (side == Side::After && options.fusions == SceneOptions::Opened::Changed &&
        changedFusionInstructions(comparison) <= kMaxOpenedInstructions)
      for (const KernelChange& change : comparison.fusions) opened_.insert(change.kernel);
    findSeeds(comparison.counterparts(options.focus, side));
  }

  Result<ScenePtr> build() {
    Drawing whole;
    if (options_.focus.empty() || !seeds_.empty()) {
      Drawing top = HLO_TRY(draw(seeds_.empty() ? module_.entry().instructions
                                                : neighbourhood(module_, seeds_, options_.radius),
                                 nullptr));
      whole.size = top.size;
      whole.add(std::move(top), {kSceneMargin, kSceneMargin});
    } else {
      note_ = "Nothing here corresponds to the instruction in focus.";
    }
    return std::make_shared<const Scene>(side_.module,
                                         whole.size + QSizeF(2 * kSceneMargin, 2 * kSceneMargin),
                                         std::move(whole.nodes), std::move(whole.edges), note_);
  }

 private:
  // An instruction inside a fusion is shown in its fusion, opened, among that one's neighbours.
  void findSeeds(const std::vector<InstrId>& focus) {
    if (focus.empty()) return;
    const std::vector<std::vector<InstrId>> callers = findCallers(module_);
    for (InstrId id : focus) {
      while (true) {
        const std::vector<InstrId>& above = callers[indexOf(module_[id].parent)];
        if (above.empty() || module_[above.front()].op != Op::Fusion) break;
        id = above.front();
        opened_.insert(id);
      }
      if (seeds_.empty() || module_[id].parent == module_[seeds_.front()].parent)
        seeds_.push_back(id);
    }
  }

  bool isOpen(const SceneNode& node, const Instruction* fusion) const {
    if (!node.openable) return false;
    if (const auto toggled = options_.toggled.find(node.id); toggled != options_.toggled.end())
      return toggled->second;
    return module_[node.id].op == Op::Fusion &&
           (opened_.contains(node.id) ||
            (options_.fusions == SceneOptions::Opened::All && fusion == nullptr));
  }

  // Recurses on the nesting of calls, which the parser limits.
  Result<Drawing> drawCallees(const Instruction& caller) {
    Drawing row;
    for (const CompId callee : caller.callees) {
      Drawing body =
          HLO_TRY(draw(module_[callee].instructions, caller.op == Op::Fusion ? &caller : nullptr));
      const double left = row.nodes.empty() ? 0 : row.size.width() + kBandGap;
      row.size = {left + body.size.width(), std::max(row.size.height(), body.size.height())};
      row.add(std::move(body), {left, 0});
    }
    return row;
  }

  Result<Drawing> draw(std::span<const InstrId> members, const Instruction* fusion) {
    Outline outline = outlineOf(side_, members, fusion);
    std::vector<Drawing> bodies(outline.nodes.size());
    for (size_t index = 0; index < bodies.size(); ++index) {
      SceneNode& node = outline.nodes[index];
      node.open = isOpen(node, fusion);
      if (node.open) bodies[index] = HLO_TRY(drawCallees(module_[node.id]));
    }

    std::optional<Drawing> drawing = HLO_TRY(place(outline, bodies, kBandSize));
    if (!drawing) {
      drawing = HLO_TRY(place(outline, bodies, kFallbackBandSize));
      note_ =
          "Graphviz missed its deadline, so this graph is cut into small bands. ↑ and ↓ name "
          "the edges that are not drawn.";
    }
    if (!drawing) return fail("Graphviz missed its deadline twice");
    for (size_t index = 0; index < bodies.size(); ++index) {
      const QRectF box = drawing->nodes[index].box;
      const QSizeF size = bodies[index].size;
      drawing->add(std::move(bodies[index]), {box.center().x() - size.width() / 2,
                                              box.bottom() - kBodyPadding - size.height()});
    }
    return std::move(*drawing);
  }

  // Empty if Graphviz missed its deadline.
  Result<std::optional<Drawing>> place(Outline outline, const std::vector<Drawing>& bodies,
                                       int bandSize) {
    std::vector<bool> routed(outline.edges.size(), true);
    if (bandSize < kBandSize || std::ssize(outline.nodes) > kBandSize ||
        std::ssize(outline.edges) > 2 * int64_t{kBandSize}) {
      routed = chooseRoutedEdges(outline, bandSize);
      addStubs(module_, outline, routed);
      if (note_.isEmpty()) note_ = "↑ and ↓ name the long edges, which are drawn on selection.";
    }
    std::vector<Band> bands((outline.nodes.size() + bandSize - 1) / bandSize);
    for (size_t index = 0; index < outline.nodes.size(); ++index) {
      QSizeF size = outline.nodes[index].labelSize();
      if (const QSizeF body = bodies[index].size; outline.nodes[index].open)
        size = {std::max(size.width(), body.width() + 2 * kBodyPadding),
                size.height() + body.height() + 2 * kBodyPadding};
      bands[index / bandSize].graph.boxes.push_back(size);
    }
    for (size_t index = 0; index < routed.size(); ++index) {
      if (!routed[index]) continue;
      const SceneEdge& edge = outline.edges[index];
      Band& band = bands[edge.from / bandSize];
      band.graph.edges.emplace_back(edge.from % bandSize, edge.to % bandSize);
      band.edges.push_back(index);
    }
    for (Band& band : bands) {
      band.arrangement = HLO_TRY(layouts_.arrange(band.graph));
      if (!band.arrangement) return std::nullopt;
    }
    return stack(std::move(outline), bands);
  }

  static Drawing stack(Outline outline, const std::vector<Band>& bands) {
    Drawing drawing{std::move(outline)};
    double width = 0;
    for (const Band& band : bands) width = std::max(width, band.arrangement->size.width());
    double top = 0;
    auto node = drawing.nodes.begin();
    for (const Band& band : bands) {
      const Arrangement& placed = *band.arrangement;
      const QPointF offset((width - placed.size.width()) / 2, top);
      for (size_t index = 0; index < placed.centres.size(); ++index, ++node) {
        node->box.setSize(band.graph.boxes[index]);
        node->box.moveCenter(placed.centres[index] + offset);
      }
      for (size_t index = 0; index < band.edges.size(); ++index) {
        SceneEdge& edge = drawing.edges[band.edges[index]];
        edge.spline = placed.splines[index];
        for (QPointF& point : edge.spline) point += offset;
        if (edge.spline.empty())
          edge.spline = directSpline(drawing.nodes[edge.from].box, drawing.nodes[edge.to].box);
      }
      top += placed.size.height() + kBandGap;
    }
    drawing.size = {width, top - kBandGap};
    return drawing;
  }

  const ComparedModule& side_;
  const Module& module_;
  const SceneOptions& options_;
  LayoutClient& layouts_;
  std::unordered_set<InstrId> opened_;
  std::vector<InstrId> seeds_;
  QString note_;
};

}  // namespace

Result<std::vector<ScenePtr>> buildScenes(const Comparison& comparison, Sides sides,
                                          const SceneOptions& options, LayoutClient& layouts) {
  std::vector<ScenePtr> scenes;
  for (const Side side : comparison.visible(sides))
    scenes.push_back(HLO_TRY(SceneBuilder(comparison, side, options, layouts).build()));
  return scenes;
}

}  // namespace hloscope::views
