#pragma once

#include <QRectF>
#include <QString>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "views/common/comparison.h"
#include "views/common/theme.h"
#include "views/graph/legend.h"

namespace hloscope::views {

inline constexpr double kLineHeight = 15;
inline constexpr double kNodePaddingX = 11, kNodePaddingY = 5;

// An instruction of one side of a comparison. An overlay has some of each.
struct Member {
  const Instruction* instruction;
  Side side;

  InstrId id() const { return instruction->id; }
};

struct SceneLine {
  enum class Role : uint8_t {
    Name,
    Detail,
    Inlined,  // an operand too trivial for a box of its own
    Stub,     // one end of an edge that is not routed
  };
  Role role;
  QString text;
  InstrId id = InstrId::None;  // the other instruction that it names, if any
  Mark mark = Mark::None;

  Face face() const { return role == Role::Name ? Face::Bold : Face::Small; }
};

// An instruction, or a group of them.
struct SceneNode {
  InstrId id = InstrId::None;    // None for a group
  std::string group;             // a group's key, which it keeps from step to step
  std::vector<Member> members;   // the instruction itself, or the group's; never empty
  std::vector<InstrId> inlined;  // the members' operands that have no boxes
  int parent = -1;               // the open node around it
  QRectF box;
  double rowTop = 0;  // the same for all the nodes of a row
  std::vector<SceneLine> lines;
  Mark mark = Mark::None;
  bool openable = false, open = false;  // an open node holds other nodes
  bool revealed = false;                // open only to show what is in it
  bool repeated = false;                // a group that stands for several blocks alike
  bool dead = false;                    // nothing that counts uses it
  bool ghost = false;                   // in an overlay: it was here only before
  Shade shade;
  QString tag;       // what the shade stands for, such as a time
  size_t stamp = 0;  // of the boxes and edges that were laid out with it, and its place among them

  bool isGroup() const { return id == InstrId::None; }
  const QString& title() const { return lines.front().text; }
  QRectF lineBox(size_t line) const;
  QSizeF labelSize() const;
};

struct SceneEdge {
  int from = 0, to = 0;  // nodes
  InstrId producer = InstrId::None, user = InstrId::None;
  int count = 1;  // an edge at a group stands for several, and names the first
  bool control = false;
  Mark mark = Mark::None;       // in an overlay
  bool routed = true;           // if not, its ends name each other, and it is drawn on selection
  std::vector<QPointF> spline;  // cubic: a start, then three points a segment
  std::vector<double> lanes;    // where it crosses each row between its ends
};

// Nodes and edges with their places. An open node comes before the nodes inside it.
struct Drawing {
  std::vector<SceneNode> nodes;
  std::vector<SceneEdge> edges;
  QSizeF size{0, 0};

  void add(Drawing other, const QPointF& offset, int parent = -1);
};

// A curve from one box to another that ignores whatever lies between them.
std::vector<QPointF> directSpline(const QRectF& from, const QRectF& to);
// Points along a spline, close enough to be joined by straight lines.
std::vector<QPointF> pointsAlong(const std::vector<QPointF>& spline);

// The geometry of one graph: one side of a comparison, or the side after with an overlay.
class Scene {
 public:
  // `distant` are edges between instructions in different open nodes, without their nodes yet.
  Scene(ComparisonPtr comparison, Side side, bool overlaid, Drawing drawing,
        std::vector<SceneEdge> distant, QString note);

  const ComparisonPtr& comparison() const { return comparison_; }
  Side side() const { return side_; }
  bool overlaid() const { return overlaid_; }
  const ModulePtr& module() const { return comparison_->side(side_).module; }
  const Module& moduleOf(const Member& member) const {
    return *comparison_->side(member.side).module;
  }
  QRectF bounds() const { return {{0, 0}, drawing_.size}; }
  const std::vector<SceneNode>& nodes() const { return drawing_.nodes; }
  const std::vector<SceneEdge>& edges() const { return drawing_.edges; }
  const QString& note() const { return note_; }  // what the reader should know of the picture
  const Legend& legend() const { return legend_; }

  // Ascending indices of the nodes that touch the area, and of the edges that may.
  std::vector<int> nodesNear(const QRectF& area) const;
  std::vector<int> edgesNear(const QRectF& area) const { return near(edgeStrips_, area); }
  const std::vector<int>& edgesOf(int node) const { return incident_[node]; }

  // Each of these is -1 if there is none.
  int nodeAt(const QPointF& point) const;  // the innermost
  int edgeAt(const QPointF& point, double reach) const;
  int edgeBetween(int from, int to) const;
  // The node that shows an instruction: its own, one that inlines it, or a closed one that holds
  // it.
  int nodeOf(InstrId id) const;
  int nodeOfGroup(const std::string& key) const;

  // For whoever builds it, before it is shared.
  void setShade(int node, Shade shade, QString tag);
  void setLegend(Legend legend) { legend_ = std::move(legend); }

 private:
  using Strips = std::vector<std::vector<int>>;
  static std::vector<int> near(const Strips& strips, const QRectF& area);
  void indexInstructions();
  void addDistant(std::vector<SceneEdge> distant);
  void indexPlaces();

  ComparisonPtr comparison_;
  Side side_;
  bool overlaid_;
  Drawing drawing_;
  QString note_;
  Legend legend_;
  // Large scenes are tall and narrow, so horizontal strips are all the index that they need.
  Strips nodeStrips_, edgeStrips_;
  std::vector<std::vector<int>> incident_;
  std::vector<int> nodeOf_;
  std::unordered_map<std::string, int> groups_;
};

using ScenePtr = std::shared_ptr<const Scene>;

}  // namespace hloscope::views
