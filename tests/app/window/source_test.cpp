#include <sys/stat.h>
#include <QDir>

#include "tests/app/window/panes.h"
#include "tests/support/suite.h"
#include "views/source/source_view.h"

namespace hloscope::test {
namespace {

using namespace views;

constexpr const char* kProgram =
    "import jax\r\ndef f(x):\r\n\te = jnp.exp(x)\r\n\tunused = x * x\r\n\treturn -e\r\n";

QByteArray moduleFrom(const QString& file) {
  return QString(R"(HloModule f
ENTRY main {
  x = f32[256] parameter(0)
  e = f32[256] exponential(x), metadata={source_file="%1" source_line=3}
  unused = f32[256] multiply(x, x), metadata={source_file="%1" source_line=4}
  ROOT n = f32[256] negate(e), metadata={source_file="%1" source_line=5}
})")
      .arg(file)
      .toUtf8();
}

}  // namespace

class SourceTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void cleanupTestCase() { QVERIFY(waitForBackgroundWork(std::chrono::minutes(2))); }

  void linesAndInstructionsAreLinkedBothWays() {
    Driver app;
    QVERIFY(QDir(app.pathOf("")).mkdir("pkg"));
    app.write("pkg/model.py", kProgram);
    QVERIFY(app.open(app.write("f.hlo", moduleFrom("/elsewhere/pkg/model.py"))));
    SourceView& source = app->workspace().source();
    QVERIFY(source.isVisible() && app->workspace().graph().isVisible());
    QCOMPARE(source.pane().listing()->lines[2].text, "    e = jnp.exp(x)");

    QVERIFY(clickLine(app, source.pane(), 3));
    QVERIFY(clickLine(app, source.pane(), 5, Qt::ControlModifier));
    QCOMPARE(app.selectedNames(), (QStringList{"e", "n"}));
    QVERIFY(app.press(Qt::Key_G, Qt::ShiftModifier));
    QCOMPARE(source.status(), "Lines 3, 5: 1 instruction at this step.");
    QCOMPARE(app.comparison().find(app->selection().primary())->op, Op::Fusion);
    QVERIFY(clickLine(app, source.pane(), 4));
    QCOMPARE(source.status(), "Line 4: in the input HLO, but nothing at this step names it.");
    QVERIFY(clickLine(app, source.pane(), 1));
    QCOMPARE(source.status(), "Line 1: not in the input HLO.");
    QVERIFY(app.select({"n"}));
    QCOMPARE(source.status(), "Line 5 made the selection.");
    QVERIFY(app.press(Qt::Key_S) && !source.isVisible());
    QVERIFY(app.press(Qt::Key_2) && clickLink(app, "model.py:5") && source.isVisible());
  }

  void theSourceGivesWayToTwoGraphsUnlessItWasAskedFor() {
    Driver app;
    QVERIFY(app.open(app.write("f.hlo", moduleFrom(app.write("model.py", kProgram)))));
    const SourceView& source = app->workspace().source();
    QVERIFY(source.isVisible());
    QVERIFY(app.stepTo("dce") && !source.isVisible());
    QVERIFY(app.press(Qt::Key_S) && app.stepTo("priority-fusion") && source.isVisible());
  }

  void aFileThatIsNotThereCanBeLocated() {
    Driver app;
    QVERIFY(app.open(app.write("f.hlo", moduleFrom("C:\\\\src\\\\lost_model.py"))));
    SourceView& source = app->workspace().source();
    QVERIFY(!source.isVisible() && app.press(Qt::Key_S));
    QVERIFY(source.notice().message().contains("lost_model.py is no Python file"));
    QVERIFY(app.choose("Locate Source") && app.answer(app.write("renamed.py", kProgram)));
    QVERIFY2(!source.notice().isVisible(), qPrintable(source.notice().message()));
    QVERIFY(clickLine(app, source.pane(), 3));
    QCOMPARE(app.selectedNames(), QStringList{"e"});
  }

  void onlyRegularPythonFilesOfModestSizeAreRead() {
    Driver app;
    QCOMPARE(mkfifo(qPrintable(app.pathOf("pipe.py")), 0600), 0);
    QVERIFY(QDir(app.pathOf("")).mkdir("folder.py"));
    QVERIFY(QFile::link(app.write("notes.txt", kProgram), app.pathOf("link.py")));
    app.write("large.py", QByteArray(5 << 20, '#'));
    app.write("binary.py", QByteArray("a\0b", 3));
    const SourceView& source = app->workspace().source();
    for (const char* name :
         {"pipe.py", "folder.py", "notes.txt", "link.py", "large.py", "binary.py"}) {
      QVERIFY(app.open(app.write("f.hlo", moduleFrom(app.pathOf(name)))));
      if (!source.isVisible()) QVERIFY(app.press(Qt::Key_S));
      QVERIFY2(!source.pane().listing() && source.notice().message().contains(name), name);
    }
    app.write("short.py", "pass\n");
    QVERIFY(app.open(app.write("f.hlo", moduleFrom("short.py"))));
    QVERIFY(source.pane().listing() && source.notice().message().contains("may have changed"));
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::SourceTest)
#include "source_test.moc"
