#include <QDir>
#include <QStandardPaths>

#include "tests/app/window/panes.h"
#include "tests/support/suite.h"
#include "views/text/text_editor.h"

namespace hloscope::test {
namespace {

using namespace views;

constexpr const char* kChain = R"(HloModule chain
ENTRY main {
  x = f32[256] parameter(0)  // été
  e = f32[256] exponential(x)
  ROOT n = f32[256] negate(e)
}
)";

// Through the window, whose one-letter keys must leave the editor alone.
bool retype(Driver& app, const QString& old, std::string_view text) {
  EditPane& pane = app->workspace().editor().pane();
  pane.moveCursor(QTextCursor::Start);
  if (!pane.hasFocus() || !pane.find(old)) return false;
  for (const char c : text) QTest::keyClick(app->windowHandle(), c);
  return true;
}

}  // namespace

class EditorTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  // The driver has moved this folder to a temporary one.
  void init() {
    QDir(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/hloscope/drafts")
        .removeRecursively();
  }
  void cleanupTestCase() {
    init();
    QVERIFY(waitForBackgroundWork(std::chrono::minutes(2)));
  }

  void errorsAreMarkedAsTheUserTypesAndTheTextIsApplied() {
    Driver app;
    QVERIFY(app.open(app.write("chain.hlo", kChain)) && app.press(Qt::Key_E));
    const TextEditor& editor = app->workspace().editor();
    QCOMPARE(editor.pane().text(), QString::fromUtf8(kChain));
    QVERIFY(!editor.unsaved() && retype(app, "negate(e)", "abs(jk)"));
    QTRY_VERIFY_WITH_TIMEOUT(editor.verdict().message().startsWith("Line 5: "), 60'000);
    QCOMPARE(editor.pane().extraSelections().at(0).cursor.selectedText(), "jk");
    QCOMPARE(app.comparison().index, 0U);

    QVERIFY(retype(app, "jk", "e"));
    QTRY_VERIFY_WITH_TIMEOUT(editor.verdict().message().startsWith("No errors"), 60'000);
    QVERIFY(editor.pane().extraSelections().empty());
    QVERIFY(app.press(Qt::Key_Return, Qt::ControlModifier));
    const Module& module = *app.comparison().after.module;
    QCOMPARE(module.root(module.header.entry).op, Op::Abs);

    QVERIFY(editor.unsaved() && app.press(Qt::Key_S, Qt::ControlModifier));
    QVERIFY(app.answer(app.pathOf("mine")) && !editor.unsaved());
    QFile saved(app.pathOf("mine.hlo"));
    QVERIFY(saved.open(QFile::ReadOnly));
    QCOMPARE(saved.readAll(), QByteArray(kChain).replace("negate", "abs"));
  }

  void aLaterStepIsEditedAsPrinted() {
    Driver app;
    QVERIFY(app.open(app.write("chain.hlo", kChain)) && app.stepTo("priority-fusion"));
    QVERIFY(app.press(Qt::Key_E));
    const TextEditor& editor = app->workspace().editor();
    QVERIFY(editor.pane().text().contains(" fusion("));
    QVERIFY(editor.verdict().message().startsWith("No errors"));
    QVERIFY(app.choose("Close Editor") && !editor.isOpen() && !editor.isVisible());
  }

  void nothingTypedIsLostBySteppingReloadingOrClosing() {
    const QString typed = QString::fromUtf8(kChain).replace("negate", "oops");
    {
      Driver app;
      QVERIFY(app.open(app.write("chain.hlo", kChain)) && app.press(Qt::Key_E));
      QVERIFY(retype(app, "negate", "oop"));
      for (const char* command :
           {"Apply Edits", "Last Pass", "Reload", "Edit This Step", "Close Editor"})
        QVERIFY2(app.choose(command), command);
      app->session().close();
      QVERIFY(app.open(kTourPath) && app.choose("Edit This Step") && retype(app, "oop", "oops"));
      QCOMPARE(app->workspace().editor().pane().text(), typed);
      // While this window has the draft, no other takes it.
      QVERIFY(app.choose("Graph"));
      Driver other;
      QVERIFY(!other->workspace().editor().isOpen());
    }
    {
      Driver app;
      const TextEditor& editor = app->workspace().editor();
      QVERIFY(editor.unsaved());
      QCOMPARE(editor.pane().text(), typed);
      QVERIFY(app.open(kTourPath) && app.choose("Close Editor") && editor.isOpen());
      QVERIFY(clickButton(app, editor.notice()) && !editor.isOpen());
    }
    Driver app;
    QVERIFY(!app->workspace().editor().isOpen());
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::EditorTest)
#include "editor_test.moc"
