#include "tests/views/scene_checks.h"

#include <fmt/format.h>
#include <QStringList>
#include <algorithm>
#include <map>

namespace hloscope::test {

using namespace views;

const SceneNode& nodeNamed(const Scene& scene, std::string_view name) {
  return scene.nodes().at(scene.nodeOf(scene.module()->findInstruction(name).value()));
}

QStringList titlesIn(const Scene& scene) {
  QStringList titles;
  for (const SceneNode& node : scene.nodes()) titles << node.title();
  return titles;
}

QString faultIn(const Scene& scene) {
  const std::vector<SceneNode>& nodes = scene.nodes();
  for (int a = 0; a < std::ssize(nodes); ++a) {
    const int parent = nodes[a].parent;
    if (!(parent < 0 ? scene.bounds() : nodes[parent].box).contains(nodes[a].box))
      return "outside: " + nodes[a].title();
    for (const int b : scene.nodesNear(nodes[a].box))
      if (b != a && nodes[b].parent == parent) return "overlap: " + nodes[b].title();
  }
  for (const SceneEdge& edge : scene.edges()) {
    if (!edge.routed) continue;
    const QRectF from = nodes[edge.from].box.adjusted(-2, -2, 2, 2);
    const QRectF to = nodes[edge.to].box.adjusted(-2, -2, 2, 2);
    if (from.bottom() > to.top() || !from.contains(edge.spline.front()) ||
        !to.contains(edge.spline.back()))
      return "edge to " + nodes[edge.to].title();
    for (const QPointF& point : pointsAlong(edge.spline))
      if (const int hit = scene.nodeAt(point);
          hit != nodes[edge.to].parent && nodes.at(hit).box.adjusted(1, 1, -1, -1).contains(point))
        return "edge through " + nodes[hit].title();
  }
  return {};
}

Steadiness steadiness(const Scene& before, const Scene& after, const Comparison& comparison) {
  // By row, the places before and after.
  std::map<std::pair<int, double>, std::map<double, double>> rows;
  for (const SceneNode& node : before.nodes()) {
    if (node.isGroup() || comparison.before.markOf(node.id) != Mark::None) continue;
    const InstrId id = comparison.diff.afterOf(node.id);
    if (const int same = after.nodeOf(id); same >= 0 && after.nodes()[same].id == id)
      rows[{node.parent, node.rowTop}][node.box.center().x()] =
          after.nodes()[same].box.center().x();
  }
  Steadiness result;
  for (const auto& [where, row] : rows)
    for (auto left = row.begin(), right = std::next(left); right != row.end(); left = right++)
      result += {1, left->second < right->second ? 1 : 0};
  return result;
}

std::string trainingText(int layers, Names names) {
  std::string text = "HloModule training\nENTRY main {\n  x = f32[8,8] parameter(0)\n";
  std::string last = "x";
  const auto add = [&](const std::string& name, const std::string& operation,
                       const std::string& scope) {
    text += fmt::format("  {} = f32[8,8] {}", name, operation);
    if (names != Names::None)
      text += fmt::format(", metadata={{op_name=\"jit(step){}/op\"}}", scope);
    text += '\n';
    last = name;
  };
  const auto addChain = [&](const std::string& stem, std::initializer_list<const char*> opcodes,
                            const std::string& scope) {
    for (const char* opcode : opcodes)
      for (int turn = 0; turn < 4; ++turn)
        add(fmt::format("{}_{}{}", stem, opcode, turn), fmt::format("{}({})", opcode, last), scope);
  };
  const auto scopeOf = [&](const char* pass, int layer, const char* part) {
    return names == Names::Scoped ? fmt::format("/{}/layer_{}/{}", pass, layer, part)
                                  : fmt::format("/{}", pass);
  };
  for (int layer = 0; layer < layers; ++layer) {
    const std::string input = last, stem = fmt::format("f{}", layer);
    text += fmt::format("  w{} = f32[8,8] parameter({})\n", layer, layer + 1);
    add(stem + "_dot",
        fmt::format("dot({}, w{}), lhs_contracting_dims={{1}}, rhs_contracting_dims={{0}}", last,
                    layer),
        scopeOf("jvp()", layer, "attention"));
    addChain(stem, {"tanh", "sine"}, scopeOf("jvp()", layer, "attention"));
    addChain(stem, {"cosine"}, scopeOf("jvp()", layer, "mlp"));
    add(stem, fmt::format("add({}, {})", input, last), scopeOf("jvp()", layer, "mlp"));
  }
  for (int layer = layers - 1; layer >= 0; --layer) {
    const std::string stem = fmt::format("b{}", layer);
    const std::string scope = scopeOf("transpose(jvp())", layer, "attention");
    addChain(stem, {"log", "sqrt", "abs"}, scope);
    add(stem, fmt::format("multiply({}, f{}_dot)", last, layer), scope);
  }
  std::string shapes, results;
  for (int layer = 0; layer < layers; ++layer) {
    const std::string stem = fmt::format("u{}", layer);
    last = fmt::format("b{}", layer);
    addChain(stem, {"rsqrt", "floor"}, "");
    add(stem, fmt::format("subtract(w{}, {})", layer, last), "");
    shapes += layer == 0 ? "f32[8,8]" : ", f32[8,8]";
    results += (layer == 0 ? "" : ", ") + stem;
  }
  return text + fmt::format("  ROOT out = ({}) tuple({})\n}}\n", shapes, results);
}

}  // namespace hloscope::test
