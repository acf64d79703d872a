#include <QPushButton>
#include <QTextBlock>

#include "tests/app/window/driver.h"
#include "tests/support/dump_copies.h"
#include "tests/support/suite.h"
#include "views/compare/compare_sheets.h"
#include "views/compare/compare_view.h"
#include "views/inspector/inspector.h"
#include "views/source/source_view.h"

using namespace hloscope;
using namespace hloscope::test;
using namespace hloscope::views;

namespace {

QString inspected(Driver& driver) {
  return driver->findChild<Inspector*>()->toPlainText().remove(u'\u200b').simplified();
}

GraphCanvas& canvasOf(Driver& driver, Side side = Side::After) {
  return driver->workspace().graph().canvas(side);
}

const SceneNode* nodeCalled(const Scene& scene, const QString& name) {
  const auto found = std::ranges::find(scene.nodes(), name, &SceneNode::title);
  return found == scene.nodes().end() ? nullptr : &*found;
}

bool clickAt(Driver& driver, const QPointF& inScene) {
  GraphCanvas& canvas = canvasOf(driver);
  QTest::mouseClick(&canvas, Qt::LeftButton, {}, canvas.toWidget(inScene).toPoint());
  return driver.settle();
}

bool clickNode(Driver& driver, const QString& name) {
  canvasOf(driver).fit();
  const SceneNode* node = nodeCalled(*canvasOf(driver).scene(), name);
  return node != nullptr && clickAt(driver, node->lineBox(0).center());
}

bool clickEdge(Driver& driver, const QString& from, const QString& to) {
  canvasOf(driver).fit();
  const Scene& scene = *canvasOf(driver).scene();
  for (const SceneEdge& edge : scene.edges())
    if (scene.nodes()[edge.from].title() == from && scene.nodes()[edge.to].title() == to) {
      const std::vector<QPointF> points = pointsAlong(edge.spline);
      return clickAt(driver, points[points.size() / 2]);
    }
  return false;
}

bool dragOverLines(Driver& driver, int first, int last) {
  TextPane& pane = driver->workspace().source().pane();
  pane.revealLine(first);
  const auto middleOf = [&](int line) {
    return pane.cursorRect(QTextCursor(pane.document()->findBlockByNumber(line - 1))).center() +
           QPoint(30, 0);
  };
  QTest::mouseClick(pane.viewport(), Qt::LeftButton, {}, middleOf(first));
  QTest::mouseClick(pane.viewport(), Qt::LeftButton, Qt::ShiftModifier, middleOf(last));
  return pane.isVisible() && driver.settle();
}

bool goTo(Driver& driver, size_t step) {
  driver->session().goTo(step);
  return driver.settle();
}

bool openAtEnd(Driver& driver, const QString& path, const char* module = nullptr) {
  StartingPoint point{.step = "last"};
  if (module != nullptr) point.module = module;
  driver->session().open(path, point);
  return driver.settle() && driver->session().complete();
}

bool openBoth(Driver& driver, const char* first, const char* second) {
  if (!driver.open(dumpPath(first)) || !driver.choose("Compare with File") ||
      !driver.answer(dumpPath(second)))
    return false;
  return driver->workspace().compare().isVisible();
}

// The title, then a line for each row.
QString textOf(Driver& driver, const QString& view) {
  const auto& sheet = dynamic_cast<const RowSheet&>(*driver.named<SheetView>(view).sheet());
  QStringList lines{sheet.title()};
  for (int64_t row = 0; row < sheet.rowCount(); ++row) lines << sheet.cells(row).join('|');
  return lines.join('\n');
}

}  // namespace

#define VERIFY_SAYS(text, ...)            \
  for (const char* words : {__VA_ARGS__}) \
  QVERIFY2((text).contains(words), qPrintable(words + ("\nis not in\n" + (text))))

// What users ask of a dump's instructions, each done in the window from start to end.
class LineageTasksTest : public QObject {
  Q_OBJECT

  QTemporaryDir norm_;  // with its program and the visualiser's records

 private Q_SLOTS:
  void initTestCase() {
    copyDump("gpu_norm", norm_.path().toStdString());
    addVisualiserPage(norm_.path().toStdString());
  }

  void whyIsMyLayernormOneKernelAndMySoftmaxFour() {
    Driver driver;
    QVERIFY(openAtEnd(driver, norm_.path()));
    QVERIFY(dragOverLines(driver, 22, 23));
    for (const char* name : {"fusion.5", "input_reduce_fusion", "loop_exponential_fusion",
                             "input_reduce_fusion.2", "loop_divide_fusion"})
      QVERIFY2(driver.selectedNames().contains(name), qPrintable(driver.selectedNames().join(' ')));
    const QString text = inspected(driver);
    VERIFY_SAYS(text, "Begun by triton-softmax-rewriter (0037)", "No valid tilings found",
                "fusion into output of a reduce fusion would create a loop fusion",
                "us with fusion.8 fused into");
    QCOMPARE(text.count("Made by priority-fusion (0047)"), 4);
    QCOMPARE(text.count("Not fused."), 6);
    QVERIFY(!text.contains("logged nothing"));
  }

  void whyWereTheseTwoNotFused() {
    Driver driver;
    QVERIFY(openAtEnd(driver, norm_.path()));
    QVERIFY(clickEdge(driver, "loop_add_fusion", "input_reduce_fusion.1"));
    VERIFY_SAYS(inspected(driver), "Not fused.", "priority-fusion", "257.949738 us", "27.6135 us",
                "multi_output_fusion", "due to: will execute slower if fused",
                "put into words · xla.slower", "quoted verbatim · xla.not-fused");

    QVERIFY(openAtEnd(driver, dumpPath("cpu_convnet"), "module_0006"));
    QVERIFY(driver.select({"wrapped_reduce", "reduce_log_fusion"}));
    VERIFY_SAYS(inspected(driver), "XLA logged nothing");
  }

  void whichPassAddedThisTransposeAndForWhom() {
    Driver driver;
    QVERIFY(openAtEnd(driver, dumpPath("gpu_decode"), "jit_whiten"));
    QVERIFY(clickNode(driver, "wrapped_transpose") && driver.press(Qt::Key_H));
    VERIFY_SAYS(inspected(driver), "fusion-wrapper (0045)", "transpose.1.0 is the new name",
                "transpose.1 is made from copy.1", "layout-assignment (0015)",
                "most likely for triangular_solve.1", "inferred");

    QVERIFY(goTo(driver, 15));
    QCOMPARE(driver.selectedNames(), QStringList{"copy.1"});
    QCOMPARE(nodeCalled(*canvasOf(driver).scene(), "tanh.1")->mark, Mark::Changed);
    QCOMPARE(driver.comparison().layouts.size(), 12);
    for (const LayoutChange& change : driver.comparison().layouts) {
      const Step& step = *driver.comparison().step;
      VERIFY_SAYS(QString::fromStdString(step.describe(step.decisions.at(change.decision.value()))),
                  "triangular", "This is inferred");
    }
    driver->workspace().setCurrentIndex(Workspace::Layouts);
    QVERIFY(driver.settle() && driver->workspace().layouts().sheet());
  }

  void whyIsMyCacheCopiedAndHowOften() {
    Driver driver;
    QVERIFY(openAtEnd(driver, dumpPath("gpu_decode"), "jit_decode"));
    QVERIFY(clickNode(driver, "copy.14"));
    VERIFY_SAYS(inspected(driver), "outside every loop, so it runs once",
                "parameter cache.1 (8.00 MiB), which is not donated", "copy-insertion (0069)",
                "copy.14 is made from copy.11", "No pass that XLA dumped",
                "each of 16 trips, has no copy");
  }

  void whatDidCheckpointAndDonationBuyAndCost() {
    Driver driver;
    QVERIFY(openBoth(driver, "gpu_mlp_plain", "gpu_mlp_remat"));
    VERIFY_SAYS(textOf(driver, "Options and figures of both"), "Memory allocated|680 MiB|268 MiB",
                "Launches|47|55", "Matrix products|23|27", "Copy thunks|0|7");
    const QString kernels = textOf(driver, "Kernels in pairs");
    VERIFY_SAYS(kernels, "8 recomputed", "recomputed|once: gemm_fusion_dot_general.");
    QCOMPARE(kernels.count("added||copy."), 7);

    QTest::mouseClick(driver.named<SheetView>("Kernels in pairs").viewport(), Qt::LeftButton, {},
                      QPoint(200, static_cast<int>(RowSheet::middleOf(0))));
    QVERIFY(driver.settle());
    QCOMPARE(driver.selectedNames(), QStringList{"gemm_fusion_dot_general.35"});

    QVERIFY(openBoth(driver, "gpu_mlp_remat", "gpu_mlp_plain"));
    VERIFY_SAYS(textOf(driver, "Kernels in pairs"), "8 not-recomputed",
                "not-recomputed|gemm_fusion_dot_general.35|once: gemm_fusion_dot_general.29");
  }

  void whatHappenedToThisInstruction() {
    const std::map<size_t, QStringList> names{{0, {"rsqrt.1", "reduce_sum.39"}},
                                              {18, {"rsqrt.0", "reduce_sum.39"}},
                                              {37, {"rsqrt.3", "reduce_sum.39"}},
                                              {47, {"rsqrt.5", "reduce_sum.39.1"}},
                                              {83, {"rsqrt.5", "reduce_sum.39.1.clone.1"}}};
    Driver driver;
    QVERIFY(openAtEnd(driver, norm_.path()) && goTo(driver, 0));
    QVERIFY(driver.select({"rsqrt.1"}) && driver.press(Qt::Key_H));
    VERIFY_SAYS(inspected(driver), "rsqrt.0 is made from rsqrt.1, as f32[2048]{0} rsqrt. certain",
                "rsqrt.3 is made from rsqrt.0", "rsqrt.5 is made from rsqrt.3");
    QVERIFY(driver.select({"rsqrt.1", "reduce_sum.39"}));
    for (const Qt::Key key : {Qt::Key_J, Qt::Key_K}) {
      for (size_t last = SIZE_MAX; std::exchange(last, driver.comparison().index) != last;) {
        QCOMPARE(driver.selectedNames().size(), 2);
        if (names.contains(last)) QCOMPARE(driver.selectedNames(), names.at(last));
        QVERIFY(driver.press(key));
      }
      QCOMPARE(driver.selectedNames(), names.at(key == Qt::Key_J ? 83 : 0));
    }
  }

  void oneSlideOfMultiOutputFusion() {
    Driver driver;
    QVERIFY(openAtEnd(driver, norm_.path()) && goTo(driver, 50));
    QVERIFY(driver.choose("Only What Changed"));
    const Scene &before = *canvasOf(driver, Side::Before).scene(),
                &after = *canvasOf(driver).scene();
    QCOMPARE(nodeCalled(before, "fusion.11")->mark, Mark::Removed);
    QCOMPARE(nodeCalled(after, "fusion.15")->mark, Mark::Changed);
    QVERIFY(nodeCalled(before, "fusion.15") && !nodeCalled(after, "fusion.11"));
    QVERIFY(!nodeCalled(before, "fusion.5") && !nodeCalled(after, "fusion.5"));
    const auto across = [&](Side side, const QString& name) {
      const GraphCanvas& canvas = canvasOf(driver, side);
      return canvas.toWidget(nodeCalled(*canvas.scene(), name)->box.center()).x();
    };
    QVERIFY(std::abs(across(Side::Before, "fusion.13") - across(Side::After, "fusion.13")) <
            nodeCalled(after, "fusion.13")->box.width() / 2);
    // The two reductions do not swap sides.
    QCOMPARE(across(Side::Before, "fusion.15") < across(Side::Before, "fusion.11"),
             across(Side::After, "get-tuple-element") < across(Side::After, "get-tuple-element.1"));
    QVERIFY(canvasOf(driver).zoom() > 0.8);  // so that its text can be read

    QVERIFY(goTo(driver, 7));
    QVERIFY(nodeCalled(*canvasOf(driver).scene(), "mul.19")->dead);
    QVERIFY(!nodeCalled(*canvasOf(driver).scene(), "mul.0")->dead);
  }

  void whatDidThisFlagChange() {
    Driver driver;
    QVERIFY(openBoth(driver, "gpu_norm", "gpu_norm_no_mof"));
    VERIFY_SAYS(textOf(driver, "Options and figures of both"),
                "xla_disable_hlo_passes|default|multi_output_fusion", "Launches|8|9");
    VERIFY_SAYS(textOf(driver, "Passes in pairs"), "The graphs part at multi_output_fusion",
                "multi_output_fusion|fusion|step 50, 86 instrs|–|they part here",
                "step 53, 85 instrs|step 51, 85 instrs");
    driver.named<QTabWidget>("Pairs").setCurrentIndex(1);
    QVERIFY(driver.settle());
    QVERIFY(driver.click(*driver->workspace().compare().findChild<QPushButton*>()));
    QCOMPARE(driver.comparison().after.index, 50);
    QCOMPARE(driver.comparison().before.index, 52);
    QVERIFY(!driver.comparison().diff.empty());
  }
};

HLOSCOPE_SUITE(LineageTasksTest)
#include "lineage_tasks_test.moc"
