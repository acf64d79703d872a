#include <random>

#include "tests/support/fixtures.h"
#include "tests/support/suite.h"
#include "tests/views/samples.h"
#include "tests/views/scene_checks.h"
#include "views/graph/repeats.h"
#include "views/graph/scene_builder.h"
#include "views/graph/scopes.h"

namespace hloscope::test {
namespace {

using namespace views;

ScenePtr overviewOf(const ModulePtr& module, SceneOptions options = {}) {
  static const LayoutServicePtr kService = layoutService();
  LayoutClient client(*kService, {});
  options.grouped = true;
  return buildScenes({asGiven(module), Sides::After, options}, client).value().front();
}

QStringList trailTo(const Scene& scene, const char* name) {
  QStringList titles;
  for (int node = nodeNamed(scene, name).parent; node >= 0; node = scene.nodes()[node].parent)
    titles.prepend(scene.nodes()[node].title());
  return titles;
}

// Scopes are drawn at random, so they depend on each other in every direction.
std::string tangledText(uint32_t seed) {
  std::mt19937 random(seed);
  std::string text = "HloModule tangle\nENTRY main {\n  v0 = f32[4] parameter(0)\n";
  std::string scope;
  for (uint32_t at = 1; at < 500; ++at) {
    if (random() % 12 == 0) scope = fmt::format("s{}/t{}/", random() % 4, random() % 3);
    text += fmt::format("  v{} = f32[4] add(v{}, v{}), metadata={{op_name=\"{}add\"}}\n", at,
                        at - 1 - random() % std::min(at, 6U), random() % at, scope);
  }
  return text + "}\n";
}

}  // namespace

class GroupingTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void opNamesGiveScopes() {
    using List = std::vector<std::string>;
    QCOMPARE(scopesIn("jit(step)/transpose(jvp(Net))/layer_0/dot_general"),
             (List{"step", "backward", "Net", "layer_0"}));
    QCOMPARE(scopesIn("jit(f)/jvp(jit(log_softmax))"), (List{"f", "forward"}));
    QCOMPARE(scopesIn("jit(f)/transpose[permutation=(1/2)]"), List{"f"});
    QCOMPARE(scopesIn("a/transpose;b/add"), List{"a"});
    for (const char* odd : {"", "/", "params['a/b']", ")/(", "((", "f(/"})
      QVERIFY(scopesIn(odd).empty());
  }

  void blocksStartAtTheCheapestCut() {
    std::vector<Token> tokens{{100}, {101}};
    for (int at = 0; at < 10 * 8 + 6; ++at) tokens.push_back({static_cast<uint64_t>(at % 10)});
    const std::vector<Repeat> repeats = findRepeats(tokens, [](int start, int end) {
      std::vector<int> costs;
      for (int at = start; at <= end; ++at) costs.push_back(at % 10 == 5 ? 1 : 3);
      return costs;
    });
    QCOMPARE(repeats.size(), 1U);
    QCOMPARE((std::array{repeats[0].start, repeats[0].length, repeats[0].count}),
             (std::array{5, 10, 8}));
  }

  void namedLayersFoldUnderTheirPass() {
    const ModulePtr module = parse(trainingText(20, Names::Scoped));
    const ScenePtr scene = overviewOf(module);
    QCOMPARE(faultIn(*scene), "");
    QCOMPARE(nodeNamed(*scene, "f7_dot").title(), "layer_* × 20");
    QCOMPARE(trailTo(*scene, "f7_dot"), QStringList{"forward"});
    QCOMPARE(trailTo(*scene, "b7"), QStringList{"backward"});
    QCOMPARE(trailTo(*scene, "u7"), QStringList{"after backward"});
    QVERIFY(scene->nodes().size() < 12);

    const ScenePtr opened = overviewOf(module, {.revealed = {idOf(*module, "f17_dot")}});
    QCOMPARE(faultIn(*opened), "");
    QCOMPARE(trailTo(*opened, "f17_dot"),
             (QStringList{"forward", "layer_* × 20", "layer_10 to layer_19 × 10", "layer_17"}));
    QCOMPARE(nodeNamed(*opened, "f17_dot").lines.back().text, "↓ b17");
  }

  void unnamedLayersAreFoundByTheirStructure() {
    for (const Names names : {Names::Flat, Names::None}) {
      const ScenePtr scene = overviewOf(parse(trainingText(20, names)));
      QCOMPARE(faultIn(*scene), "");
      QVERIFY(nodeNamed(*scene, "f7_dot").title().endsWith(" × 20"));
      QVERIFY(nodeNamed(*scene, "b7").repeated && nodeNamed(*scene, "u7").repeated);
      QVERIFY(nodeNamed(*scene, "f7_dot").box.bottom() < nodeNamed(*scene, "b7").box.top());
      QVERIFY(scene->nodes().size() < 16);
    }
  }

  void ofManyRepeatsOnlyTheLargestAreFolded() {
    // Each stretch has blocks of a shape of its own, and one block more than the stretch before.
    std::string text = "HloModule many\nENTRY main {\n";
    for (int stretch = 0; stretch < 10; ++stretch) {
      text += fmt::format("  s{0}_0 = f32[{1}] parameter({0})\n", stretch, stretch + 1);
      for (int at = 1; at <= 24 * (6 + stretch); ++at)
        text += fmt::format("  s{0}_{1} = f32[{2}] {3}(s{0}_{4})\n", stretch, at, stretch + 1,
                            at % 24 == 1 ? "sine" : "tanh", at - 1);
    }
    const ScenePtr scene = overviewOf(parse(text + "}\n"));
    QCOMPARE(std::ranges::count(scene->nodes(), true, &SceneNode::repeated), 6);
    QVERIFY(nodeNamed(*scene, "s9_50").repeated && !nodeNamed(*scene, "s0_50").repeated);
  }

  void aSmallGraphHasNoGroups() {
    QVERIFY(std::ranges::none_of(overviewOf(parse(trainingText(3, Names::Scoped)))->nodes(),
                                 &SceneNode::isGroup));
  }

  void whatHasNoPatternIsCutIntoParts() {
    const ScenePtr scene = overviewOf(parse(chainText(3000)));
    QCOMPARE(faultIn(*scene), "");
    QCOMPARE(scene->nodes().size(), 12U);
    QCOMPARE(scene->nodes().back().title(), "part 12");
  }

  void tangledScopesStillFlowDownAndHideNothing() {
    for (uint32_t seed = 0; seed < 5; ++seed) {
      const ModulePtr module = parse(tangledText(seed));
      const ScenePtr scene = overviewOf(module, {.revealed = {idOf(*module, "v250")}});
      QCOMPARE(faultIn(*scene), "");
      QCOMPARE(nodeNamed(*scene, "v250").title(), "v250");
      for (const InstrId id : module->entry().instructions) {
        QVERIFY(scene->nodeOf(id) >= 0);
        for (const InstrId operand : (*module)[id].operands)
          if (const int from = scene->nodeOf(operand), to = scene->nodeOf(id);
              from != to && (*module)[operand].op != Op::Parameter)
            QVERIFY(scene->nodes()[from].box.bottom() < scene->nodes()[to].box.top());
      }
    }
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::GroupingTest)
#include "grouping_test.moc"
