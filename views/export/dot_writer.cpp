#include "views/export/dot_writer.h"

#include <map>

#include "views/annotations/annotation_painter.h"
#include "views/common/wrapping.h"

namespace hloscope::views {
namespace {

constexpr double kLabelWidth = 640;

// A quoted string, never an HTML label. Even there Graphviz expands entities and \N.
std::string labelOf(const QStringList& lines, const char* ending = "\\l") {
  QString text;
  for (QString line : lines)
    text += line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;") + ending;
  return '"' + text.toStdString() + '"';
}

std::string quoted(const QColor& color) { return '"' + color.name().toStdString() + '"'; }

QStringList linesOf(const SceneNode& node) {
  const auto marked = [](Mark mark, const QString& text) {
    return mark == Mark::None ? text : glyphOf(mark) + " " + text;
  };
  QStringList lines;
  for (const SceneLine& line : node.lines)
    if (line.role != SceneLine::Role::Stub)
      lines << marked(lines.empty() ? node.mark : line.mark, line.text);
  if (!node.tag.isEmpty()) lines << node.tag;
  return lines;
}

class SideWriter {
 public:
  SideWriter(std::string& out, const Scene& scene, const AnnotationLayer& layer)
      : out_(out),
        scene_(scene),
        layer_(layer),
        prefix_(scene.side() == Side::Before ? "before" : "after"),
        children_(scene.nodes().size() + 1) {
    for (int node = 0; node < std::ssize(scene.nodes()); ++node)
      children_[scene.nodes()[node].parent + 1].push_back(node);
    for (const PlacedAnnotation& item : layer.items)
      if (item.kind == Annotation::Kind::Highlight || item.kind == Annotation::Kind::Box)
        for (const int node : item.nodes) ringed_.emplace(node, colorOf(item.ink));
  }

  void writeAll(const QString& caption) {
    write("subgraph cluster_{} {{\nlabel={}; labelloc=t; color={};\n", prefix_,
          labelOf({caption}, ""), quoted(theme().rule));
    if (scene_.nodes().empty())
      write("{}_note [shape=plain, style=\"\", label={}];\n", prefix_, labelOf({scene_.note()}));
    for (const int node : children_[0]) writeNode(node);
    for (const SceneEdge& edge : scene_.edges()) {
      std::string style = edge.control ? "style=dotted " : "";
      if (edge.mark == Mark::Removed) style = "style=dashed ";
      if (edge.mark != Mark::None) style += "color=" + quoted(colorOf(edge.mark));
      writeEdge(edge.from, edge.to, style);
    }
    for (const PlacedAnnotation& item : layer_.items) writeAnnotation(item);
    out_ += "}\n";
  }

 private:
  template <typename... Args>
  void write(fmt::format_string<Args...> text, Args&&... args) {
    fmt::format_to(std::back_inserter(out_), text, std::forward<Args>(args)...);
  }

  bool isCluster(int node) const { return !children_[node + 1].empty(); }

  // An edge cannot end at a cluster, only be cut off there on its way to a node inside.
  std::string endAt(int node, bool last) const {
    while (isCluster(node)) node = last ? children_[node + 1].back() : children_[node + 1].front();
    return fmt::format("{}_{}", prefix_, node);
  }

  std::string borderOf(int index) const {
    if (const auto ring = ringed_.find(index); ring != ringed_.end())
      return "penwidth=4 color=" + quoted(ring->second);
    const Mark mark = scene_.nodes()[index].mark;
    return mark == Mark::None ? "penwidth=1 color=" + quoted(theme().muted)
                              : "penwidth=2 color=" + quoted(colorOf(mark));
  }

  // Recurses on the nesting of calls and groups, as the scene's builder does.
  void writeNode(int index) {
    const SceneNode& node = scene_.nodes()[index];
    if (isCluster(index)) {
      write("subgraph cluster_{}_{} {{\nlabel={} labeljust=l style=rounded {};\n", prefix_, index,
            labelOf(linesOf(node)), borderOf(index));
      for (const int child : children_[index + 1]) writeNode(child);
      out_ += "}\n";
      return;
    }
    const bool faint = node.dead || node.ghost;
    const QColor shade = colorOf(node.shade);
    const QColor fill = faint ? theme().panel : shade.isValid() ? shade : theme().paper;
    write("{}_{} [label={} fillcolor={} fontcolor={} {}{}];\n", prefix_, index,
          labelOf(linesOf(node)), quoted(fill), quoted(inkOn(fill)), borderOf(index),
          faint ? " style=\"rounded,filled,dashed\"" : "");
  }

  void writeEdge(int from, int to, std::string style) {
    if (isCluster(from)) style += fmt::format(" ltail=cluster_{}_{}", prefix_, from);
    if (isCluster(to)) style += fmt::format(" lhead=cluster_{}_{}", prefix_, to);
    write("{} -> {}{};\n", endAt(from, true), endAt(to, false),
          style.empty() ? "" : " [" + style + "]");
  }

  void writeAnnotation(const PlacedAnnotation& item) {
    const std::string ink = quoted(colorOf(item.ink));
    if (item.kind == Annotation::Kind::Arrow)
      return writeEdge(item.nodes[0], item.nodes[1],
                       fmt::format("color={} penwidth=2.4 constraint=false xlabel={}", ink,
                                   labelOf(item.lines)));
    if (item.lines.empty()) return;
    const std::string name = fmt::format("{}_note_{}", prefix_, item.index);
    write("{} [shape=note style=filled label={} fillcolor={} color={}];\n", name,
          labelOf(item.lines), quoted(paperOf(item.ink)), ink);
    for (const int node : item.nodes)
      write("{} -> {} [color={} arrowhead=dot style=dashed];\n", name, endAt(node, false), ink);
  }

  std::string& out_;
  const Scene& scene_;
  const AnnotationLayer& layer_;
  std::string_view prefix_;
  std::vector<std::vector<int>> children_;  // of the scene itself, and then of each node
  std::map<int, QColor> ringed_;
};

}  // namespace

std::string toDot(const GraphPicture& graphs, const QString& caption, const QString& footer) {
  const std::string font =
      fmt::format("fontname={} fontsize=11 fontcolor={}",
                  labelOf({fontOf(Face::Body).family()}, ""), quoted(theme().ink));
  const QString label = caption.isEmpty() ? footer : caption + '\n' + footer;
  std::string dot = fmt::format(
      "digraph hloscope {{\ngraph [compound=true bgcolor={1} {0} labelloc=b label={2}];\n"
      "node [shape=box style=\"rounded,filled\" {0}];\nedge [color={3} arrowsize=0.7 {0}];\n",
      font, quoted(theme().paper), labelOf(wrapText(label, Face::Body, kLabelWidth), "\\n"),
      quoted(theme().muted));
  for (size_t side = 0; side < graphs.scenes.size(); ++side) {
    const Scene& scene = *graphs.scenes[side];
    SideWriter(dot, scene, graphs.layers[side]).writeAll(captionOf(*scene.comparison(), scene));
  }
  return dot += "}\n";
}

}  // namespace hloscope::views
