#include <QProgressBar>
#include <QPushButton>
#include <QSlider>
#include <QTableView>
#include <QTreeView>

#include "app/window/timeline_panel.h"
#include "tests/app/window/driver.h"
#include "tests/support/suite.h"
#include "views/common/notice.h"
#include "views/decisions/decision_view.h"

namespace hloscope::test {
namespace {

using views::Span;

bool goBack(Driver& app) { return app.press(Qt::Key_Left, Qt::AltModifier); }

// Many instructions, of which the first passes change little.
QByteArray largeModule() {
  QByteArray text = "HloModule large\nENTRY main {\n  v0 = f32[8] parameter(0)\n";
  text += "  unused = f32[8] abs(v0)\n";
  for (int64_t index = 1; index <= kLargeModule; ++index)
    text += QString("  v%1 = f32[8] sine(v%2)\n").arg(index).arg(index - 1).toUtf8();
  return text + "}\n";
}

}  // namespace

class SteppingTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void cleanupTestCase() { QVERIFY(views::waitForBackgroundWork(std::chrono::minutes(2))); }

  void anyTwoStepsAreCompared() {
    Driver app;
    QVERIFY(app.open(kTourPath) && app.press(Qt::Key_M, Qt::ControlModifier));
    QVERIFY(app.says("Go to another step") && app.press(Qt::Key_G, Qt::ShiftModifier));
    const std::vector<StepPtr> steps = app->session().steps();
    QCOMPARE(app.comparison().span, Span::Steps);
    QCOMPARE(app.comparison().before.module, steps.front()->module);
    QCOMPARE(app.comparison().after.module, steps.back()->module);
    QVERIFY(!app.comparison().fusions.empty() && app.comparison().schedule.moves > 0);
    for (const Decision& decision : app.comparison().step->decisions)
      for (const InstrId id : decision.instructions) QVERIFY(app.comparison().find(id));

    // The step to compare with may be the later one.
    QVERIFY(app.press(Qt::Key_M, Qt::ControlModifier | Qt::ShiftModifier) && app.press(Qt::Key_G) &&
            app.stepTo("slice-sinking"));
    const size_t sunk = app.comparison().index, added = app.comparison().diff.added.size();
    QVERIFY(app.press(Qt::Key_G));
    QVERIFY(app.click(app.named<QTreeView>("Steps"), app->session().timeline().indexOfStep(sunk),
                      Qt::ControlModifier));
    QCOMPARE(app.comparison().index, 0U);
    QCOMPARE(app.comparison().before.index, sunk);
    QCOMPARE(app.comparison().diff.removed.size(), added);
  }

  void theScrubberStopsAtEveryDecision() {
    Driver app;
    QVERIFY(app.open(kTourPath) && app.stepTo("priority-fusion"));
    const StepPtr step = app.comparison().step;
    QVERIFY(std::ranges::count(step->decisions, false, &Decision::accepted) > 0);
    size_t made = 0;
    for (const Decision& decision : step->decisions) {
      QVERIFY(app.press(Qt::Key_J, Qt::ShiftModifier));
      if (decision.accepted) made = decision.rewritesBefore + 1;
      QCOMPARE(app->selection().ids(), decision.instructions);
      QCOMPARE(app.comparison().rewrites.value_or(step->rewriteEnds.size()), made);
    }
    QCOMPARE(app.comparison().after.module, step->module);

    app.named<QSlider>("Decisions made").setValue(0);
    QVERIFY(app.settle() && app.says("0 of "));
    QCOMPARE(app.comparison().after.module, step->before);
    QVERIFY(app.press(Qt::Key_Period));
    QTRY_COMPARE_WITH_TIMEOUT(app->selection().ids(), step->decisions[1].instructions, 60'000);
  }

  void theChosenDecisionIsGivenInFull() {
    Driver app;
    app->resize(1100, 800);
    QVERIFY(app.open(kTourPath) && app.stepTo("priority-fusion"));
    const auto& table = app.named<QTableView>("Decisions");
    const int usual = table.rowHeight(0);
    QVERIFY(app.press(Qt::Key_J, Qt::ShiftModifier));
    QVERIFY(table.rowHeight(0) > usual);
    QVERIFY(app.press(Qt::Key_J, Qt::ShiftModifier));
    QCOMPARE(table.rowHeight(0), usual);
  }

  void aLayoutsConstraintsAreItsEvidence() {
    Driver app;
    QVERIFY(app.open(kTourPath) && app.stepTo("layout-assignment"));
    const StepPtr step = app.comparison().step;
    const auto first = std::ranges::find_if(
        step->decisions, [](const Decision& decision) { return !decision.evidence.empty(); });
    QVERIFY(first != step->decisions.end());
    app.named<QSlider>("Decisions made").setValue(1);
    app.named<QSlider>("Decisions made")
        .setValue(static_cast<int>(first - step->decisions.begin()) + 1);
    QVERIFY(app.settle());
    QCOMPARE(app->selection().evidence(), first->evidence);
  }

  void theSelectionFollowsWhatReplacesItAndComesBack() {
    Driver app;
    QVERIFY(app.open(kTourPath) && app.select({"scale"}) && app.stepTo("constant-folding"));
    const auto selected = [&] { return *app.comparison().find(app->selection().primary()); };
    QCOMPARE(selected().op, Op::Constant);
    QVERIFY(app.comparison().after.module->contains(selected().id));
    QVERIFY(app.press(Qt::Key_G));
    QCOMPARE(app.selectedNames(), QStringList{"scale"});
    QCOMPARE(selected().op, Op::Rsqrt);

    // Two become one, and each is itself again on the way back.
    for (const char* name : {"soft_behind", "soft_ahead"}) {
      QVERIFY(app.select({name}) && app.press(Qt::Key_G, Qt::ShiftModifier));
      QVERIFY(app.comparison().after.module->contains(app->selection().primary()));
      QVERIFY(app.press(Qt::Key_G));
      QCOMPARE(app.selectedNames(), QStringList{name});
    }
  }

  void aLargeSelectionHolds() {
    Driver app;
    QVERIFY(app.open(workloadPath("gpt2_block", "small")));
    const std::vector<InstrId> all = app.comparison().after.module->entry().instructions;
    app->selection().select(all);
    QVERIFY(all.size() > 100 && app.press(Qt::Key_J) && app->selection().ids().size() > 100);
    QVERIFY(app.press(Qt::Key_K));
    QCOMPARE(app->selection().ids(), all);
  }

  void backAndForwardRetraceStepsAndSelections() {
    Driver app;
    QVERIFY(app.open(kTourPath) && !app.choose("Back") && app.select({"votes"}));
    QVERIFY(app.press(Qt::Key_J) && app.select({"noise"}));
    const size_t step = app.comparison().index;
    QVERIFY(goBack(app));
    QCOMPARE(app.selectedNames(), QStringList{"votes"});
    QCOMPARE(app.comparison().index, step);
    QVERIFY(goBack(app));
    QCOMPARE(app.comparison().index, 0U);
    QVERIFY(app.choose("Forward") && app.press(Qt::Key_Right, Qt::AltModifier));
    QCOMPARE(app.selectedNames(), QStringList{"noise"});
    QVERIFY(goBack(app) && app.select({"slope"}) && !app.choose("Forward"));

    // A run of decisions is one stop.
    QVERIFY(app.stepTo("priority-fusion"));
    const QStringList before = app.selectedNames();
    for (int count = 0; count < 3; ++count) QVERIFY(app.press(Qt::Key_J, Qt::ShiftModifier));
    QVERIFY(goBack(app));
    QCOMPARE(app.selectedNames(), before);
  }

  void aLargeModuleIsDrawnFirstAndSteppedOnDemand() {
    Driver app;
    std::vector<bool> analysed;
    Session& session = app->session();
    connect(&session, &Session::glimpsed, this,
            [&](const views::ComparisonPtr& first) { analysed.push_back(first->analysed); });
    connect(&session, &Session::compared, this,
            [&] { analysed.push_back(session.comparison()->analysed); });
    QVERIFY(app.open(app.write("large.hlo", largeModule())));
    QCOMPARE(analysed, (std::vector{false, true}));
    QCOMPARE(session.steps().size(), 1U);
    QVERIFY(app.says("each step is computed only when you go to it") && app.press(Qt::Key_J));
    QCOMPARE(app.comparison().diff.removed.size(), 1U);
    QCOMPARE(session.steps().size(), app.comparison().index + 1);
    session.disconnect(this);
  }

  void longWorkShowsProgressAndCanBeCancelledAndResumed() {
    Driver app;
    Session& session = app->session();
    const auto& progress = app.named<QProgressBar>("Progress");
    QVERIFY(app.open(workloadPath("softmax", "small")) && !progress.isVisible());
    session.open(kTourPath);
    QVERIFY(progress.isVisible() && app.says("Reading tour.hlo…"));
    QVERIFY(app.choose("Cancel Background Work"));
    QCOMPARE(session.path(), workloadPath("softmax", "small"));

    connect(
        &session, &Session::stepChanged, this, [&] { session.cancel(); }, Qt::SingleShotConnection);
    QVERIFY(app.open(kTourPath));
    QVERIFY(!session.complete() && !progress.isVisible() &&
            app.says("Stopped before the last step"));
    QVERIFY(app.click(*app->findChild<TimelinePanel*>()->notice().findChild<QPushButton*>()));
    QVERIFY(session.complete() && app.comparison().branch().explainer);
    QCOMPARE(session.steps().back()->pass, "buffer-assignment");
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::SteppingTest)
#include "stepping_test.moc"
