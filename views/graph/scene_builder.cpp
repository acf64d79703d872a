#include "views/graph/scene_builder.h"

#include <algorithm>
#include <map>
#include <set>

#include "views/common/wording.h"
#include "views/graph/labels.h"
#include "views/graph/placer.h"
#include "views/graph/shading.h"
#include "views/graph/unfolding.h"

namespace hloscope::views {
namespace {

constexpr double kSceneMargin = 20, kBodyPadding = 14, kCalleeGap = 24;
// A computation with more instructions inlines more of them, and may be shown as groups.
constexpr int64_t kMostUncrowded = 300;

template <typename T>
using BySide = std::array<T, 2>;

using hloscope::indexOf;
size_t indexOf(Side side) { return static_cast<size_t>(side); }
Side otherThan(Side side) { return side == Side::Before ? Side::After : Side::Before; }

void setOpenness(SceneNode& node, Openness openness) {
  node.open = openness != Openness::Closed;
  node.revealed = openness == Openness::Revealed;
}

QSizeF sizeAround(const SceneNode& node, const Drawing& body) {
  const QSizeF label = node.labelSize();
  if (!node.open) return label;
  return {std::max(label.width(), body.size.width() + 2 * kBodyPadding),
          label.height() + body.size.height() + 1.5 * kBodyPadding};
}

void putInside(Drawing& drawing, int node, Drawing body) {
  const QRectF box = drawing.nodes[node].box;
  const QPointF corner(box.center().x() - body.size.width() / 2,
                       box.bottom() - kBodyPadding - body.size.height());
  drawing.add(std::move(body), corner, node);
}

QString roleOf(const Instruction& caller, size_t callee) {
  if (caller.op == Op::While) return callee == 0 ? "condition" : "body";
  return QString("branch %1").arg(callee);
}

// Each body is laid out alone and then stands in the graph around it as one large box. Graphviz's
// clusters would do the same many times slower. Recurses on the nesting of calls, which the parser
// limits, and of groups.
class SceneBuilder {
 public:
  SceneBuilder(const SceneRequest& request, Side side, bool overlaid,
               const BySide<Narrowing>& narrowings, Placer placer)
      : request_(request),
        comparison_(*request.comparison),
        side_(side),
        overlaid_(overlaid),
        narrowings_(narrowings),
        unfolding_(comparison_, side, request.options, narrowings[indexOf(side)]),
        placer_(std::move(placer)) {}

  Result<Scene> build() {
    const BySide<CompId> tops{narrowings_[0].top, narrowings_[1].top};
    const Side first = overlaid_ && tops[indexOf(side_)] == CompId::None ? Side::Before : side_;
    Drawing top;
    if (tops[indexOf(first)] != CompId::None)
      top = HLO_TRY(drawComputation(first, tops, "", nullptr));
    Drawing whole{.size = top.size + QSizeF(2 * kSceneMargin, 2 * kSceneMargin)};
    whole.add(std::move(top), {kSceneMargin, kSceneMargin});
    return Scene(request_.comparison, side_, overlaid_, std::move(whole), std::move(distant_),
                 note());
  }

 private:
  // One computation as it is being drawn.
  struct Source {
    Flow flow;
    std::map<std::string, Openness> openGroups;
    const Instruction* fusion;  // whose body it is, if any
  };

  // The boxes of one open group.
  struct Level {
    Drawing drawing;
    std::vector<Drawing> bodies;  // by node
    std::vector<int> nodeOf;      // by member, from the group's first on
  };

  const Module& moduleOf(Side side) const { return *comparison_.side(side).module; }

  QString note() const {
    if (const QString& own = narrowings_[indexOf(side_)].note; !own.isEmpty()) return own;
    if (placer_.missedDeadline())
      return "Graphviz missed its deadline, so this is a simpler layout, with more crossings.";
    return hasStubs_ ? "↑ and ↓ name the long edges, which are drawn on selection." : "";
  }

  // `computations` are the two sides' forms of it, or None.
  Result<Drawing> drawComputation(Side side, const BySide<CompId>& computations,
                                  const std::string& key, const Instruction* fusion) {
    // For both sides at once, so that they show the same things in the same way.
    const bool crowded = std::ranges::any_of(std::array{Side::Before, Side::After}, [&](Side each) {
      const CompId id = computations[indexOf(each)];
      return id != CompId::None && (each == side || request_.sides == Sides::Both) &&
             narrowings_[indexOf(each)].countIn(moduleOf(each), id) > kMostUncrowded;
    });
    const auto flowOf = [&](Side each) {
      const Module& module = moduleOf(each);
      return Flow(module, each,
                  narrowings_[indexOf(each)].shownIn(module, computations[indexOf(each)]), crowded);
    };
    Source source{.flow = flowOf(side), .fusion = fusion};
    if (overlaid_ && side == Side::After && computations[0] != CompId::None)
      source.flow.overlay(flowOf(Side::Before), comparison_.diff);
    const Group whole = crowded && request_.options.grouped ? groupFlow(source.flow, comparison_)
                                                            : Group{.end = source.flow.size()};
    source.openGroups = unfolding_.ofGroups(source.flow, whole, key);
    return drawGroup(source, whole, key);
  }

  Result<Drawing> drawCallee(const Member& caller, size_t number) {
    const Instruction& instruction = *caller.instruction;
    BySide<CompId> computations{CompId::None, CompId::None};
    computations[indexOf(caller.side)] = instruction.callees[number];
    const Side other = otherThan(caller.side);
    const InstrId partner = other == Side::Before ? comparison_.diff.beforeOf(instruction.id)
                                                  : comparison_.diff.afterOf(instruction.id);
    if (partner != InstrId::None && number < moduleOf(other)[partner].callees.size())
      computations[indexOf(other)] = moduleOf(other)[partner].callees[number];
    return drawComputation(caller.side, computations,
                           fmt::format("{}:{}", instruction.name, number),
                           instruction.op == Op::Fusion ? &instruction : nullptr);
  }

  // Several callees stand side by side, each in a frame that names it.
  Result<Drawing> drawCallees(const Member& caller) {
    const Instruction& instruction = *caller.instruction;
    if (instruction.callees.size() == 1) return drawCallee(caller, 0);
    Drawing row;
    for (size_t number = 0; number < instruction.callees.size(); ++number) {
      Drawing body = HLO_TRY(drawCallee(caller, number));
      const Module& module = moduleOf(caller.side);
      const CompId callee = instruction.callees[number];
      SceneNode frame{.group = fmt::format("{}:{}", instruction.name, number),
                      .members = {{&module.root(callee), caller.side}},
                      .lines = {{SceneLine::Role::Name, roleOf(instruction, number)},
                                {SceneLine::Role::Detail, shown(module[callee].name, 48)}},
                      .open = true};
      frame.box = {QPointF(number == 0 ? 0 : row.size.width() + kCalleeGap, 0),
                   sizeAround(frame, body)};
      row.size = {frame.box.right(), std::max(row.size.height(), frame.box.height())};
      row.nodes.push_back(std::move(frame));
      putInside(row, static_cast<int>(row.nodes.size()) - 1, std::move(body));
    }
    return row;
  }

  Status addNodes(const Source& source, const Group& group, const std::string& key, Level& level) {
    auto child = group.children.begin();
    for (int member = group.begin; member < group.end;) {
      SceneNode node;
      Drawing body;
      if (child != group.children.end() && child->begin == member) {
        node = groupNode(comparison_, source.flow, *child, key + '/' + child->name);
        if (const auto open = source.openGroups.find(node.group); open != source.openGroups.end()) {
          setOpenness(node, open->second);
          node.lines.pop_back();
          body = HLO_TRY(drawGroup(source, *child, node.group));
        }
        ++child;
      } else {
        node = instructionNode(comparison_, source.flow, member, source.fusion);
        if (node.openable)
          setOpenness(node,
                      unfolding_.ofCaller(*node.members[0].instruction, source.fusion != nullptr));
        if (node.open) body = HLO_TRY(drawCallees(node.members[0]));
      }
      if (request_.labels != Labels::Full)
        abridge(node, request_.labels == Labels::Brief,
                request_.options.coloring == Coloring::Layout || !comparison_.layouts.empty());
      node.ghost = std::ranges::none_of(node.members, [&](auto& m) { return m.side == side_; });
      node.dead = std::ranges::all_of(node.members, [&](const Member& each) {
        return static_cast<bool>(narrowings_[indexOf(each.side)].dead[indexOf(each.id())]);
      });
      member += static_cast<int>(node.members.size());
      level.nodeOf.resize(member - group.begin, static_cast<int>(level.bodies.size()));
      level.drawing.nodes.push_back(std::move(node));
      level.bodies.push_back(std::move(body));
    }
    return {};
  }

  static SceneEdge edgeFor(const Flow& flow, const FlowEdge& edge) {
    return {.producer = flow.members()[edge.from].id(),
            .user = flow.members()[edge.to].id(),
            .control = edge.control,
            .mark = edge.mark};
  }

  static void addEdges(const Flow& flow, const Group& group, Level& level) {
    std::vector<SceneEdge>& edges = level.drawing.edges;
    std::vector<int> latest(level.bodies.size(), -1);  // the last edge from each node
    for (int member = group.begin; member < group.end; ++member) {
      const int to = level.nodeOf[member - group.begin];
      for (const FlowEdge& edge : flow.edgesInto(member)) {
        const int from = edge.from < group.begin ? to : level.nodeOf[edge.from - group.begin];
        if (from == to) continue;
        if (latest[from] >= 0 && edges[latest[from]].to == to) {
          SceneEdge& shared = edges[latest[from]];
          ++shared.count;
          shared.control = shared.control && edge.control;
          if (shared.mark != edge.mark) shared.mark = Mark::None;
          continue;
        }
        latest[from] = static_cast<int>(edges.size());
        edges.push_back(edgeFor(flow, edge));
        edges.back().from = from;
        edges.back().to = to;
      }
    }
  }

  // An instruction names the other ends of its edges that leave the group, or are not routed.
  void addStubsTo(const Flow& flow, const Group& group, Level& level) {
    std::set<std::pair<int, int>> unrouted;
    for (const SceneEdge& edge : level.drawing.edges)
      if (!edge.routed) unrouted.emplace(edge.from, edge.to);
    hasStubs_ = hasStubs_ || !unrouted.empty();
    for (int member = group.begin; member < group.end; ++member) {
      SceneNode& node = level.drawing.nodes[level.nodeOf[member - group.begin]];
      if (node.isGroup()) continue;
      for (const bool incoming : {true, false}) {
        std::vector<Member> ends;
        for (const FlowEdge& edge : incoming ? flow.edgesInto(member) : flow.edgesFrom(member)) {
          const bool leaves = edge.from < group.begin || edge.to >= group.end;
          if (leaves) distant_.emplace_back(edgeFor(flow, edge)).routed = false;
          if (leaves || unrouted.contains({level.nodeOf[edge.from - group.begin],
                                           level.nodeOf[edge.to - group.begin]}))
            ends.push_back(flow.members()[incoming ? edge.from : edge.to]);
        }
        addStubs(node, ends, incoming);
      }
    }
  }

  Result<Drawing> drawGroup(const Source& source, const Group& group, const std::string& key) {
    Level level;
    Drawing& drawing = level.drawing;
    HLO_CHECK(addNodes(source, group, key, level));
    addEdges(source.flow, group, level);
    chooseRoutedEdges(drawing);
    addStubsTo(source.flow, group, level);
    for (size_t node = 0; node < level.bodies.size(); ++node)
      drawing.nodes[node].box.setSize(sizeAround(drawing.nodes[node], level.bodies[node]));
    HLO_CHECK(placer_.place(drawing));
    for (int node = 0; node < std::ssize(level.bodies); ++node)
      putInside(drawing, node, std::move(level.bodies[node]));
    return std::move(drawing);
  }

  const SceneRequest& request_;
  const Comparison& comparison_;
  Side side_;
  bool overlaid_;
  const BySide<Narrowing>& narrowings_;
  Unfolding unfolding_;
  Placer placer_;
  std::vector<SceneEdge> distant_;
  bool hasStubs_ = false;
};

}  // namespace

Result<std::vector<ScenePtr>> buildScenes(const SceneRequest& request, LayoutClient& layouts) {
  const Comparison& comparison = *request.comparison;
  std::vector<Side> sides = comparison.visible(request.sides);
  const bool overlaid = request.options.overlaid && sides.size() == 2 && comparison.verified();
  if (overlaid) sides = {Side::After};
  const auto isShown = [&](Side side, const ScenePtr& guide) {
    return guide->module() == comparison.side(side).module;
  };
  // The side that the reader has seen comes first, and the other then follows it.
  const bool backwards =
      sides.size() == 2 &&
      std::ranges::none_of(request.guides, [&](auto& g) { return isShown(Side::Before, g); }) &&
      std::ranges::any_of(request.guides, [&](auto& g) { return isShown(Side::After, g); });
  if (backwards) std::ranges::reverse(sides);

  const BySide<Narrowing> narrowings = narrow(comparison, request.options);
  std::vector<std::shared_ptr<Scene>> scenes;
  for (const Side side : sides) {
    std::vector<ScenePtr> known(scenes.begin(), scenes.end());
    known.insert(known.end(), request.guides.rbegin(), request.guides.rend());
    std::ranges::stable_partition(known,
                                  [&](const ScenePtr& guide) { return isShown(side, guide); });
    std::vector<Correspondence> guides;
    guides.reserve(known.size());
    for (const ScenePtr& guide : known) guides.emplace_back(guide, request.comparison, side);
    scenes.push_back(std::make_shared<Scene>(HLO_TRY(
        SceneBuilder(request, side, overlaid, narrowings, {layouts, std::move(guides)}).build())));
  }
  if (backwards) std::ranges::reverse(scenes);
  shadeScenes(scenes, request.options, request.run.get());
  return std::vector<ScenePtr>(scenes.begin(), scenes.end());
}

QString captionOf(const Comparison& comparison, const Scene& scene) {
  if (!scene.overlaid()) return comparison.caption(scene.side());
  if (comparison.span == Span::Step && !comparison.rewrites)
    return "Before and after " + comparison.cause();
  return comparison.caption(Side::After) + ", over: " + comparison.caption(Side::Before);
}

}  // namespace hloscope::views
