#include <QPushButton>
#include <QTemporaryDir>
#include <thread>

#include "tests/support/fixtures.h"
#include "tests/support/suite.h"
#include "tests/views/samples.h"
#include "tests/views/scene_checks.h"
#include "views/graph/graph_view.h"

namespace hloscope::test {
namespace {

using namespace views;
using namespace std::chrono_literals;

Result<ScenePtr> sceneOf(const ComparisonPtr& comparison, const SceneOptions& options = {},
                         const LayoutServicePtr& service = layoutService(),
                         const std::stop_token& stop = {}) {
  LayoutClient client(*service, stop);
  return HLO_TRY(buildScenes({comparison, Sides::After, options}, client)).front();
}

constexpr const char* kLoop = R"(HloModule loop
step {
  s = f32[] parameter(0)
  ROOT next = f32[] tanh(s)
}
more {
  t = f32[] parameter(0)
  ROOT go = pred[] compare(t, t), direction=LT
}
ENTRY main {
  x = f32[] parameter(0)
  unused = f32[] negate(x)
  aside = f32[] sine(x)
  loop = f32[] while(x), condition=more, body=step
  ROOT out = f32[] add(loop, aside)
})";

}  // namespace

class SceneTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void cleanupTestCase() { QVERIFY(waitForBackgroundWork(1min)); }

  void everyWorkloadFlowsDownWithoutOverlaps() {
    for (const Workload& workload : workloads()) {
      const ModulePtr module = parseFile(workload.path("full.hlo"));
      const Result<ScenePtr> scene = sceneOf(asGiven(module));
      HLOSCOPE_VERIFY_OK(scene);
      QCOMPARE(faultIn(**scene), "");
      for (const InstrId id : module->entry().instructions) QVERIFY((*scene)->nodeOf(id) >= 0);
    }
  }

  void anOpenFusionHoldsItsBodyAndAClosedOneStandsForIt() {
    const auto step = compared(stepFrom(diamond(), fuseNegate));
    const ScenePtr open = sceneOf(step).value();
    QCOMPARE(faultIn(*open), "");
    QVERIFY(nodeNamed(*open, "fused").open);
    QCOMPARE(nodeNamed(*open, "fused").mark, Mark::Added);
    QCOMPARE(nodeNamed(*open, "b").mark, Mark::Changed);
    QVERIFY(nodeNamed(*open, "fused").box.contains(nodeNamed(*open, "b").box));
    QCOMPARE(open->nodeAt(nodeNamed(*open, "b").box.center()),
             open->nodeOf(idOf(*step->after.module, "b")));

    const ScenePtr closed = sceneOf(step, {.fusions = SceneOptions::Opened::None}).value();
    QCOMPARE(closed->nodes().size(), 4U);
    QCOMPARE(nodeNamed(*closed, "b").id, idOf(*step->after.module, "fused"));
  }

  void aLargeGraphIsCutIntoBandsWithStubs() {
    const ScenePtr scene = sceneOf(asGiven(parse(chainText(700)))).value();
    QCOMPARE(faultIn(*scene), "");
    QCOMPARE(scene->nodes().size(), 700U);
    const auto stubTo = [&](const char* here, const char* there) {
      return std::ranges::any_of(nodeNamed(*scene, here).lines, [&](const SceneLine& line) {
        return line.role == SceneLine::Role::Stub && line.id == idOf(*scene->module(), there);
      });
    };
    QVERIFY(stubTo("v299", "v300") && stubTo("v300", "v299"));
    QVERIFY(stubTo("v500", "v0"));
    QVERIFY(!stubTo("v500", "v499"));
    QVERIFY(scene->nodesNear(nodeNamed(*scene, "v500").box).size() < 30);
  }

  void focusShowsANeighbourhood() {
    const ModulePtr module = diamond();
    const ScenePtr scene =
        sceneOf(asGiven(module), {.focus = {idOf(*module, "x")}, .radius = 1}).value();
    QCOMPARE(scene->nodes().size(), 2U);
    QCOMPARE(scene->nodeOf(idOf(*module, "out")), -1);
  }

  void aLoopOpensIntoItsNamedComputations() {
    const ModulePtr module = parse(kLoop);
    const ScenePtr scene = sceneOf(asGiven(module), {.revealed = {idOf(*module, "next")}}).value();
    QCOMPARE(faultIn(*scene), "");
    QCOMPARE(scene->nodes()[nodeNamed(*scene, "next").parent].title(), "body");
    QCOMPARE(scene->nodes()[nodeNamed(*scene, "go").parent].title(), "condition");
    QVERIFY(nodeNamed(*scene, "unused").dead && !nodeNamed(*scene, "aside").dead);
  }

  void pathsGoThroughCallersAndSayIfThereAreNone() {
    const ModulePtr module = parse(kLoop);
    const auto between = [&](const char* a, const char* b) {
      return sceneOf(asGiven(module),
                     {.focus = {idOf(*module, a), idOf(*module, b)}, .paths = true})
          .value();
    };
    const QStringList titles = titlesIn(*between("next", "x"));
    QVERIFY(titles.contains("x") && titles.contains("loop") && titles.contains("next"));
    QVERIFY(!titles.contains("aside") && !titles.contains("out"));
    QCOMPARE(between("aside", "loop")->note(), "No path leads from aside to loop, or back.");
  }

  void anOverlaySurvivesADependenceThatTurnedRound() {
    const ModulePtr module = diamond();
    const auto id = [&](const char* name) { return idOf(*module, name); };
    const auto step = compared(stepFrom(module, [&](Editor& editor) {
      editor.update(id("b"), [&](Instruction& next) { next.operands = {id("x")}; });
      editor.update(id("a"), [&](Instruction& next) { next.operands = {id("b")}; });
    }));
    const LayoutServicePtr service = layoutService();
    LayoutClient client(*service, {});
    const ScenePtr scene =
        buildScenes({step, Sides::Both, {.overlaid = true}}, client).value().at(0);
    QCOMPARE(faultIn(*scene), "");
    const auto markOf = [&](const char* from, const char* to) {
      return scene->edges()
          .at(scene->edgeBetween(scene->nodeOf(id(from)), scene->nodeOf(id(to))))
          .mark;
    };
    QCOMPARE(markOf("b", "a"), Mark::Added);
    QCOMPARE(markOf("x", "a"), Mark::Removed);
    QCOMPARE(markOf("a", "out"), Mark::None);
  }

  void aGraphGuidedByItselfIsTheSameAndNeedsNoWorker() {
    const ComparisonPtr given =
        asGiven(parseFile(sourcePath("tests/workloads/gpt2_block/full.hlo")));
    const ScenePtr first = sceneOf(given).value();
    const LayoutServicePtr broken = layoutService("dies");
    LayoutClient client(*broken, {});
    const ScenePtr again =
        buildScenes({.comparison = given, .guides = {first}}, client).value().at(0);
    for (size_t node = 0; node < first->nodes().size(); ++node)
      QVERIFY(
          QLineF(again->nodes()[node].box.center(), first->nodes()[node].box.center()).length() <
          0.01);
  }

  void modulesWithUnrelatedIdsAndNamesGetMatchingPlaces() {
    const auto branchOf = [](int id, const char* body) {
      const ModulePtr module = parse(fmt::format("HloModule m\nENTRY main {{\n{}\n}}", body));
      return Position{
          std::make_shared<const Branch>(Branch{.id = id, .steps = {inputStep(module)}})};
    };
    const ComparisonPtr both = compare(branchOf(1, R"(x = f32[4] parameter(0)
      a = f32[4] sine(x)
      b = f32[4] tanh(x)
      c = f32[4] log(x)
      ROOT out = (f32[4], f32[4], f32[4]) tuple(a, b, c))"),
                                       branchOf(2, R"(p = f32[4] parameter(0)
      q = f32[4] log(p)
      r = f32[4] tanh(p)
      s = f32[4] sine(p)
      t = f32[4] negate(q)
      ROOT u = (f32[4], f32[4], f32[4]) tuple(s, r, t))"));
    const LayoutServicePtr service = layoutService();
    LayoutClient client(*service, {});
    const std::vector<ScenePtr> scenes = buildScenes({both, Sides::Both}, client).value();
    const NodeMatch match = matchNodes(scenes.at(0), *scenes.at(1));
    QCOMPARE(scenes[1]
                 ->nodes()
                 .at(match.targets[scenes[0]->nodeOf(idOf(*both->before.module, "a"))])
                 .title(),
             "s");
    const Steadiness sides = steadiness(*scenes[0], *scenes[1], *both);
    QVERIFY(sides.pairs == 2 && sides.kept == 2);
  }

  void shadesDifferInGreyAndKeepTheirTextLegible() {
    const auto luminance = [](const QColor& c) {
      const auto linear = [](double v) {
        return v <= 0.04045 ? v / 12.92 : std::pow((v + 0.055) / 1.055, 2.4);
      };
      return 0.2126 * linear(c.redF()) + 0.7152 * linear(c.greenF()) + 0.0722 * linear(c.blueF());
    };
    const auto contrast = [&](const QColor& a, const QColor& b) {
      return (std::max(luminance(a), luminance(b)) + 0.05) /
             (std::min(luminance(a), luminance(b)) + 0.05);
    };
    for (const Theme* each : {&lightTheme(), &darkTheme()}) {
      const ThemeScope scope(*each);
      for (const bool heat : {false, true}) {
        QColor last = theme().paper;
        for (int step = 0; step < kCategoryCount; ++step) {
          const QColor color = colorOf(heat ? Shade{.heat = step / 4.0} : Shade{.category = step});
          QVERIFY(contrast(color, theme().paper) >
                  contrast(last, theme().paper) * (step > 0 ? 1.3 : 1));
          QVERIFY2(contrast(color, inkOn(color)) > 3.8, qPrintable(color.name()));
          last = color;
        }
      }
    }
  }

  void aCachedLayoutNeedsNoWorker() {
    const BoxGraph graph{{{40, 20}, {40, 20}}, {{0, 1}}};
    const LayoutServicePtr service = layoutService();
    const ArrangementPtr first = LayoutClient(*service, {}).arrange(graph).value();
    QCOMPARE(LayoutClient(*service, {}).arrange(graph).value(), first);
  }

  void aWorkerThatGoesWrongIsAnError() {
    const auto messageFor = [](const LayoutServicePtr& service) {
      const Result<ScenePtr> scene = sceneOf(asGiven(diamond()), {}, service);
      return scene ? QString() : QString::fromStdString(scene.error().message);
    };
    QVERIFY(messageFor(layoutService("dies")).contains("exited with status 3"));
    QVERIFY(messageFor(layoutService("babbles")).contains("cannot be read"));
    const QString missing = QString::fromStdString(programPath("no-such-worker"));
    QVERIFY(messageFor(std::make_shared<LayoutService>(missing)).contains("cannot start"));
  }

  void aMissedDeadlineFallsBackAndSaysSo() {
    const Result<ScenePtr> scene =
        sceneOf(asGiven(parse(chainText(100))), {}, layoutService("hangs", 50ms));
    HLOSCOPE_VERIFY_OK(scene);
    QVERIFY((*scene)->note().contains("deadline"));
    QCOMPARE(faultIn(**scene), "");
  }

  void cancellingEndsAWorkerThatHangs() {
    std::stop_source stop;
    const std::jthread canceller([&] {
      std::this_thread::sleep_for(100ms);
      stop.request_stop();
    });
    const Result<ScenePtr> scene =
        sceneOf(asGiven(diamond()), {}, layoutService("hangs"), stop.get_token());
    QVERIFY(!scene && scene.error().message.find("cancelled") != std::string::npos);
  }

  void aDeadWorkerIsAMessageWithARetryButton() {
    QTemporaryDir folder;
    const QString program = folder.filePath("worker");
    Selection selection;
    GraphView view(selection, std::make_shared<LayoutService>(program));
    view.show();
    view.setComparison(asGiven(diamond()), Sides::Both);
    const Notice& notice = *view.findChild<Notice*>();
    QTRY_VERIFY_WITH_TIMEOUT(notice.isVisible(), 60'000);
    QVERIFY(notice.message().contains("could not be laid out"));

    QVERIFY(QFile::link(QString::fromStdString(programPath("layout_worker")), program));
    notice.findChild<QPushButton*>()->click();
    QTRY_VERIFY_WITH_TIMEOUT(view.canvas(Side::After).scene(), 60'000);
    QVERIFY(!notice.isVisible());
  }

  void theMouseAndTheKeysSelectAndOpen() {
    const auto step = compared(stepFrom(diamond(), fuseNegate));
    const auto id = [&](const char* name) { return idOf(*step->after.module, name); };
    Selection selection;
    GraphView view(selection, layoutService());
    view.resize(900, 700);
    view.show();
    view.setComparison(step, Sides::Both);
    QTRY_VERIFY_WITH_TIMEOUT(!hasBusyJobs(view), 60'000);
    GraphCanvas& canvas = view.canvas(Side::After);
    const auto nameAt = [&](const char* name) {
      return canvas.toWidget(nodeNamed(*canvas.scene(), name).lineBox(0).center()).toPoint();
    };
    QVERIFY(view.canvas(Side::Before).isVisible());

    QTest::mouseClick(&canvas, Qt::LeftButton, {}, nameAt("b"));
    QCOMPARE(selection.primary(), id("b"));
    QTest::keyClick(&canvas, Qt::Key_Up);
    QCOMPARE(selection.primary(), id("again"));
    QTest::mouseDClick(&canvas, Qt::LeftButton, {}, nameAt("fused"));
    QTRY_VERIFY_WITH_TIMEOUT(!nodeNamed(*canvas.scene(), "fused").open, 60'000);
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::SceneTest)
#include "scene_test.moc"
