#include <QPushButton>
#include <QTemporaryDir>
#include <thread>

#include "tests/support/fixtures.h"
#include "tests/support/suite.h"
#include "tests/views/samples.h"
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

const SceneNode& nodeNamed(const Scene& scene, std::string_view name) {
  return scene.nodes().at(scene.nodeOf(idOf(*scene.module(), name)));
}

// Empty if boxes are apart or nested, and every edge runs down from one box to the other.
QString faultIn(const Scene& scene) {
  const std::vector<SceneNode>& nodes = scene.nodes();
  for (size_t a = 0; a < nodes.size(); ++a) {
    if (!scene.bounds().contains(nodes[a].box)) return "outside: " + nodes[a].lines[0].text;
    for (size_t b = a + 1; b < nodes.size(); ++b)
      if (nodes[a].box.intersects(nodes[b].box) &&
          !(nodes[a].open && nodes[a].box.contains(nodes[b].box)))
        return "overlap: " + nodes[b].lines[0].text;
  }
  for (const SceneEdge& edge : scene.edges()) {
    const QRectF from = nodes[edge.from].box.adjusted(-2, -2, 2, 2);
    const QRectF to = nodes[edge.to].box.adjusted(-2, -2, 2, 2);
    if (edge.routed && (from.bottom() > to.top() || !from.contains(edge.spline.front()) ||
                        !to.contains(edge.spline.back())))
      return "edge to " + nodes[edge.to].lines[0].text;
  }
  return {};
}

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
