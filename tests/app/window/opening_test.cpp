#include <QApplication>
#include <QClipboard>
#include <QMimeData>
#include <QTableView>
#include <QTreeWidget>
#include <QWindow>

#include "app/window/search_box.h"
#include "tests/app/window/driver.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"
#include "tests/views/svg_text.h"
#include "views/decisions/decision_view.h"
#include "views/inspector/inspector.h"
#include "views/warnings/warning_view.h"

namespace hloscope::test {
namespace {

using views::Side;

constexpr const char* kTwoModules =
    "HloModule first\nENTRY e {\n  ROOT x = f32[4] parameter(0)\n}\n"
    "HloModule second\nENTRY e {\n  x = f32[4] parameter(0)\n  ROOT y = f32[4] abs(x)\n}\n";

// Each of these would lead a view or an analysis outside an array.
constexpr const char* kIllTyped = R"(HloModule ill_typed
body {
  a = f32[4] parameter(0)
  b = f32[4] parameter(1)
  ROOT c = f32[4] add(a, b)
}
ENTRY main {
  x = f32[4] parameter(0)
  few = f32[4] fusion(x), kind=kLoop, calls=body
  part = f32[4] get-tuple-element(few), index=7
  turned = f32[4,4] transpose(part), dimensions={5,9}
  ROOT product = f32[] dot(turned, x), lhs_contracting_dims={8}, rhs_contracting_dims={3}
}
)";

constexpr const char* kFragment =
    "%k = f32[4]{0} fusion(%left, f32[4]{0} %right), kind=kLoop, calls=%missing\n"
    "%w = f32[4]{0} while(%k), condition=%test, body=%step\n";

const views::Scene& sceneOf(Driver& app) {
  return *app->workspace().graph().canvas(Side::After).scene();
}

std::string moduleName(Driver& app) { return app.comparison().after.module->header.name; }

bool paste(Driver& app, const QString& text) {
  QGuiApplication::clipboard()->setText(text);
  return app.press(Qt::Key_V, Qt::ControlModifier);
}

bool drop(Driver& app, const QMimeData& data) {
  const Qt::DropActions offered = Qt::CopyAction | Qt::MoveAction;
  QDragEnterEvent enter({600, 300}, offered, &data, Qt::LeftButton, Qt::ShiftModifier);
  QDropEvent drop({600, 300}, offered, &data, Qt::LeftButton, Qt::ShiftModifier);
  QCoreApplication::sendEvent(app->windowHandle(), &enter);
  QCoreApplication::sendEvent(app->windowHandle(), &drop);
  return app.settle() && drop.isAccepted() && drop.dropAction() == Qt::CopyAction;
}

}  // namespace

// The ways into the window, and what it makes of modules that no pass can take.
class OpeningTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void cleanupTestCase() { QVERIFY(views::waitForBackgroundWork(std::chrono::minutes(2))); }

  void pastedTextOpensFromAnyTab() {
    Driver app;
    QVERIFY(paste(app, QString("See:\n```\n%1```").arg(kTwoModules)));
    QCOMPARE(moduleName(app), "first");
    QCOMPARE(app->session().source()->name, "pasted text");
    QVERIFY(app.press(Qt::Key_2));
    app->workspace().text().pane(Side::After).setFocus();
    QVERIFY(paste(app, kIllTyped));
    QCOMPARE(moduleName(app), "ill_typed");
  }

  void aBadPasteLeavesTheWorkAlone() {
    Driver app;
    QVERIFY(app.open(kTourPath) && paste(app, "hello there"));
    QVERIFY(app->notice().message().startsWith("pasted text:1:1: error: "));
    QVERIFY(paste(app, ""));
    QVERIFY(app->notice().message().contains("clipboard"));
    QCOMPARE(app->session().path(), kTourPath);
  }

  void theSearchBoxKeepsItsOwnPaste() {
    Driver app;
    QVERIFY(app.open(kTourPath) && app.press(Qt::Key_Slash) && paste(app, "op=dot"));
    QCOMPARE(app->findChild<SearchBox*>()->text(), "op=dot");
    QVERIFY(!app->notice().isVisible());
  }

  void textAndPackedFilesCanBeDroppedButNotLinks() {
    Driver app;
    QMimeData text, file, link;
    text.setText(kTwoModules);
    QVERIFY(drop(app, text));
    QCOMPARE(app->session().source()->name, "dropped text");
    file.setUrls({QUrl::fromLocalFile(sourcePath("tests/core/data/protos/devices.pb.xz").c_str())});
    QVERIFY(drop(app, file) && app.press(Qt::Key_2));
    QCOMPARE(moduleName(app), "devices");
    QVERIFY(app->workspace().text().pane(Side::After).toPlainText().contains("all-gather(%x)"));
    link.setUrls({QUrl("https://example.invalid/m.hlo")});
    QVERIFY(!drop(app, link));
    QCOMPARE(moduleName(app), "devices");
  }

  void severalModulesGetAChooser() {
    Driver app;
    auto& chooser = app.named<QTreeWidget>("Modules");
    QVERIFY(app.open(app.write("two.hlo", kTwoModules)));
    QVERIFY(chooser.isVisible());
    QCOMPARE(chooser.topLevelItem(1)->text(0), "2  second");
    QCOMPARE(chooser.topLevelItem(1)->text(1), "2");
    QTest::keyClick(&chooser, Qt::Key_Down);
    QVERIFY(app.settle());
    QCOMPARE(moduleName(app), "second");
    QCOMPARE(app->session().steps().back()->module->header.name, "second");
    QVERIFY(app.press(Qt::Key_F5));
    QCOMPARE(moduleName(app), "second");
    QCOMPARE(chooser.currentIndex().row(), 1);
    QVERIFY(app.open(kTourPath));
    QVERIFY(!chooser.isVisible());
  }

  void aWarningLeadsToItsInstructionAndItsLine() {
    Driver app;
    QVERIFY(app.open(app.write("ill.hlo", kIllTyped)));
    QTableView& table = app->warnings().table();
    QVERIFY(table.isVisible());
    const QModelIndex row = table.model()->index(1, 0);
    QCOMPARE(row.data(), "line 10");
    QTest::mouseClick(table.viewport(), Qt::LeftButton, {}, table.visualRect(row).center());
    QCOMPARE(app.comparison().find(app->selection().primary())->name, "part");
    QTest::keyClick(&table, Qt::Key_Return);
    QVERIFY(app.settle());
    QVERIFY(app->workspace().text().pane(Side::After).isVisible());
    QVERIFY(app.open(kTourPath));
    QVERIFY(!table.isVisible());
  }

  void anUnverifiedModuleIsDrawnButNotAnalysed() {
    Driver app;
    for (const auto& [text, flaw] :
         {std::pair(kIllTyped, "ill-typed"), {kFragment, "a fragment"}}) {
      QVERIFY(app.open(kTourPath) && app.press(Qt::Key_5) && paste(app, text));
      QVERIFY(app.says(QString("No passes run, because this module is ") + flaw));
      QCOMPARE(app->session().steps().size(), 1U);
      QCOMPARE(app->session().timeline().index(0, views::TimelineModel::Peak).data(), "–");
      for (const Qt::Key key : {Qt::Key_O, Qt::Key_J, Qt::Key_3, Qt::Key_5, Qt::Key_6})
        QVERIFY(app.press(key));
      QVERIFY(app.press(Qt::Key_R, Qt::ControlModifier));
      QCOMPARE(app->workspace().currentIndex(), Workspace::Graph);
      QVERIFY(!app->runs().busy() && app->runs().runner().failures().empty());

      const views::Inspector& inspector = *app->findChild<views::Inspector*>();
      QVERIFY(!inspector.toPlainText().contains("Peak"));
      const ModulePtr module = app.comparison().after.module;
      for (const CompId computation : module->computations())
        for (const InstrId id : (*module)[computation].instructions) {
          app->selection().select({id});
          QVERIFY(app.press(Qt::Key_U) && app.press(Qt::Key_U));
          QVERIFY(inspector.toPlainText().startsWith((*module)[id].name.c_str()));
          QVERIFY(!inspector.toPlainText().contains("Estimate"));
        }
    }
    QVERIFY(app.open(kTourPath) && app.stepTo("scheduling") && app.press(Qt::Key_5));
    QCOMPARE(app->workspace().currentIndex(), Workspace::Schedule);
    QVERIFY(app->findChild<views::DecisionView*>()->isVisible());
  }

  void standInsAreMarkedAndClaimOnlyWhatTheTextSays() {
    Driver app;
    QVERIFY(paste(app, kFragment));
    QStringList boxes;
    for (const views::SceneNode& node : sceneOf(app).nodes()) {
      QStringList words{node.members[0].instruction->isStandIn() ? "dashed" : "solid"};
      for (const views::SceneLine& line : node.lines) words << line.text;
      boxes << words.join('|');
    }
    boxes.sort();
    QCOMPARE(boxes,
             (QStringList{"dashed|left|not in the text", "dashed|right|not in the text|f32[4]{0}",
                          "solid|k|fusion kLoop|f32[4]{0}", "solid|w|ROOT while|f32[4]{0}"}));
    app->exportTo(app.pathOf("fragment.svg"));
    QVERIFY(app.settle());
    QVERIFY(svgTexts(app.pathOf("fragment.svg")).back().contains("a fragment, as given"));
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::OpeningTest)
#include "opening_test.moc"
