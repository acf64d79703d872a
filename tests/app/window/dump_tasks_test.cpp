#include <QTextBlock>
#include <QTreeWidget>

#include "tests/app/window/unpacked_dump.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"
#include "views/kernels/code_view.h"
#include "views/source/source_view.h"
#include "views/xla/buffer_chart.h"
#include "views/xla/xla_sheets.h"
#include "views/xla/xla_view.h"

namespace hloscope::test {
namespace {

using views::KernelReport;
using views::RowSheet;
using views::SheetView;

const RowSheet& rowsOf(const SheetView& view) {
  return dynamic_cast<const RowSheet&>(*view.sheet());
}

bool clickAt(Driver& app, QWidget& widget, const QPointF& point) {
  QTest::mouseClick(&widget, Qt::LeftButton, {}, point.toPoint());
  return app.settle();
}

bool clickLine(Driver& app, int number) {
  views::TextPane& pane = app->workspace().source().pane();
  if (!pane.isVisible() || !pane.listing()) return false;
  pane.revealLine(number);
  return clickAt(
      app, *pane.viewport(),
      pane.cursorRect(QTextCursor(pane.document()->findBlockByNumber(number - 1))).center());
}

bool chooseModule(Driver& app, const QString& id) {
  auto& list = app.named<QTreeWidget>("Modules");
  const QList<QTreeWidgetItem*> items = list.findItems(id, Qt::MatchContains);
  return items.size() == 1 && app.click(list, list.indexFromItem(items[0]));
}

}  // namespace

// Questions that users bring to a dump, answered through the window.
class DumpTasksTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void cleanupTestCase() { QVERIFY(views::waitForBackgroundWork(std::chrono::minutes(2))); }

  void whichModuleIsMineAndWhichPassesDidAnything_data() {
    QTest::addColumn<QString>("dump");
    QTest::addColumn<QString>("id");
    QTest::addColumn<QString>("row");
    QTest::addColumn<QString>("shape");
    QTest::newRow("cpu") << "cpu_convnet" << "0006.jit_predict" << "9 2.76 MiB"
                         << "f32[32,3,32,32]";
    QTest::newRow("gpu") << "gpu_decode" << "1330.jit_whiten" << "3 3.50 MiB" << "f32[256,256]";
  }
  void whichModuleIsMineAndWhichPassesDidAnything() {
    QFETCH(QString, dump);
    QFETCH(QString, id);
    QFETCH(QString, row);
    QFETCH(QString, shape);
    Driver app;
    QVERIFY(app.open(unpack(app, dump)) && chooseModule(app, id));
    const QTreeWidgetItem& item = *app.named<QTreeWidget>("Modules").currentItem();
    QCOMPARE(item.text(2) + " " + item.text(3), row);
    QVERIFY(item.toolTip(0).contains(shape));

    QVERIFY(app.press(Qt::Key_G));
    app.named<QTreeView>("Steps").setFocus();
    QStringList passes;
    for (size_t at = 0; app.press(Qt::Key_Down) && app.comparison().index != at;
         at = app.comparison().index) {
      QVERIFY(app.comparison().changed());
      passes << app.comparison().step->pass.c_str();
    }
    const std::vector<StepPtr> steps = app->session().steps();
    QCOMPARE(passes.size(), std::ranges::count_if(steps, &Step::changed));
    QCOMPARE(passes.count("scheduling"), 1);
    QVERIFY(!passes.contains("pipeline-start") && 2 * passes.size() < std::ssize(steps));
  }

  void whatIsLiveAtPeakMemory() {
    Driver app;
    QVERIFY(app.open(dumpPath("gpu_mlp_plain")) && app.press(Qt::Key_2, Qt::ControlModifier));
    auto& curve = app.named<SheetView>("XLA's memory curve");
    const auto& live = app.named<SheetView>("What is live in XLA's schedule");
    const auto chart = std::dynamic_pointer_cast<const views::BufferChart>(curve.sheet());
    QVERIFY(curve.isVisible() && chart);
    QCOMPARE(chart->title(), "XLA allocates 680 MiB, and reports a peak of 708 MiB");

    const double width = curve.viewport()->width();
    QVERIFY(clickAt(app, *curve.viewport(), chart->topAt(20, width)));
    QVERIFY(rowsOf(live).title().endsWith("position 20"));
    QVERIFY(clickAt(app, *curve.viewport(), chart->topAt(37, width)));
    QCOMPARE(rowsOf(live).title(), "Live at loop_add_fusion.3, position 37: XLA's peak");
    QCOMPARE(app.selectedNames(), QStringList{"loop_add_fusion.3"});
    QStringList values;
    int buffers = 0;
    for (QStringList cells; (cells = rowsOf(live).cells(buffers))[0] == "64.0 MiB"; ++buffers) {
      values += cells[1].split(" → ");
      QVERIFY(cells[3].endsWith('B') && cells[4].contains("–") &&
              cells[5].startsWith("gpu_mlp_plain.py:"));
    }
    QCOMPARE(values.size(), 9);
    QCOMPARE(buffers, 8);

    // Choosing a value leaves the time alone.
    QVERIFY(clickAt(app, *live.viewport(), {200, RowSheet::middleOf(0)}) &&
            app.press(Qt::Key_Down));
    QVERIFY(rowsOf(live).title().endsWith("XLA's peak"));
    QVERIFY(rowsOf(live).cells(1)[1].endsWith(app.selectedNames().at(0)));
    QVERIFY(app.press(Qt::Key_Right) && rowsOf(live).title().endsWith("position 38"));
  }

  void whichKernelDoesThisLineEndUpIn() {
    Driver app;
    QVERIFY(app.open(unpack(app, "gpu_mlp_plain")) && app.press(Qt::Key_G, Qt::ShiftModifier));
    QVERIFY(clickLine(app, 16));
    QCOMPARE(app->selection().ids().size(), 8U);
    for (const InstrId id : app->selection().ids())
      QCOMPARE(app.comparison().find(id)->op, Op::Fusion);
    QVERIFY(app.press(Qt::Key_1, Qt::ControlModifier));
    const auto& code = app->workspace().xla().code().code();
    QVERIFY(code.isVisible() && code.listing()->caption.contains("blocks of"));
    QVERIFY(code.toPlainText().contains(".entry loop_"));
    QVERIFY(app.choose("XLA's LLVM IR") &&
            code.toPlainText().contains("define ptx_kernel void @loop_"));

    QVERIFY(app.open(unpack(app, "gpu_norm")) && app.press(Qt::Key_G, Qt::ShiftModifier));
    QVERIFY(app.press(Qt::Key_1) && clickLine(app, 28));
    QCOMPARE(app.selectedNames(), QStringList{"input_reduce_fusion.1"});
    QVERIFY(clickLine(app, 21) && app.says("not in the input HLO"));
  }

  void aThunkLeadsToTheFinalModuleAndItsCode() {
    Driver app;
    QVERIFY(app.open(dumpPath("gpu_decode")) && app.press(Qt::Key_G) && app.choose("XLA's Thunks"));
    const auto& thunks = app.named<SheetView>("XLA's thunks");
    QCOMPARE(rowsOf(thunks).title(), "XLA runs 10 thunks, with 6 launches of 6 kernels");
    QVERIFY(app.says("final module, not the step in view"));
    QVERIFY(clickAt(app, *thunks.viewport(), {200, RowSheet::middleOf(7)}));
    QCOMPARE(rowsOf(thunks).cells(7).mid(1, 5).join('|').trimmed(),
             "body: fusion.9|fusion_9|128|256|4.00 KiB");
    QCOMPARE(app.comparison().after.module, app->session().steps().back()->module);
    QCOMPARE(app.selectedNames(), QStringList{"fusion.9"});
    QVERIFY(app->workspace().xla().code().code().toPlainText().contains(".entry fusion_9"));

    QVERIFY(app.choose("XLA's Allocations"));
    QCOMPARE(rowsOf(app.named<SheetView>("XLA's allocations")).title(),
             "XLA allocates 16.3 MiB in 20 allocations");
    QCOMPARE(app->workspace().pictureRequest()->sheets.size(), 1U);
    QVERIFY(app.choose("XLA's Options"));
    QVERIFY(rowsOf(app.named<SheetView>("XLA's options")).title().contains("NVIDIA H100"));
    QVERIFY(app.open(workloadPath("softmax", "small")) && !thunks.isVisible() &&
            !app.choose("XLA's Thunks"));
  }

  void whichKernelIsSlow() {
    Driver app;
    QVERIFY(app.open(dumpPath("cpu_convnet")) && chooseModule(app, "0006"));
    QVERIFY(app.press(Qt::Key_G, Qt::ShiftModifier) && app.press(Qt::Key_6));
    const views::KernelModel& table = app->workspace().kernels().model();
    const auto cell = [&](KernelReport::Column column) {
      return table.index(0, column).data().toString();
    };
    QVERIFY(app.says("Nothing here was measured") && cell(KernelReport::Estimate).startsWith("≈"));

    const QString trace = sourcePath("tests/dumps/cpu_convnet.xplane.pb.xz").c_str();
    QVERIFY(app.choose("Import Profile") && app.answer(trace));
    QVERIFY(app.says("Measured on /host:CPU: XLA's code"));
    QCOMPARE(table.rowCount(), 9);
    QCOMPARE(cell(KernelReport::Name) + " " + cell(KernelReport::Median),
             "transpose_copy_fusion.1 762 µs");
    QVERIFY(cell(KernelReport::Spread).endsWith('%'));

    // The other module of that name did not run.
    QVERIFY(chooseModule(app, "0004") && app.choose("Import Profile") && app.answer(trace));
    QVERIFY(app->notice().message().contains("as number 6"));
    QVERIFY(app.press(Qt::Key_R, Qt::ControlModifier));
    QVERIFY(app.says("our code for XLA's fusions") && table.report()->measured());
  }

  void elidedConstantsAreRunFromTheProtoOrWithAWarning() {
    for (const bool hasProtos : {true, false}) {
      Driver app;
      QVERIFY(app.open(unpack(app, "gpu_norm", [&](const QString& name) {
        return name.contains("after_optimizations.") && (hasProtos || name.endsWith(".txt"));
      })));
      QVERIFY(app.press(Qt::Key_R, Qt::ControlModifier) && app.says("our code for XLA's fusions"));
      QCOMPARE(app.says("zeros stand in"), !hasProtos);
    }
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::DumpTasksTest)
#include "dump_tasks_test.moc"
