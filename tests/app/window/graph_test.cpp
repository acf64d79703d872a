#include <QAction>
#include <QApplication>
#include <QContextMenuEvent>
#include <QFile>
#include <QMenu>
#include <QPainter>
#include <QPushButton>
#include <QRegularExpression>

#include "app/window/workspace.h"
#include "tests/app/window/driver.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"
#include "tests/views/scene_checks.h"
#include "views/graph/graph_bars.h"
#include "views/graph/graph_view.h"

namespace hloscope::test {
namespace {

using namespace views;

GraphView& graphOf(Driver& app) { return app->workspace().graph(); }
GraphCanvas& canvasOf(Driver& app, Side side = Side::After) { return graphOf(app).canvas(side); }
const Scene& sceneOf(Driver& app, Side side = Side::After) { return *canvasOf(app, side).scene(); }

InstrId idIn(Driver& app, const char* name) {
  return app.comparison().after.module->findInstruction(name).value();
}

QPoint placeOf(Driver& app, const char* name, Side side = Side::After) {
  return canvasOf(app, side)
      .toWidget(nodeNamed(sceneOf(app, side), name).lineBox(0).center())
      .toPoint();
}

bool openTraining(Driver& app) {
  return app.open(
      app.write("training.hlo", QByteArray::fromStdString(trainingText(20, Names::Scoped))));
}

}  // namespace

class GraphTest : public QObject {
  Q_OBJECT

  const QString block_ = workloadPath("gpt2_block", "full");
  const QString moments_ = workloadPath("mean_variance", "full");

 private Q_SLOTS:
  void groupsOpenInPlaceUnderABreadcrumb() {
    Driver app;
    QVERIFY(openTraining(app));
    GraphCanvas& canvas = canvasOf(app);
    QCOMPARE(nodeNamed(sceneOf(app), "f0_dot").title(), "layer_* × 20");
    QTest::mouseDClick(&canvas, Qt::LeftButton, {}, placeOf(app, "f0_dot"));
    QVERIFY(app.settle());
    QCOMPARE(nodeNamed(sceneOf(app), "f0_dot").title(), "f0_dot");
    QCOMPARE(nodeNamed(sceneOf(app), "f1_dot").title(), "layer_1");

    QVERIFY(app.select({"f0_dot"}));
    auto& breadcrumb = *graphOf(app).findChild<Breadcrumb*>();
    QCOMPARE(breadcrumb.crumbs().join('|'),
             "main|forward|layer_* × 20|layer_0 to layer_9 × 10|layer_0|f0_dot");
    QTest::mouseClick(&breadcrumb, Qt::LeftButton, {}, breadcrumb.placeOf(4).center().toPoint());
    const SceneNode& layer = sceneOf(app).nodes()[nodeNamed(sceneOf(app), "f0_dot").parent];
    QVERIFY(canvas.stage().contains(canvas.camera().toWidget(layer.box)));

    QVERIFY(app.press(Qt::Key_Backspace));
    QCOMPARE(nodeNamed(sceneOf(app), "f0_dot").title(), "layer_0");
    QVERIFY(app.press(Qt::Key_C, Qt::ShiftModifier));
    QVERIFY(std::ranges::none_of(sceneOf(app).nodes(), &SceneNode::isGroup));
  }

  void theKeysAloneWalkIntoGroups() {
    Driver app;
    QVERIFY(openTraining(app));
    canvasOf(app).setFocus();
    QVERIFY(app.press(Qt::Key_Down) && app.press(Qt::Key_Return));
    for (int step = 0; step < 3; ++step) QVERIFY(app.press(Qt::Key_Down));
    QCOMPARE(app->selection().primary(), idIn(app, "f0_dot"));
  }

  void searchCountsInClosedGroupsAndOpensTheWay() {
    Driver app;
    QVERIFY(openTraining(app));
    QVERIFY(app.press(Qt::Key_Slash));
    QTest::keyClicks(QApplication::focusWidget(), "f1[27]_dot");
    QVERIFY(app.settle());
    const std::pair both(sceneOf(app).nodeOf(idIn(app, "f12_dot")), 2);
    QVERIFY(canvasOf(app).emphasis().matches == std::vector{both});
    for (const auto& [found, other] : {std::pair("f12_dot", "f17_dot"), {"f17_dot", "f12_dot"}}) {
      QVERIFY(app.press(Qt::Key_Return));
      QCOMPARE(nodeNamed(sceneOf(app), found).title(), found);
      QVERIFY(nodeNamed(sceneOf(app), other).isGroup());
      QVERIFY(canvasOf(app).stage().contains(placeOf(app, found)));
    }
  }

  void aNeighbourhoodGrowsAndPathsJoinTwo() {
    Driver app;
    QVERIFY(openTraining(app) && app.select({"f3_sine1"}) && app.press(Qt::Key_U));
    QCOMPARE(sceneOf(app).nodes().size(), 5U);
    QVERIFY(app.press(Qt::Key_BracketRight));
    QCOMPARE(sceneOf(app).nodes().size(), 7U);
    QVERIFY(app.select({"f3", "f3_cosine2"}) && app.press(Qt::Key_P, Qt::ShiftModifier));
    QCOMPARE(titlesIn(sceneOf(app)), (QStringList{"f3_cosine2", "f3_cosine3", "f3"}));
    QVERIFY(app.press(Qt::Key_P, Qt::ShiftModifier));
    QVERIFY(titlesIn(sceneOf(app)).contains("backward"));
  }

  void aDraggedPictureIsTheOneThatComesToRest() {
    Driver app;
    QVERIFY(app.open(block_));
    GraphCanvas& canvas = canvasOf(app);
    QTest::mousePress(&canvas, Qt::LeftButton, {}, {20, 500});
    QImage moving;
    // The last two are beyond the margin of what the first had drawn.
    for (const int y : {480, 400, 120, 100}) {
      QTest::mouseMove(&canvas, {20, y});
      moving = canvas.grab().toImage();
    }
    QTest::mouseRelease(&canvas, Qt::LeftButton, {}, {20, 100});
    const QImage resting = canvas.grab().toImage();
    int differing = 0;
    for (int y = 0; y < resting.height(); ++y)
      for (int x = 0; x < resting.width(); ++x)
        differing += std::abs(qGray(moving.pixel(x, y)) - qGray(resting.pixel(x, y))) > 64;
    QVERIFY2(differing < 100, qPrintable(QString::number(differing)));
  }

  void theMinimapSteers() {
    Driver app;
    QVERIFY(app.open(block_));
    GraphCanvas& canvas = canvasOf(app);
    QTest::mouseClick(&canvas, Qt::LeftButton, {},
                      (canvas.stage().bottomRight() - QPointF(25, 12)).toPoint());
    QCOMPARE(qRound(canvas.toWidget(sceneOf(app).bounds().bottomLeft()).y()),
             qRound(canvas.stage().bottom()));
  }

  void timeIsHeatAndSaysWhereItIsFrom() {
    Driver app;
    QVERIFY(app.open(moments_) && app.press(Qt::Key_G, Qt::ShiftModifier));
    QStringList titles;
    for (int turn = 0; turn < 4; ++turn) {
      QVERIFY(app.press(Qt::Key_M));
      titles << sceneOf(app).legend().title.section(QRegularExpression("[ ,:]"), 0, 0);
    }
    QCOMPARE(titles, (QStringList{"Kernels", "Result's", "Size", "Time"}));
    const auto& legend = *graphOf(app).findChild<LegendStrip*>();
    QVERIFY(legend.accessibleDescription().startsWith("Time, estimated for the NVIDIA H100"));

    Timings run = app.comparison().estimates;
    run.device = "a test bench";
    for (KernelTiming& kernel : run.kernels) kernel.measured = Measured{.medianUs = 2};
    run.kernels.front().measured->medianUs = 50;
    const std::string slowest = run.kernels.front().instruction;
    app->session().setTimings(app.comparison().after.module, std::make_shared<const Timings>(run));
    QVERIFY(app.settle());
    QVERIFY(legend.accessibleDescription().startsWith("Time, measured on a test bench"));
    QCOMPARE(nodeNamed(sceneOf(app), slowest).shade.heat, 1.0);
    QCOMPARE(nodeNamed(sceneOf(app), slowest).tag, "50.0 µs");
  }

  void theCameraStaysOnTheSelectionAndNeighboursKeepTheirOrder() {
    Driver app;
    QVERIFY(app.open(block_) && app.press(Qt::Key_J) && app.press(Qt::Key_A));
    QVERIFY(app.select({"params__up___0_.1"}));
    const QPoint place = placeOf(app, "params__up___0_.1");
    Steadiness total;
    while (app.comparison().step->pass != "scheduling") {
      const ScenePtr old = canvasOf(app).scene();
      QVERIFY(app.press(Qt::Key_J));
      QCOMPARE(faultIn(sceneOf(app)), "");
      QVERIFY((placeOf(app, "params__up___0_.1") - place).manhattanLength() <= 2);
      if (old->module() == app.comparison().before.module)
        total += steadiness(*old, sceneOf(app), app.comparison());
    }
    QVERIFY(total.pairs > 50 && 10 * total.kept >= 9 * total.pairs);
  }

  void theTwoSidesMatchAndMoveTogether() {
    Driver app;
    QVERIFY(app.open(block_) && app.stepTo("priority-fusion"));
    const Steadiness sides = steadiness(sceneOf(app, Side::Before), sceneOf(app), app.comparison());
    QVERIFY(sides.pairs > 4);
    QCOMPARE(sides.kept, sides.pairs);
    QVERIFY(app.select({"params__up___0_.1"}) && app.press(Qt::Key_Plus));
    QCOMPARE(canvasOf(app, Side::Before).zoom(), canvasOf(app).zoom());
    const QPoint start = placeOf(app, "params__up___0_.1", Side::Before);
    QVERIFY((start - placeOf(app, "params__up___0_.1")).manhattanLength() < 30);
    QTest::mousePress(&canvasOf(app), Qt::LeftButton, {}, {20, 200});
    QTest::mouseMove(&canvasOf(app), {20, 120});
    QTest::mouseRelease(&canvasOf(app), Qt::LeftButton, {}, {20, 120});
    QVERIFY(std::abs(start.y() - 80 - placeOf(app, "params__up___0_.1", Side::Before).y()) < 20);
  }

  void whatMergesFliesIntoItsFusion() {
    Driver app;
    QVERIFY(app.open(moments_) && app.stepTo("multi-output-fusion") && app.press(Qt::Key_A) &&
            app.press(Qt::Key_C) && app.press(Qt::Key_K) && app.press(Qt::Key_Space) &&
            app.choose("Animate Changes"));
    // Caught as it starts, since a slow machine may not come back before it has ended.
    std::optional<Transition> caught;
    GraphCanvas& canvas = canvasOf(app);
    connect(&canvas, &GraphCanvas::transitionStarted, this, [&] { caught = canvas.transition(); });
    QVERIFY(app.stepTo("multi-output-fusion") && caught);
    const InstrId kernel = app.comparison().fusions.front().kernel;
    const QPointF target =
        canvas.toWidget(sceneOf(app).nodes()[sceneOf(app).nodeOf(kernel)].box.center());
    for (const KernelSource& source : app.comparison().fusions.front().sources) {
      const auto move = std::ranges::find_if(caught->moves(), [&](const Transition::Move& each) {
        return each.node->id == source.kernel;
      });
      QVERIFY(move != caught->moves().end() && QLineF(move->to.center(), target).length() < 1);
    }
    QTRY_VERIFY_WITH_TIMEOUT(!canvas.transition(), 60'000);
  }

  void onlyWhatChangedSideBySideOrOverlaid() {
    Driver app;
    QVERIFY(app.open(block_) && app.stepTo("priority-fusion"));
    QVERIFY(app.press(Qt::Key_U, Qt::ShiftModifier));
    for (const Side side : {Side::Before, Side::After}) {
      const QStringList titles = titlesIn(sceneOf(app, side));
      QVERIFY(!titles.contains("params__up___0_.1"));
      QVERIFY(titles.contains("dot_general.6"));
    }
    QVERIFY(app.press(Qt::Key_V));
    QVERIFY(!canvasOf(app, Side::Before).isVisible());
    QCOMPARE(faultIn(sceneOf(app)), "");
    QVERIFY(std::ranges::any_of(sceneOf(app).nodes(), &SceneNode::ghost));
    for (const Mark mark : {Mark::Added, Mark::Removed})
      QVERIFY(std::ranges::count(sceneOf(app).edges(), mark, &SceneEdge::mark) > 0);
  }

  void anEdgeSelectsItsPairAndOffersAMenu() {
    Driver app;
    QVERIFY(app.open(moments_));
    GraphCanvas& canvas = canvasOf(app);
    const std::vector pair{idIn(app, "square.2"), idIn(app, "reduce_sum.15")};
    const Scene& scene = sceneOf(app);
    const SceneEdge& edge =
        scene.edges().at(scene.edgeBetween(scene.nodeOf(pair[0]), scene.nodeOf(pair[1])));
    const std::vector<QPointF> points = pointsAlong(edge.spline);
    const QPoint middle =
        canvas
            .toWidget(*std::ranges::find_if(
                points, [&](const QPointF& point) { return point.y() > points.front().y() + 6; }))
            .toPoint();
    QTest::mouseClick(&canvas, Qt::LeftButton, {}, middle);
    QVERIFY(app->selection().ids() == pair);

    QAction extra("Another view's action");
    graphOf(app).addContextActions({&extra});
    QContextMenuEvent event(QContextMenuEvent::Mouse, middle, canvas.mapToGlobal(middle));
    QApplication::sendEvent(&canvas, &event);
    auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
    QVERIFY(menu != nullptr && menu->actions().contains(&extra));
    QVERIFY(menu->actions().contains(graphOf(app).findChild<QAction*>("graph-paths")));
    menu->close();
  }

  void evidenceIsRevealedAndDrawn() {
    Driver app;
    QVERIFY(openTraining(app) && app.select({"f2_dot"}));
    const auto evidencePixels = [&] {
      const QImage image = canvasOf(app).grab().toImage();
      int count = 0;
      for (int y = 0; y < image.height(); ++y)
        for (int x = 0; x < image.width(); ++x) count += image.pixel(x, y) == theme().warning.rgb();
      return count;
    };
    QCOMPARE(evidencePixels(), 0);
    app->selection().setEvidence({idIn(app, "f2_dot"), idIn(app, "f2_tanh0"), idIn(app, "b2")});
    QVERIFY(app.settle());
    QCOMPARE(canvasOf(app).emphasis().evidence.size(), 3U);
    QCOMPARE(nodeNamed(sceneOf(app), "b2").title(), "b2");
    QVERIFY(evidencePixels() > 100);
  }

  void aStateBringsThePictureBack() {
    Driver app;
    QVERIFY(openTraining(app) && app.select({"b5"}) && app.press(Qt::Key_M) &&
            app.press(Qt::Key_Plus));
    const GraphState state = graphOf(app).state();
    const QStringList titles = titlesIn(sceneOf(app));
    const QPoint place = placeOf(app, "b5");
    Driver other;
    QVERIFY(openTraining(other));
    graphOf(other).restore(state);
    QVERIFY(other.settle());
    QCOMPARE(titlesIn(sceneOf(other)), titles);
    QCOMPARE(sceneOf(other).legend().title, "Kernels:");
    QVERIFY((placeOf(other, "b5") - place).manhattanLength() < 4);
  }

  void othersCanDrawOnTheCanvas() {
    Driver app;
    QVERIFY(app.open(moments_));
    connect(&canvasOf(app), &GraphCanvas::scenePainted, this, [&](QPainter* painter) {
      painter->fillRect(nodeNamed(sceneOf(app), "x.1").box, Qt::magenta);
    });
    QCOMPARE(canvasOf(app).grab().toImage().pixelColor(placeOf(app, "x.1")), QColor(Qt::magenta));
  }

  void aKilledWorkerIsAMessageWithARetryButton() {
    QTemporaryDir folder;
    QFile worker(folder.filePath("worker"));
    QVERIFY(worker.open(QFile::WriteOnly));
    worker.write("#!/bin/sh\nkill -9 $$\n");
    worker.close();
    QVERIFY(worker.setPermissions(worker.permissions() | QFile::ExeOwner));
    Driver app(worker.fileName());
    QVERIFY(app.open(moments_));
    const Notice& notice = *graphOf(app).findChild<Notice*>();
    QVERIFY(notice.isVisible() && notice.message().contains("ended by signal 9"));

    QVERIFY(worker.remove() &&
            QFile::link(QString::fromStdString(programPath("hloscope")), worker.fileName()));
    notice.findChild<QPushButton*>()->click();
    QVERIFY(app.settle() && canvasOf(app).scene() && !notice.isVisible());
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::GraphTest)
#include "graph_test.moc"
