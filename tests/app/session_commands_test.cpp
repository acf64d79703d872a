#include <QTemporaryDir>

#include "core/support/files.h"
#include "tests/app/program.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

namespace hloscope::test {

class SessionCommandsTest : public QObject {
  Q_OBJECT

  Outcome run(const QStringList& arguments) const {
    return runHloscope(folder_.path(), arguments, {});
  }

  // The fixture, with one thing in it changed.
  QString write(const QByteArray& from = {}, const QByteArray& to = {}) const {
    QByteArray bytes =
        QByteArray::fromStdString(*readFile(sourcePath("tests/app/document/version-1.hloscope")));
    std::ignore = writeFile(folder_.filePath("s.hloscope").toStdString(),
                            bytes.replace(from, to).toStdString());
    return "s.hloscope";
  }

  QTemporaryDir folder_;

 private Q_SLOTS:
  void commandsWorkOnTheBranchInView() {
    const QString file = write();
    const Outcome given = run({"print", file});
    QVERIFY(given.status == 0 && given.err.isEmpty() && given.out.startsWith("HloModule chain"));
    QVERIFY(run({"print", file, "--module", "alone"}).out.startsWith("HloModule alone"));
    QCOMPARE(run({"print", file, "--step", "last"}).out, run({"opt", file}).out);
    QVERIFY(run({"explain", file, "exp", "neg"}).out.contains("override.vetoed"));
    QVERIFY(run({"explain", file, "exp", "neg", "--veto", "neg,root"}).out.contains("are fused"));
    QVERIFY(run({"steps", file}).out.contains("A100"));
    QVERIFY(run({"run", file, "--target", "simt", "--json"}).out.contains("loop_sqrt_fusion"));
    QCOMPARE(run({"diff", file, "--step", "priority-fusion"}).status, 0);
  }

  void aPipelineOfItsOwnIsNeverSilentlyDropped() {
    const QString file = write(R"("branch": 2)", R"("branch": 3)");
    const Outcome steps = run({"steps", file});
    QVERIFY(steps.out.contains("T4") && !steps.out.contains("scheduling"));
    const Outcome refused = run({"opt", file});
    QVERIFY(refused.status == 1 && refused.err.contains("--step last"));
  }

  void aDumpInASessionIsStillXlas() {
    const QString lesson =
        QString::fromStdString(sourcePath("resources/lessons/11-reading-a-dump.hloscope"));
    const QString dump = QString::fromStdString(sourcePath("tests/dumps/gpu_norm.tar.xz"));
    QCOMPARE(run({"print", lesson, "--step", "47"}).out, run({"print", dump, "--step", "47"}).out);
    QVERIFY(run({"steps", lesson}).out.contains("through XLA's passes"));
  }

  void checkFindsAFalseClaimAndAnyDamagedPart() {
    QCOMPARE(run({"check", "--strict", write()}).status, 0);
    const Outcome claim = run({"check", write("[[three", "[[four")});
    QVERIFY2(
        claim.status == 1 && claim.err.startsWith("s.hloscope:69:1: error: the lesson says 'four'"),
        claim.err);
    const Outcome part = run({"check", write("ROOT exp = f32[1024] exponential(x)",
                                             "ROOT exp = f32[1024] exponential(x")});
    QVERIFY2(part.status == 1 && part.err.contains("Edited text"), part.err);
    QVERIFY(run({"print", write("session 1", "session 2")}).err.contains("of version 2"));
  }

  void aLessonOpensByNameOrNumber() {
    QCOMPARE(run({"--lesson", "slice-sinking", "--present", "--screenshot", "a.png"}).status, 0);
    QCOMPARE(run({"--lesson", "1", "--screenshot", "a.png"}).status, 0);
    const Outcome unknown = run({"--lesson", "fusion"});
    QVERIFY(unknown.status == 2 && unknown.err.contains("why-fusion-pays"));
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::SessionCommandsTest)
#include "session_commands_test.moc"
