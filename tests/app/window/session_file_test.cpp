#include <QApplication>
#include <QClipboard>
#include <QDir>
#include <QDropEvent>
#include <QMessageBox>
#include <QMimeData>
#include <QPushButton>
#include <random>

#include "app/document/session_file.h"
#include "app/window/document_controller.h"
#include "app/window/document_recovery.h"
#include "app/window/document_replay.h"
#include "app/window/document_view.h"
#include "core/support/files.h"
#include "core/text/printer.h"
#include "tests/app/window/driver.h"
#include "tests/support/fixtures.h"
#include "tests/support/random_module.h"
#include "tests/support/suite.h"
#include "views/annotations/annotation_model.h"
#include "views/annotations/pinning.h"
#include "views/common/notice.h"

namespace hloscope::test {
namespace {

constexpr const char* kChain = R"(HloModule chain
ENTRY main {
  x = f32[4096] parameter(0)
  grown = f32[4096] exponential(x)
  ROOT out = f32[4096] negate(grown)
}
)";

QString fixturePath() {
  return QString::fromStdString(sourcePath("tests/app/document/version-1.hloscope"));
}
std::string bytesOf(const QString& path) {
  return readFile(path.toStdString()).value_or("unreadable");
}

bool saveTo(Driver& app, const QString& path) {
  app->documents().saveTo(path);
  return app.settle() && !app->documents().modified();
}

bool veto(Driver& app) {
  return app.select({"grown", "out"}) && app.press(Qt::Key_V, Qt::ShiftModifier);
}

void annotate(Driver& app, const std::string& text) {
  app->session().annotations().add({.kind = views::Annotation::Kind::Caption, .text = text});
}

void setMeasured(Driver& app, double us) {
  app->session().setTimings(app.comparison().after.step().module,
                            std::make_shared<const Timings>(Timings{
                                .target = "host", .device = "A CPU", .total = Measured{us}}));
}

// False if nothing is being asked.
bool reply(Driver& app, QMessageBox::StandardButton button) {
  auto* question = qobject_cast<QMessageBox*>(QApplication::activeModalWidget());
  if (question == nullptr) return false;
  question->button(button)->click();
  if (QApplication::activeModalWidget() == nullptr && app->isVisible()) {
    app->activateWindow();
    std::ignore = QTest::qWaitForWindowActive(&app.window());
  }
  return app.settle();
}

// What a colleague would see, asked of the window and not of the file.
QStringList describe(Driver& app) {
  QStringList facts{app.comparison().title(),
                    app.comparison().caption(views::Side::Before),
                    app.comparison().branch().name,
                    app.selectedNames().join(' '),
                    app->workspace().tabText(app->workspace().currentIndex()),
                    printModule(*app.comparison().after.module).c_str(),
                    printModule(*app.comparison().before.module).c_str(),
                    views::annotationsToJson(app->session().annotations().all()).c_str()};
  for (const RunPtr& run : app->session().branches()) {
    facts << run->branch().name << run->branch().device.name.c_str();
    for (const StepPtr& step : run->branch().steps)
      if (const views::TimingsPtr timings = app->session().timingsOf(step->module))
        facts << step->pass.c_str() << timings->device.c_str()
              << QString::number(timings->total->medianUs);
  }
  if (app->workspace().currentIndex() == Workspace::Graph) {
    facts << QString::number(app->workspace().graph().state().zoom, 'f', 3);
    for (const views::ScenePtr& scene : app->workspace().graph().scenes())
      facts << QString::number(scene->nodes().size());
  }
  return facts;
}

bool actAtRandom(Driver& app, std::mt19937& random) {
  Session& session = app->session();
  const std::vector<InstrId> ids = app.comparison().after.module->entry().instructions;
  const Instruction& some = (*app.comparison().after.module)[ids[random() % ids.size()]];
  const std::array keys{Qt::Key_1, Qt::Key_1, Qt::Key_2,   Qt::Key_5, Qt::Key_6,
                        Qt::Key_A, Qt::Key_B, Qt::Key_D,   Qt::Key_V, Qt::Key_O,
                        Qt::Key_U, Qt::Key_M, Qt::Key_Plus};
  switch (random() % 12) {
    case 0: session.goTo(random() % session.steps().size()); break;
    case 1: app->selection().select({some.id}); break;
    case 2:
      if (!some.operands.empty())
        session.addOverride(static_cast<views::PairOverride::Kind>(random() % 2),
                            some.operands.front(), some.id);
      break;
    case 3:
      session.setDevice(random() % 2 == 0 ? "t4" : sourcePath("resources/devices/l4.txtpb"));
      break;
    case 4: session.setPasses({{"dce", "call-inlining", "cse", "priority-fusion"}}); break;
    case 5: session.annotations().add({.pins = {{some.name}}, .text = "=== end\n<b>"}); break;
    case 6: setMeasured(app, static_cast<double>(random() % 1000) / 7); break;
    case 7:
      session.compareWith(
          Baseline{session.whereabouts().branch, random() % session.steps().size()});
      break;
    case 8: session.openEdited(randomModule(random())); break;
    case 9: return app.press(Qt::Key_J) && app.press(Qt::Key_J, Qt::ShiftModifier);
    default:
      return app.press(keys[random() % keys.size()]) && app.press(keys[random() % keys.size()]);
  }
  return app.settle();
}

// A window with settings, as the program's are, and so with a copy of its unsaved work.
std::unique_ptr<Driver> rememberingWindow(const QTemporaryDir& folder) {
  return std::make_unique<Driver>(QString(), folder.filePath("settings.json"));
}

qsizetype copiesKept() {
  return QDir(RecoveryFile::usualFolder()).entryList({"*.hloscope"}).size();
}

}  // namespace

class SessionFileTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void init() { QDir(RecoveryFile::usualFolder()).removeRecursively(); }

  void aSessionSurvivesSaveAndOpen() {
    const int seeds = qEnvironmentVariableIsSet("HLOSCOPE_SEEDS")
                          ? qEnvironmentVariableIntValue("HLOSCOPE_SEEDS")
                          : 8;
    for (int seed = 0; seed < seeds; ++seed) {
      auto blame = qScopeGuard([seed] { qWarning("with seed %d", seed); });
      std::mt19937 random(seed);
      Driver mine;
      QVERIFY(mine.open(mine.write("m.hlo", randomModule(seed).c_str())));
      for (int turn = 0; turn < 10; ++turn) QVERIFY(actAtRandom(mine, random));
      QVERIFY(saveTo(mine, mine.pathOf("a.hloscope")));

      Driver theirs;
      QVERIFY(theirs.open(mine.pathOf("a.hloscope")));
      QVERIFY(!theirs->documents().modified());
      QCOMPARE(describe(theirs), describe(mine));
      QVERIFY(saveTo(theirs, theirs.pathOf("b.hloscope")));
      // Boxes lie where the steps before have left them, so another may be nearest to the middle.
      const auto withoutCamera = [](const QString& path) {
        std::vector<Diagnostic> warnings;
        document::Document document = *document::readDocument(bytesOf(path), warnings);
        document.view->graph.camera.reset();
        return document::writeDocument(document);
      };
      const std::string saved = withoutCamera(mine.pathOf("a.hloscope")),
                        again = withoutCamera(theirs.pathOf("b.hloscope"));
      QVERIFY2(saved == again, (saved.substr(0, 1500) + "\n--\n" + again.substr(0, 1500)).c_str());
      blame.dismiss();
    }
  }

  // A saved step is shown as soon as it is computed, while the passes after it are still to come.
  void aStepIsComparedWithItsLikeHoweverFarItsBranchHasCome() {
    Driver app;
    QVERIFY(app.open(kTourPath));
    const views::BranchPtr whole = app->session().branch();
    for (size_t index = 0; index + 1 < whole->steps.size(); ++index) {
      auto begun = std::make_shared<views::Branch>();
      begun->steps = {whole->steps.begin(), whole->steps.begin() + static_cast<int64_t>(index) + 1};
      QCOMPARE(alignedStep({begun, index}, *whole), index);
    }
  }

  void theCameraComesBack() {
    Driver mine, theirs;
    QVERIFY(mine.open(kTourPath));
    mine->workspace().graph().zoomBy(2.5);
    QVERIFY(saveTo(mine, mine.pathOf("a.hloscope")) && theirs.open(mine.pathOf("a.hloscope")));
    QCOMPARE(theirs->documents().view().current().graph.camera,
             mine->documents().view().current().graph.camera);
  }

  void versionOneOpensAsItWasSaved() {
    Driver app;
    QVERIFY(app.open(fixturePath()));
    QCOMPARE(app->notice().isVisible(), false);
    QCOMPARE(app->windowTitle(), "version-1.hloscope – hloscope");
    QCOMPARE(app.comparison().after.step().pass, "priority-fusion");
    QCOMPARE(app.comparison().before.step().pass, "cse");
    QCOMPARE(app.comparison().branch().name, "Veto exp, neg; force neg, root; on a100");
    QCOMPARE(app.selectedNames(), (QStringList{"exp", "neg"}));
    QCOMPARE(app->workspace().kernels().page(), views::KernelView::Page::Roofline);
    const std::vector<RunPtr> runs = app->session().branches();
    QCOMPARE(runs.size(), 5);
    QCOMPARE(runs[2]->branch().device.name, "NVIDIA T4");
    QCOMPARE(runs[4]->branch().name, "yesterday's");
    QCOMPARE(app->session().timingsOf(runs[0]->branch().steps[0]->module)->device, "NVIDIA H200");
    QCOMPARE(app->session().annotations().of(0).size(), 1);
    QCOMPARE(views::captionIn(app->session().annotations().all(), app.comparison()), 1);
    QVERIFY(!app->runs().busy());

    const Result<Replay> replay = replaySession(fixturePath().toStdString());
    HLOSCOPE_VERIFY_OK(replay);
    QVERIFY(replay->warnings.empty());
    QCOMPARE(replay->comparison->title(), app.comparison().title());
    QCOMPARE(replay->annotations, app->session().annotations().all());
    QCOMPARE(replay->timings.size(), 1);
  }

  void aDumpOpensWithoutItsFolder() {
    Driver mine, theirs;
    QVERIFY(QFile::copy(dumpPath("gpu_norm"), mine.pathOf("d.tar.xz")) &&
            mine.open(mine.pathOf("d.tar.xz")));
    mine->session().goTo(46);
    QVERIFY(mine.settle() && mine.choose("Continue with Our Passes"));
    mine->session().goTo(Whereabouts{mine->session().branches().front()->id(), 50});
    QVERIFY(mine.settle() && mine.select({"fusion.15"}));
    QVERIFY(saveTo(mine, mine.pathOf("a.hloscope")) && QFile::remove(mine.pathOf("d.tar.xz")));
    QVERIFY(theirs.open(mine.pathOf("a.hloscope")));
    QCOMPARE(describe(theirs), describe(mine));
    QCOMPARE(theirs.comparison().origin, Origin::Xla);
  }

  void anAnnotationsBranchIsSavedByNumber() {
    Driver mine;
    QVERIFY(mine.open(mine.write("m.hlo", kChain)) && veto(mine));
    const std::string name = mine.comparison().branch().name.toStdString();
    mine->session().annotations().add({.pins = {{"grown"}}, .text = "Stored", .branch = name});
    const QString path = mine.pathOf("a.hloscope");
    Driver theirs;
    QVERIFY(saveTo(mine, path) && theirs.open(path));
    const QByteArray saved = QByteArray::fromStdString(bytesOf(path)).simplified();
    QVERIFY2(saved.contains(R"("text": "Stored", "branch": 2)"), saved);
    QCOMPARE(theirs->session().annotations().all().at(0).branch, name);
    QCOMPARE(replaySession(path.toStdString()).value().annotations.at(0).branch, name);
  }

  void timesOfAnotherModuleAreNotShown() {
    Driver app;
    const QString path = app.write(
        "a.hloscope",
        QByteArray::fromStdString(bytesOf(fixturePath())).replace("sqrt(neg)", "abs(neg)"));
    QVERIFY(app.open(path));
    QVERIFY(app->session().timings().empty());
  }

  void saveAsksForANameOnceAndClearsTheMark() {
    const QTemporaryDir folder;
    const auto app = rememberingWindow(folder);
    const QString path = app->pathOf("work.hloscope");
    QVERIFY(app->open(app->write("m.hlo", kChain)) && app->press(Qt::Key_J));
    QCOMPARE((*app)->windowTitle(), "m.hlo – hloscope");
    QVERIFY(veto(*app));
    QCOMPARE((*app)->windowTitle(), "• m.hlo – hloscope");
    QVERIFY(app->press(Qt::Key_S, Qt::ControlModifier) && app->answer(app->pathOf("work")));
    QCOMPARE((*app)->windowTitle(), "work.hloscope – hloscope");
    QCOMPARE(SettingsFile(folder.filePath("settings.json"))->recent.front(), path);
    annotate(*app, "second thoughts");
    QVERIFY((*app)->documents().modified());
    QVERIFY(app->press(Qt::Key_Z, Qt::ControlModifier) && !(*app)->documents().modified());
    annotate(*app, "third thoughts");
    QVERIFY(app->press(Qt::Key_S, Qt::ControlModifier));
    QVERIFY(bytesOf(path).find("third thoughts") != std::string::npos);
    QCOMPARE(copiesKept(), 0);
  }

  void workIsNotLostWithoutAQuestion() {
    Driver app;
    QVERIFY(app.open(app.write("m.hlo", kChain)));
    setMeasured(app, 1);
    QVERIFY(app.choose("Close File") && !app->session().input());

    QVERIFY(app.open(app.pathOf("m.hlo")) && veto(app));
    QVERIFY(!app->close() && reply(app, QMessageBox::Cancel));
    QGuiApplication::clipboard()->setText(kChain);
    QVERIFY(app.choose("Open from Clipboard") && reply(app, QMessageBox::Cancel));
    QCOMPARE(app->session().branches().size(), 2);
    QVERIFY(app.choose("Open from Clipboard") && reply(app, QMessageBox::Discard));
    QCOMPARE(app->session().branches().size(), 1);

    QVERIFY(veto(app) && !app->close() && reply(app, QMessageBox::Save));
    std::ignore = app.answer(app.pathOf("last.hloscope"));
    QTRY_VERIFY(!app->isVisible());
    QVERIFY(bytesOf(app.pathOf("last.hloscope")).find(R"({"veto": ["grown", "out"]})") !=
            std::string::npos);
  }

  void aFailedSaveKeepsTheWorkAndTheOldFile() {
    Driver app;
    const QString module = app.write("m.hlo", kChain);
    QVERIFY(app.open(module) && veto(app));
    for (const QString& path : {app.pathOf("missing/a.hloscope"), module}) {
      QVERIFY(!saveTo(app, path));
      QVERIFY(app.says("Cannot save " + path));
    }
    QCOMPARE(bytesOf(module), kChain);
    QVERIFY(app->documents().path().isEmpty());
  }

  void aDamagedOrNewerFileIsRefusedAndLeftAlone() {
    Driver app;
    QVERIFY(app.open(app.write("m.hlo", kChain)));
    const QByteArray whole = QByteArray::fromStdString(bytesOf(fixturePath()));
    for (const auto& [bytes, cause] :
         {std::pair(whole.left(2000), "cut short"),
          {QByteArray(whole).replace("session 1", "session 7"), "of version 7"},
          {QByteArray(whole).replace("negate(exp)", "negate(exp"), "two modules.hlo"}}) {
      const QString path = app.write("a.hloscope", bytes);
      QVERIFY(app.open(path) && app.says(cause));
      QCOMPARE(app->session().path(), app.pathOf("m.hlo"));
      QCOMPARE(bytesOf(path), bytes.toStdString());
    }
  }

  void aDroppedOrPastedSessionOpens() {
    Driver app;
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(fixturePath())});
    QDragEnterEvent enter({300, 300}, Qt::CopyAction, &data, {}, {});
    QDropEvent drop({300, 300}, Qt::CopyAction, &data, {}, {});
    QApplication::sendEvent(&app.window(), &enter);
    QApplication::sendEvent(&app.window(), &drop);
    QVERIFY(app.settle());
    QCOMPARE(app->documents().path(), fixturePath());
    QGuiApplication::clipboard()->setText(bytesOf(fixturePath()).c_str());
    QVERIFY(app.choose("Open from Clipboard"));
    QVERIFY(app->documents().path().isEmpty());
    QCOMPARE(app->session().branches().size(), 5);
  }

  void aChangeOnDiskNeverReplacesUnsavedWork() {
    Driver app;
    QVERIFY(app.open(app.write("m.hlo", kChain)) && saveTo(app, app.pathOf("a.hloscope")) &&
            app.open(app.pathOf("a.hloscope")));
    QVERIFY(app->documents().mayReload() && veto(app) && !app->documents().mayReload());
    QVERIFY(app.choose("Reload") && reply(app, QMessageBox::Discard));
    QCOMPARE(app->session().branches().size(), 1);
  }

  // A window that is destroyed without being closed leaves what a crash leaves.
  void unsavedWorkComesBackAndGoesToOneWindow() {
    const QTemporaryDir folder;
    const QString path = folder.filePath("a.hloscope");
    auto crashing = rememberingWindow(folder);
    QVERIFY(crashing->open(crashing->write("m.hlo", kChain)) && saveTo(*crashing, path) &&
            veto(*crashing));
    annotate(*crashing, "not saved");
    QTRY_COMPARE(copiesKept(), 1);
    QTest::qWait(700);
    QVERIFY(crashing->settle());
    const QStringList was = describe(*crashing);
    QVERIFY(!rememberingWindow(folder)->says("unsaved work"));
    crashing.reset();

    const auto slow = rememberingWindow(folder), quick = rememberingWindow(folder);
    QVERIFY(quick->says("unsaved work on a.hloscope") && slow->says("unsaved work on a.hloscope"));
    QVERIFY(quick->click(quick->named<QPushButton>("Recover")));
    QCOMPARE(describe(*quick), was);
    QCOMPARE((*quick)->windowTitle(), "• a.hloscope – hloscope");
    QVERIFY(slow->click(slow->named<QPushButton>("Recover")));
    QVERIFY(!(*slow)->session().input() && !slow->says("unsaved work"));
    QVERIFY(bytesOf(path).find("not saved") == std::string::npos);
    QVERIFY(quick->choose("Save Session"));
    QVERIFY(bytesOf(path).find("not saved") != std::string::npos);
    QVERIFY(QDir(RecoveryFile::usualFolder()).isEmpty());
  }

  void workThatIsGivenUpIsNotOfferedAgain() {
    const QTemporaryDir folder;
    for (const bool crashes : {false, true}) {
      auto app = rememberingWindow(folder);
      QVERIFY(app->open(app->write("m.hlo", kChain)) && veto(*app));
      QTRY_COMPARE(copiesKept(), 1);
      QVERIFY(app->settle());
      if (crashes) {
        app.reset();
        app = rememberingWindow(folder);
        QVERIFY(app->click(app->named<QPushButton>("Discard the unsaved work")));
      } else {
        QVERIFY(!(*app)->close() && reply(*app, QMessageBox::Discard) && !(*app)->isVisible());
      }
      QCOMPARE(copiesKept(), 0);
    }
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::SessionFileTest)
#include "session_file_test.moc"
