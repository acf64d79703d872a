#include <QAbstractItemModelTester>
#include <QMimeData>
#include <QTableView>
#include <QTreeWidget>
#include <QWindow>

#include "core/xla_dump/compare.h"
#include "core/xla_dump/dump.h"
#include "tests/app/window/unpacked_dump.h"
#include "tests/support/suite.h"
#include "views/common/notice.h"
#include "views/warnings/warning_view.h"

namespace hloscope::test {
namespace {

bool drop(Driver& app, const QStringList& paths) {
  QMimeData data;
  QList<QUrl> urls;
  for (const QString& path : paths) urls << QUrl::fromLocalFile(path);
  data.setUrls(urls);
  QDragEnterEvent enter({600, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
  QDropEvent drop({600, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
  QCoreApplication::sendEvent(app->windowHandle(), &enter);
  QCoreApplication::sendEvent(app->windowHandle(), &drop);
  return app.settle();
}

bool goTo(Driver& app, size_t step) {
  app->session().goTo(step);
  return app.settle() && app.comparison().index == step;
}

}  // namespace

// An XLA dump as a timeline in the window.
class DumpTimelineTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void cleanupTestCase() { QVERIFY(views::waitForBackgroundWork(std::chrono::minutes(2))); }

  void modulesAreListedWithWhatTellsThemApart() {
    Driver app;
    QVERIFY(drop(app, {unpack(app, "cpu_convnet")}));
    auto& list = app.named<QTreeWidget>("Modules");
    QVERIFY(list.isVisible() && list.topLevelItemCount() == 5 && list.currentIndex().row() == 0);
    const QTreeWidgetItem &first = *list.topLevelItem(0), &second = *list.topLevelItem(1);
    QVERIFY(first.text(0).endsWith("jit_predict") && second.text(0).endsWith("jit_predict"));
    QVERIFY(first.toolTip(0).contains("f32[") && second.toolTip(0).contains("f32["));
    QVERIFY(first.text(2).toInt() > 0 && first.text(3) != second.text(3));

    QVERIFY(app.click(list, list.model()->index(1, 0)));
    QCOMPARE(app.comparison().branch().compilation->id, second.text(0).toStdString());
    QVERIFY(app.press(Qt::Key_Up, Qt::AltModifier));
    QCOMPARE(app.comparison().branch().compilation->id, first.text(0).toStdString());
  }

  void theStepsAreListedBeforeTheyAreRead() {
    Driver app;
    views::TimelineModel& model = app->session().timeline();
    const QAbstractItemModelTester tester(&model);
    std::pair<size_t, size_t> listedAndRead;
    connect(
        &app->session(), &Session::opened, this,
        [&] { listedAndRead = {model.stepCount(), model.rows().size()}; },
        Qt::SingleShotConnection);
    QVERIFY(app.open(dumpPath("gpu_norm")));
    QCOMPARE(listedAndRead, (std::pair<size_t, size_t>(84, 0)));
    QCOMPARE(model.rows().size(), 84U);
    QCOMPARE(model.indexOfStep(72).data(), "0072  scheduling");
    QVERIFY(app.says("By XLA's passes, from a dump"));
  }

  void arrowsStepThroughRealChanges() {
    Driver app;
    QVERIFY(app.open(dumpPath("gpu_norm")) && app.named<QTreeView>("Steps").hasFocus());
    std::vector<size_t> changes;
    for (const StepPtr& step : app->session().steps())
      if (step->changed() && changes.size() < 6)
        changes.push_back(std::ranges::find(app->session().branch()->steps, step) -
                          app->session().branch()->steps.begin());
    for (const size_t change : changes) {
      QVERIFY(app.press(Qt::Key_Down));
      QCOMPARE(app.comparison().index, change);
      QVERIFY(app.says(app.comparison().step->file.c_str()));
    }
    QVERIFY(app.press(Qt::Key_Up));
    QCOMPARE(app.comparison().index, changes[changes.size() - 2]);
  }

  void aPinnedInstructionStaysSelectedEitherWay() {
    Driver app;
    QVERIFY(app.open(dumpPath("gpu_norm")) && app.select({"rsqrt.1"}));
    for (const auto& [step, name] : {std::pair(18, "rsqrt.0"),
                                     {37, "rsqrt.3"},
                                     {47, "rsqrt.5"},
                                     {18, "rsqrt.0"},
                                     {0, "rsqrt.1"}}) {
      QVERIFY(goTo(app, step));
      QCOMPARE(app.selectedNames(), QStringList{name});
    }
  }

  void ourPassesGoOnFromASnapshot() {
    Driver app;
    QVERIFY(app.open(dumpPath("gpu_norm")) && goTo(app, 18));
    const ModulePtr snapshot = app.comparison().after.module;
    QVERIFY(app.choose("Continue with Our Passes"));
    QCOMPARE(app.comparison().after.module, snapshot);
    QVERIFY(app.says("not XLA's, from XLA's snapshot 0018") && app.stepTo("priority-fusion"));
    QCOMPARE(app.comparison().origin, Origin::Hloscope);
    QVERIFY(app.press(Qt::Key_G, Qt::ShiftModifier) && app.choose("Compare Branches"));
    QCOMPARE(app.comparison().before.branch->origin, Origin::Xla);
    QCOMPARE(app.comparison().before.index, 83U);
    QVERIFY(app.press(Qt::Key_Z, Qt::ControlModifier));
    QCOMPARE(app.comparison().after.module, snapshot);
    QCOMPARE(app.comparison().origin, Origin::Xla);
  }

  void twoDumpsDroppedTogetherAreCompared() {
    Driver app;
    QVERIFY(drop(app, {dumpPath("gpu_mlp_plain"), dumpPath("gpu_mlp_remat")}));
    const views::Comparison& both = app.comparison();
    QVERIFY(both.before.branch->compilation->dumpPath.ends_with("plain.tar.xz"));
    QVERIFY(both.after.branch->compilation->dumpPath.ends_with("remat.tar.xz"));
    QVERIFY(both.before.module->header.scheduled && both.after.module->header.scheduled);
    // Checkpointing adds products and drops none.
    for (const KernelChange& change : both.fusions)
      QVERIFY(change.kernel != InstrId::None ||
              !xla::isMatrixProduct(*both.before.module, change.sources.front().kernel));
  }

  void aDumpOfTwoFilesSaysWhatWouldGiveMore() {
    Driver app;
    QVERIFY(app.open(unpack(
        app, "gpu_norm", [](const QString& name) { return name.endsWith("_optimizations.txt"); })));
    QCOMPARE(app->session().steps().size(), 2U);
    QVERIFY(app.says("xla_dump_hlo_pass_re"));
  }

  void aDamagedDumpOpensAndNamesWhatIsWrong() {
    Driver app;
    const QString folder = unpack(app, "gpu_norm", [](const QString& name) {
      return name.endsWith(".txt") && !name.contains(".0020.");
    });
    QFile cut(QDir(folder).entryInfoList({"*.0007.*"}).front().filePath());
    QVERIFY(cut.resize(cut.size() - 200) && app.open(folder));
    QCOMPARE(app->session().steps().size(), 84U);
    const QTableView& warnings = app->warnings().table();
    QVERIFY(warnings.isVisible() &&
            warnings.model()->index(0, 1).data().toString().contains("0020"));
    QVERIFY(app->session().timeline().isEventful(7) && goTo(app, 7));
    QVERIFY(app.says(app.comparison().step->notes.at(0).c_str()));
    QVERIFY(app.comparison().caption(views::Side::After).endsWith("snapshot cannot be read"));
    QVERIFY(app->session().timeline().indexOfStep(7).data().toString().endsWith("(unreadable)"));
    QVERIFY(!app.says("No instruction changed"));

    QVERIFY(QDir().mkpath(app.pathOf("empty")) && app.open(app.pathOf("empty")));
    QVERIFY(app->notice().message().startsWith("empty: error: "));
    QCOMPARE(app.comparison().index, 7U);
  }

  void headingsSayWhatIsGoingOn() {
    Driver app;
    QVERIFY(app.open(dumpPath("cpu_profiled")));
    const views::TimelineModel& steps = app->session().timeline();
    QCOMPARE(steps.indexOfStep(31).parent().data().toString(),
             steps.indexOfStep(29).parent().data().toString() + ", continued");
    QVERIFY(app.open(dumpPath("gpu_norm")) && goTo(app, 83));
    QCOMPARE(app.comparison().caption(views::Side::After), "XLA's final module");
    QCOMPARE(app.named<QTreeWidget>("Modules").headerItem()->text(0),
             "Module (and 1 unknown file)");
  }

  void aProfileInTheDumpIsImportedAndAForeignOneRefused() {
    Driver app;
    QVERIFY(app.open(dumpPath("cpu_profiled")));
    const views::TimingsPtr times = app->session().timingsOf(app->session().steps().back()->module);
    QVERIFY(times && times->target == "xla");
    QVERIFY(app.choose("Import Profile") && app.answer(app.write("no.trace.json", "{}")));
    QVERIFY(app->notice().message().startsWith("Cannot import "));
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::DumpTimelineTest)
#include "dump_timeline_test.moc"
