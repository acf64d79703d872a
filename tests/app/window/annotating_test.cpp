#include <QClipboard>
#include <QComboBox>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QProcess>
#include <QTableView>
#include <QToolButton>

#include "app/window/export_dialog.h"
#include "tests/app/window/driver.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"
#include "tests/views/svg_text.h"
#include "views/annotations/annotation_model.h"
#include "views/annotations/annotation_overlay.h"
#include "views/decisions/decision_view.h"

namespace hloscope::test {

using views::Side;

// Annotations and the export dialog, worked as a user would.
class AnnotatingTest : public QObject {
  Q_OBJECT

  static const views::Annotations& all(Driver& app) { return app->session().annotations().all(); }
  static views::GraphCanvas& canvas(Driver& app) {
    return app->workspace().graph().canvas(Side::After);
  }
  static const std::vector<views::PlacedAnnotation>& placed(Driver& app, Side side = Side::After) {
    return app->findChild<views::AnnotationOverlay*>()->layer(side).items;
  }

  static bool closed(Driver& app) {
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    app->activateWindow();
    return QTest::qWaitForWindowActive(&app.window()) && app.settle();
  }

  // Into the editor that is open.
  static bool type(Driver& app, const QString& text) {
    auto& field = app.named<QPlainTextEdit>("Text of the annotation");
    QTest::keyClicks(&field, text);
    QTest::keyClick(&field, Qt::Key_Return);
    return closed(app);
  }

  static bool addNote(Driver& app, const std::string& name, const QString& text) {
    return app.select({name}) && app.press(Qt::Key_T, Qt::ControlModifier) && type(app, text);
  }

  static void movePointer(QWidget& widget, const QPoint& point, Qt::MouseButtons buttons = {}) {
    QMouseEvent move(QEvent::MouseMove, point, widget.mapToGlobal(point), Qt::NoButton, buttons,
                     {});
    QCoreApplication::sendEvent(&widget, &move);
  }

  // Points at a row, and clicks the button that appears there. Returns the callout's text.
  static QString callOut(Driver& app, QAbstractScrollArea& list, const QPoint& point) {
    const size_t before = all(app).size();
    movePointer(*list.viewport(), point);
    auto* button = list.viewport()->findChild<QToolButton*>();
    if (!button->isVisible() || !app.click(*button) || all(app).size() != before + 1) return {};
    const bool seen =
        canvas(app).isVisible() && placed(app).size() + placed(app, Side::Before).size() == 1;
    return seen ? QString::fromStdString(all(app).back().text) : QString();
  }

  static ExportDialog& dialog(Driver& app) { return *app->findChild<ExportDialog*>(); }

  const QString moments_ = workloadPath("mean_variance", "full");

 private Q_SLOTS:
  void cleanupTestCase() { QVERIFY(views::waitForBackgroundWork(std::chrono::minutes(2))); }

  void aNoteFollowsItsInstructionThroughEveryPassAndBranch() {
    Driver app;
    QVERIFY(app.open(moments_) && addNote(app, "square.2", "Squares it"));
    QVERIFY(app.choose("Clear Selection"));
    for (size_t step = SIZE_MAX;
         std::exchange(step, app.comparison().index) != app.comparison().index;) {
      QCOMPARE(placed(app).size() + (canvas(app).scene()->comparison()->diff.empty()
                                         ? 0
                                         : placed(app, Side::Before).size()),
               1U);
      QVERIFY(app.press(Qt::Key_J));
    }
    const InstrId square = app.comparison().after.module->findInstruction("square.2").value();
    QCOMPARE(placed(app).at(0).nodes, std::vector{canvas(app).scene()->nodeOf(square)});
    app->session().setDevice("a100");
    QVERIFY(app.settle());
    QCOMPARE(placed(app).size(), 1U);
    // The branch and the note are on one stack.
    QVERIFY(app.press(Qt::Key_Z, Qt::ControlModifier) && all(app).size() == 1);
    QVERIFY(app.press(Qt::Key_Z, Qt::ControlModifier) && all(app).empty() && placed(app).empty());
    QVERIFY(app.press(Qt::Key_Y, Qt::ControlModifier) && placed(app).size() == 1);
    app->session().reload();
    QVERIFY(app.settle() && placed(app).size() == 1);
    QVERIFY(app.open(kTourPath) && all(app).empty());
  }

  void everyKindIsAddedEditedAndRemovedByKeyboard() {
    Driver app;
    QVERIFY(app.open(moments_) && app.select({"square.2", "reduce_sum.15"}));
    QVERIFY(app.press(Qt::Key_H, Qt::ControlModifier) && app.press(Qt::Key_L, Qt::ControlModifier));
    QVERIFY(app.press(Qt::Key_G, Qt::ControlModifier) && type(app, "The second moment"));
    QVERIFY(app.choose("Caption…") && type(app, "<b>Two</b> moments"));
    QVERIFY(app.says("<b>Two</b> moments"));
    QCOMPARE(placed(app).size(), 3U);
    QVERIFY(placed(app)[0].halos.size() == 2 && !placed(app)[1].arrow.empty() &&
            !placed(app)[2].frame.isEmpty());

    QVERIFY(app.press(Qt::Key_F4, Qt::ShiftModifier) && app.press(Qt::Key_F2) &&
            type(app, "Renamed"));
    QCOMPARE(placed(app)[2].lines, QStringList("Renamed"));
    const QPointF was = placed(app)[2].label.center();
    QVERIFY(app.press(Qt::Key_Up) && app.press(Qt::Key_Up) && all(app)[2].offset);
    QVERIFY(placed(app)[2].label.center() != was);
    QVERIFY(app.press(Qt::Key_Delete) && all(app).size() == 3 && placed(app).size() == 2);
    QVERIFY(app.choose("Show Annotations") && placed(app).empty() && !app.says("moments"));
  }

  void aNoteThatIsDroppedOnANodeStepsAside() {
    Driver app;
    QVERIFY(app.open(moments_) && addNote(app, "square.2", "Squares it"));
    views::GraphCanvas& pane = canvas(app);
    const QRectF node = placed(app).at(0).targets.at(0);
    const QPoint from = pane.toWidget(placed(app)[0].label.center()).toPoint();
    const QPoint to = pane.toWidget(node.center()).toPoint();
    QVERIFY(pane.stage().contains(from));
    QTest::mousePress(&pane, Qt::LeftButton, {}, from);
    movePointer(pane, to, Qt::LeftButton);
    QTest::mouseRelease(&pane, Qt::LeftButton, {}, to);
    QVERIFY(app.settle());
    QVERIFY(std::abs(all(app)[0].offset.value().x) <= 3 &&
            !placed(app).at(0).label.intersects(node));
    QCOMPARE(app.selectedNames(), QStringList("square.2"));

    QTest::mouseDClick(&pane, Qt::LeftButton, {},
                       pane.toWidget(placed(app)[0].label.center()).toPoint());
    QVERIFY(type(app, "Edited") && all(app)[0].text == "Edited");
  }

  void oneClickMakesACallout() {
    Driver app;
    QVERIFY(app.open(workloadPath("gpt2_block", "small")) && app.stepTo("layout-assignment"));
    app->workspace().setCurrentIndex(Workspace::Layouts);
    QVERIFY(app.settle());
    QVERIFY(callOut(app, app->workspace().layouts(), {100, 90}).contains(" → "));

    QVERIFY(app.stepTo("priority-fusion") && placed(app).empty());
    auto& decisions = *app->findChild<views::DecisionView*>()->findChild<QTableView*>();
    const QString reason = decisions.indexAt({100, 5})
                               .siblingAtColumn(views::DecisionModel::Sentence)
                               .data()
                               .toString();
    const QString quote = callOut(app, decisions, {100, 5});
    QVERIFY2(quote.contains(reason) && quote.contains("(hloscope, "), qPrintable(quote));

    QVERIFY(app.choose("Last Pass"));
    app->workspace().setCurrentIndex(Workspace::Kernels);
    QVERIFY(app.settle());
    QVERIFY(callOut(app, *app->workspace().kernels().findChild<QTableView*>(), {100, 5})
                .endsWith("estimated for the NVIDIA H100"));
  }

  void theDialogAndTheCommandDrawTheSamePicture() {
    Driver app;
    QVERIFY(app.open(moments_) && addNote(app, "x.1", "Read four times"));
    QVERIFY(app.stepTo("multi-output-fusion") && app.choose("Clear Selection") &&
            app.choose("Export…"));
    const QImage first = dialog(app).preview();
    app.named<QComboBox>("Show").setCurrentText("Only what changed");
    app.named<QComboBox>("Preset").setCurrentText("Slide, 16:9");
    QVERIFY(app.settle() && !first.isNull());
    QCOMPARE(dialog(app).preview().size(), QSize(1500, 844));
    dialog(app).accept();
    QVERIFY(app.answer(app.pathOf("window")));

    const QString notes = app.write("notes.json", views::annotationsToJson(all(app)).c_str());
    QCOMPARE(QProcess::execute(programPath("hloscope").c_str(),
                               {"export", moments_, "-o", app.pathOf("command.svg"), "--view",
                                "diff", "--step", "multi-output-fusion", "--only-changes",
                                "--preset", "slide", "--annotations", notes}),
             0);
    QFile window(app.pathOf("window.svg")), command(app.pathOf("command.svg"));
    QVERIFY(window.open(QFile::ReadOnly) && command.open(QFile::ReadOnly));
    QCOMPARE(window.readAll(), command.readAll());
    QVERIFY(svgTexts(window.fileName()).join(' ').contains("Read four times"));
  }

  void aSelectionGoesToTheClipboard() {
    Driver app;
    QVERIFY(app.open(moments_) && app.select({"square.2", "reduce_sum.15"}) &&
            app.choose("Export…"));
    app.named<QComboBox>("Show").setCurrentText("The selection");
    QTest::keyClick(&dialog(app), Qt::Key_C, Qt::AltModifier);
    QTRY_VERIFY(app->findChild<ExportDialog*>() == nullptr);
    QVERIFY(closed(app));
    const QMimeData& data = *QGuiApplication::clipboard()->mimeData();
    const QByteArray svg = data.data("image/svg+xml");
    QVERIFY(data.hasImage() && svg.contains(">square.2<") && !svg.contains(">x.1<"));
  }

  void aWalkthroughHasTheNotes() {
    Driver app;
    QVERIFY(app.open(moments_) && addNote(app, "x.1", "Read four times"));
    QVERIFY(app.choose("Export a Walkthrough…") && app.answer(app.pathOf("steps")));
    QFile page(app.pathOf("steps.html"));
    QVERIFY(page.open(QFile::ReadOnly) && page.readAll().contains("Read four times"));
    app->exportTo(app.pathOf("missing/a.pdf"));
    QVERIFY(app.settle() && app.says("Cannot export"));
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::AnnotatingTest)
#include "annotating_test.moc"
