#include <QAbstractItemModelTester>
#include <QDialog>
#include <QDockWidget>
#include <QFileDialog>
#include <QLineEdit>
#include <QMimeData>
#include <QPushButton>
#include <QTextBlock>

#include "tests/app/window/driver.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"
#include "tests/views/svg_text.h"
#include "views/fusions/fusion_sheet.h"
#include "views/layouts/layout_sheet.h"

namespace hloscope::test {
namespace {

using views::Side;

constexpr const char* kBroken =
    "HloModule broken\n"
    "ENTRY main {\n"
    "  x = f32[4] parameter(0)\n"
    "  ROOT y = f32[4] add(x, missing)\n"
    "}\n";

int64_t reductionsIn(const Module& module, InstrId kernel) {
  return std::ranges::count_if(kernelMembers(module, kernel),
                               [&](InstrId id) { return module[id].op == Op::Reduce; });
}

void clickButton(const views::Notice& notice) { notice.findChild<QPushButton*>()->click(); }

// A worker for runs only: it fails to lay out, which these tests do not look at.
QString writeScript(const QTemporaryDir& folder, const QByteArray& run) {
  QFile script(folder.filePath("worker"));
  std::ignore = script.open(QFile::WriteOnly);
  script.write("#!/bin/sh\n[ \"$1\" = run ] || exit 1\n" + run + "\n");
  script.setPermissions(QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
  return script.fileName();
}

}  // namespace

class WindowTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void cleanupTestCase() { QVERIFY(views::waitForBackgroundWork(std::chrono::minutes(2))); }

  void meanVarianceIsSteppedFusedTimedAndExported() {
    Driver app;
    const QAbstractItemModelTester tester(&app->session().timeline());
    QVERIFY(app.open(workloadPath("mean_variance", "full")));
    QVERIFY(app->workspace().graph().canvas(Side::After).scene());
    QVERIFY(app.stepTo("multi-output-fusion"));

    // The sum, the sum of squares, the minimum and the maximum each read x. Now one kernel does.
    QVERIFY(app.press(Qt::Key_3));
    views::SheetView& fusions = app->workspace().fusions();
    QVERIFY(fusions.isVisible() && fusions.sheet());
    const KernelChange merge =
        dynamic_cast<const views::FusionSheet&>(*fusions.sheet()).changes()[0];
    const ModulePtr fused = app.comparison().after.module;
    QCOMPARE(merge.sources.size(), 4U);
    for (const KernelSource& source : merge.sources)
      QCOMPARE(reductionsIn(*app.comparison().before.module, source.kernel), 1);
    QCOMPARE(reductionsIn(*fused, merge.kernel), 4);
    QCOMPARE(merge.bytesSaved(), int64_t{3} * 16384 * 4096 * 4);
    const int top = static_cast<int>(fusions.sheet()->locate(merge.kernel).value());
    QTest::mouseClick(fusions.viewport(), Qt::LeftButton, {}, {fusions.width() / 2, top + 90});
    QCOMPARE(app->selection().primary(), merge.kernel);

    QVERIFY(app.press(Qt::Key_R, Qt::ControlModifier));
    QVERIFY2(app->runs().timingsInView(),
             qPrintable(app->workspace().kernels().notice().message()));
    QCOMPARE(app.comparison().index, app->session().steps().size() - 1);
    const views::KernelModel& table = app->workspace().kernels().model();
    QVERIFY(app->workspace().kernels().isVisible() && table.report()->measured());
    QVERIFY(!table.report()->timings().device.empty());
    QCOMPARE(table.rowCount(), app.comparison().after.summary.kernels);
    for (const KernelTiming& kernel : table.report()->timings().kernels)
      QVERIFY(kernel.measured && kernel.measured->medianUs > 0);
    // Later passes may fuse more into it.
    const Module& last = *app.comparison().after.module;
    const auto kernel = std::ranges::find_if(
        last.entry().instructions, [&](InstrId id) { return reductionsIn(last, id) == 4; });
    QVERIFY(kernel != last.entry().instructions.end() && table.rowOf(*kernel) >= 0);

    QVERIFY(app.press(Qt::Key_E, Qt::ControlModifier));
    app.named<QDialog>("Export").accept();
    QVERIFY(app.answer(app.pathOf("kernels")));
    const QStringList texts = svgTexts(app.pathOf("kernels.svg"));
    QVERIFY(texts.contains(QString::fromStdString(last[*kernel].name)));
    QVERIFY(texts.front().contains("measured"));
  }

  void anErrorIsShownAtItsLineAndTheWorkIsKept() {
    Driver app;
    QVERIFY(app.open(kTourPath) && app.stepTo("constant-folding"));
    QVERIFY(app.open(app.write("broken.hlo", kBroken)));
    QVERIFY(app->notice().message().startsWith("broken.hlo:4:26: error: "));
    const views::TextPane& pane = app->failedText();
    QVERIFY(pane.isVisible());
    const views::Listing& listing = *pane.listing();
    QCOMPARE(listing.lines[listing.firstOfInterest].number, 4);
    QCOMPARE(listing.lines[listing.firstOfInterest].severity, Severity::Error);
    const QTextBlock line = pane.document()->findBlockByNumber(listing.firstOfInterest);
    QCOMPARE(line.next().text().indexOf('^'), line.text().indexOf("missing"));

    clickButton(app->notice());
    QVERIFY(app->workspace().isVisible() && !pane.isVisible());
    QCOMPARE(app.comparison().step->pass, "constant-folding");
  }

  void aMendedFileOpensOnReload() {
    Driver app;
    QVERIFY(app.open(app.write("m.hlo", kBroken)));
    QVERIFY(!app->session().comparison());
    app.write("m.hlo", QByteArray(kBroken).replace("missing", "x"));
    QVERIFY(app.press(Qt::Key_F5));
    QVERIFY(app->session().comparison() && !app->notice().isVisible());
    for (const QDockWidget* dock : app->findChildren<QDockWidget*>())
      QCOMPARE(dock->isVisible(),
               (QStringList{"Timeline", "Inspector", "Decisions"}.contains(dock->windowTitle())));

    QVERIFY(app.stepTo("scheduling") && app.press(Qt::Key_F5));
    QCOMPARE(app.comparison().step->pass, "scheduling");
  }

  void theTourShowsEachKindOfDiff() {
    Driver app;
    QVERIFY(app.open(kTourPath) && app.stepTo("slice-sinking"));
    QVERIFY(!app.comparison().diff.empty());

    QVERIFY(app.stepTo("layout-assignment") && app.press(Qt::Key_4));
    const std::vector<LayoutChange>& layouts =
        dynamic_cast<const views::LayoutSheet&>(*app->workspace().layouts().sheet()).changes();
    const Step& step = *app.comparison().step;
    QCOMPARE(step.decisions[layouts.front().decision.value()].rule->id, "layout.copy-inserted");
    for (const LayoutChange& change : layouts)
      if (change.kind == LayoutChange::Kind::Reordered)
        QVERIFY(step.describe(step.decisions[change.decision.value()]).find("its result") !=
                std::string::npos);

    QVERIFY(app.stepTo("scheduling"));
    const ScheduleDiff& schedule = app.comparison().schedule;
    QVERIFY(schedule.moves > 0 && schedule.after.peakBytes < schedule.before.peakBytes);
  }

  void theFusionDiffAccountsForAllTraffic() {
    Driver app;
    for (const Workload& workload : workloads()) {
      QVERIFY(app.open(QString::fromStdString(workload.path("full.hlo"))));
      for (const StepPtr& step : app->session().steps()) {
        if (!step->pass.ends_with("-fusion")) continue;
        const views::ComparisonPtr both = views::compare(step, 1, Origin::Hloscope, h100());
        int64_t saved = 0;
        for (const KernelChange& change : both->fusions) saved += change.bytesSaved();
        QCOMPARE(saved, both->before.summary.trafficBytes - both->after.summary.trafficBytes);
      }
    }
  }

  void searchTakesLettersThatAreOtherwiseKeys() {
    Driver app;
    QVERIFY(app.open(kTourPath) && app.press(Qt::Key_Slash));
    for (const char c : std::string_view("op=dot j?")) QTest::keyClick(app->windowHandle(), c);
    QVERIFY(app.press(Qt::Key_Return));
    QCOMPARE(app.comparison().index, 0U);
    QCOMPARE(app->selection().matches().size(), 2U);
    QCOMPARE(app.comparison().find(app->selection().primary())->op, Op::Dot);
    QVERIFY(app.press(Qt::Key_Escape));
    QVERIFY(app->selection().matches().empty());
  }

  void aDroppedFileOpens() {
    Driver app;
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(workloadPath("softmax", "small"))});
    QDragEnterEvent enter({600, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent drop({600, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QCoreApplication::sendEvent(app->windowHandle(), &enter);
    QCoreApplication::sendEvent(app->windowHandle(), &drop);
    QVERIFY(app.settle());
    QCOMPARE(app->session().path(), workloadPath("softmax", "small"));
  }

  void aTimingBelongsToTheStepThatWasRun() {
    Driver app;
    QVERIFY(app.open(workloadPath("softmax", "small")));
    QVERIFY(app.press(Qt::Key_R, Qt::ControlModifier | Qt::ShiftModifier));
    const views::KernelModel& table = app->workspace().kernels().model();
    QVERIFY2(table.report()->measured(), qPrintable(app->workspace().kernels().notice().message()));
    QVERIFY(table.report()->headline().startsWith("Step 0"));
    QVERIFY(app.stepTo("scheduling"));
    QVERIFY(!table.report()->measured());
    QVERIFY(app.press(Qt::Key_G));
    QVERIFY(table.report()->measured());
  }

  void aRunCanFailBeRetriedAndBeCancelled() {
    const QTemporaryDir folder;
    Driver app(writeScript(folder, "echo '-:3:1: error: no <b>such</b> device' >&2; exit 1"));
    QVERIFY(app.open(kTourPath) && app.press(Qt::Key_R, Qt::ControlModifier));
    const views::Notice& notice = app->workspace().kernels().notice();
    QVERIFY(notice.isVisible() && notice.message().endsWith("failed: no <b>such</b> device"));
    QVERIFY(!app->runs().timingsInView());

    writeScript(folder, "kill -KILL $$");
    clickButton(notice);
    QVERIFY(app.settle());
    QVERIFY(notice.message().contains("signal 9"));

    writeScript(folder, "sleep 600");
    clickButton(notice);
    QTest::qWait(200);
    QVERIFY(app->runs().busy());
    clickButton(notice);
    QVERIFY(!app->runs().busy());
    QVERIFY(views::waitForBackgroundWork(std::chrono::minutes(1)));
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::WindowTest)
#include "window_test.moc"
