#include <QApplication>
#include <QDockWidget>
#include <QListWidget>
#include <QPushButton>
#include <QWindow>

#include "app/window/document_controller.h"
#include "app/window/lesson_catalogue.h"
#include "app/window/lesson_controller.h"
#include "app/window/presentation.h"
#include "tests/app/window/driver.h"
#include "tests/support/suite.h"
#include "views/common/notice.h"
#include "views/lesson/lesson_pane.h"
#include "views/lesson/prose.h"

namespace hloscope::test {
namespace {

bool openLesson(Driver& app, const QString& name) {
  return app.open(findLesson(name)->path) && app.settle();
}

QString pageText(Driver& app) {
  QStringList all;
  QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
  for (const views::Prose* each : app->lessons().pane().findChildren<views::Prose*>())
    all << each->toPlainText();
  return all.join('\n');
}

bool isShown(Driver& app, const QString& pane) { return app.named<QDockWidget>(pane).isVisible(); }

bool click(Driver& app, const QString& button) {
  QApplication::processEvents();
  QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
  return app.click(app.named<QAbstractButton>(button));
}

}  // namespace

class LessonTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void everyCueShowsWhatItNames() {
    Driver app;
    QVERIFY(bundledLessons().size() >= 11);
    for (const BundledLesson& bundled : bundledLessons()) {
      QVERIFY(app.choose(bundled.title) && app.settle());
      const document::Lesson lesson = *app->session().input()->document->lesson;
      for (size_t index = 0; index < lesson.cues.size(); ++index) {
        const document::Cue& cue = lesson.cues[index];
        if (cue.run != document::Cue::Run::Nothing) continue;
        Q_EMIT app->lessons().pane().cued(index);
        QVERIFY(app.settle());
        const QByteArray where = QString("%1, line %2").arg(bundled.name).arg(cue.line).toUtf8();
        QVERIFY2(!app->notice().isVisible(), where + app->notice().message().toUtf8());
        QVERIFY2(app->workspace()
                     .tabText(app->workspace().currentIndex())
                     .toLower()
                     .startsWith(cue.view.tab.c_str()),
                 where);
        QVERIFY2(app.selectedNames().size() == std::ssize(cue.view.select), where);
        QVERIFY2(app->session().whereabouts().baseline.has_value() == cue.view.compare.has_value(),
                 where);
      }
      QVERIFY(app->session().timings().empty() && !app->documents().modified());
    }
  }

  void aStudentPredictsVetoesAndMeasures() {
    Driver app;
    auto& lessons = app.named<QListWidget>("Lessons");
    QVERIFY(app.click(lessons, lessons.model()->index(3, 0)) && app.settle());
    QCOMPARE(app->windowTitle(), "Why fusion pays – hloscope");
    QVERIFY(isShown(app, "Lesson") && !isShown(app, "Timeline"));
    QVERIFY(app.press(Qt::Key_PageDown, Qt::ControlModifier));
    QVERIFY(!pageText(app).contains("must still read") && app.comparison().index == 0);
    QVERIFY(click(app, "16 MiB"));
    QVERIFY(app.says("Not quite.") && pageText(app).contains("must still read"));
    QCOMPARE(app.comparison().step->pass, "priority-fusion");
    for (int page = 0; page < 3; ++page) QVERIFY(click(app, "Next page"));
    QVERIFY(click(app, "Run with and without the veto"));
    QTRY_VERIFY_WITH_TIMEOUT(app->session().timings().size() == 2, 300'000);
    QCOMPARE(app.comparison().branch().name, "Veto size, curve");
    QVERIFY(click(app, "Next page") && app.settle());
    QCOMPARE(app->windowTitle(), "Sibling fusion – hloscope");
    QVERIFY(app.open(kTourPath));
    QVERIFY(!isShown(app, "Lesson") && isShown(app, "Timeline"));
  }

  void aSavedLessonGoesOnWhereItWas() {
    Driver mine, theirs;
    QVERIFY(openLesson(mine, "2"));
    mine->lessons().pane().turnTo(1);
    mine->lessons().pane().answer(1);
    QVERIFY(mine.settle());
    mine->documents().saveTo(mine.pathOf("a.hloscope"));
    QVERIFY(mine.settle() && theirs.open(mine.pathOf("a.hloscope")));
    QCOMPARE(pageText(theirs), pageText(mine));
    QVERIFY(theirs.says("Right."));
    QCOMPARE(theirs.comparison().step->pass, "constant-folding");
  }

  void markupStaysText() {
    const views::Prose prose("<b>bold</b> [link](https://example.invalid) ![picture](p.png) `x`",
                             [](const QString& name) { return name == "x"; });
    QVERIFY(prose.toPlainText().contains("<b>bold</b>"));
    const QString html = prose.toHtml();
    QVERIFY(!html.contains("example.invalid") && !html.contains("<img") && html.contains("name:x"));
  }

  void presentingMagnifiesAllAndKeepsTheKeys() {
    Driver app;
    QVERIFY(openLesson(app, "why-fusion-pays"));
    const QSize usual = app->size();
    Presentation& presentation = app->presentation();
    QVERIFY(app.press(Qt::Key_F11));
    QTRY_VERIFY(presentation.active());
    QWidget& stage = *presentation.stage();
    stage.showNormal();
    stage.resize(1920, 1080);
    stage.activateWindow();
    QVERIFY(QTest::qWaitForWindowActive(&stage));
    QTRY_COMPARE(app->size(), QSize(1152, 648));
    QTest::keyClick(stage.windowHandle(), Qt::Key_PageDown, Qt::ControlModifier);
    QCOMPARE(app->lessons().pane().page(), 1);
    QTest::keyClick(stage.windowHandle(), Qt::Key_F11);
    QTRY_VERIFY(!presentation.active());
    QVERIFY(app->isVisible() && app.settle());
    QCOMPARE(app->size().boundedTo(usual), app->size());
    app->activateWindow();
    QVERIFY(QTest::qWaitForWindowActive(&app.window()) &&
            app.press(Qt::Key_PageUp, Qt::ControlModifier));
    QCOMPARE(app->lessons().pane().page(), 0);
    presentation.setActive(true);
    QVERIFY(app->close() && !presentation.active());
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::LessonTest)
#include "lesson_test.moc"
