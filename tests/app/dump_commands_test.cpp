#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTemporaryDir>

#include "core/support/files.h"
#include "tests/app/program.h"
#include "tests/support/dump_copies.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

namespace hloscope::test {
namespace {

QString fixture(const char* name) {
  return QString::fromStdString(sourcePath(fmt::format("tests/dumps/{}.tar.xz", name)));
}

// Stands in for a JAX program: it says what it was given, and dumps a module where it is told to.
constexpr char kProgram[] =
    "printf '%s|' \"$XLA_FLAGS\" \"$JAX_ENABLE_COMPILATION_CACHE\" \"$@\"\n"
    "to=${XLA_FLAGS#*--xla_dump_to=?}\n"
    "printf 'HloModule f\\nENTRY e {\\n x = f32[] parameter(0)\\n}\\n' "
    ">\"${to%%\\\"*}/module_0000.f.before_optimizations.txt\"\n"
    "exit $1\n";

}  // namespace

class DumpCommandsTest : public QObject {
  Q_OBJECT

  Outcome run(const QStringList& arguments) const {
    return runHloscope(folder_.path(), arguments, {});
  }
  QJsonObject json(const QStringList& arguments) const {
    return QJsonDocument::fromJson(run(arguments + QStringList("--json")).out).object();
  }
  void write(const char* name, std::string_view contents) const {
    HLOSCOPE_VERIFY_OK(writeFile(folder_.filePath(name).toStdString(), contents));
  }

  QTemporaryDir folder_;

 private slots:
  void cleanup() { qunsetenv("XLA_FLAGS"); }

  void stepsListsEverySnapshotByItsNumber() {
    const QJsonObject listing = json({"steps", fixture("gpu_norm")});
    const QJsonValue module = listing["modules"][0];
    QCOMPARE(module["id"], "module_0001.jit_block");
    QCOMPARE(module["kernels"], 8);
    QCOMPARE(module["steps"].toArray().size(), 84);
    QCOMPARE(module["steps"][47]["pass"], "priority-fusion");
    QCOMPARE(module["steps"][47]["instructions"], 136);
    QCOMPARE(module["steps"][72]["pass"], "pipeline-start");
    QCOMPARE(module["steps"][72]["changed_by"], "scheduling");
    QCOMPARE(module["steps"][74]["changed"], false);
    QCOMPARE(listing["unknown_files"], QJsonArray({"gpu_norm/gpu_norm.py"}));
    const Outcome text = run({"steps", fixture("cpu_convnet")});
    QVERIFY(text.out.contains("f32[8,3,32,32]") && text.out.contains("scheduling"));
    QCOMPARE(text.err, "");
  }

  void anySnapshotIsAStart() {
    const QString dump = fixture("cpu_convnet");
    QVERIFY(run({"print", dump}).err.contains("the largest of 5 modules"));
    const QStringList chosen{dump, "--module", "module_0004.jit_predict"};
    QVERIFY(run(QStringList("print") + chosen).out.contains("is_scheduled=true"));
    const auto at = [&](const char* command, const char* step, const QStringList& more = {}) {
      return run(QStringList(command) + chosen + QStringList{"--step", step} + more);
    };
    QCOMPARE(at("print", "0").out, at("print", "input").out);
    QVERIFY(at("print", "dot-library-rewriter").out.contains("ynn_fusion"));
    QVERIFY(at("opt", "9").out.contains("is_scheduled=true"));
    QVERIFY(at("steps", "9").out.contains("through hloscope's passes"));
    QVERIFY(at("extract", "6", {"convolution"}).out.contains("convolution("));
    QVERIFY(at("check", "6").out.contains("ok: jit_predict"));
    QCOMPARE(at("compile", "9", {"--emit", "llvm", "-o", "code"}).status, 0);
    QCOMPARE(at("run", "9", {"--target", "interpreter"}).status, 0);
    QVERIFY(at("extract", "6", {"convolution", "--passes", "cse"})
                .err.contains("a dump's steps are XLA's"));
    QCOMPARE(at("print", "99").status, 1);
  }

  void damageIsAWarningThatNamesTheFile() {
    QVERIFY(QDir(folder_.path()).mkdir("cut"));
    write("cut/module_0000.f.before_optimizations.txt",
          "HloModule f\nENTRY e {\n x = f32[] parameter(0)\n}\n");
    write("cut/module_0000.f.cpu_after_optimizations.txt", "HloModule f\nENTRY e {\n x = f3");
    for (const char* command : {"check", "steps", "print"}) {
      const Outcome outcome = run({command, "cut"});
      QCOMPARE(outcome.status, 0);
      QVERIFY2(outcome.err.contains("cpu_after_optimizations.txt"), outcome.err);
    }
    QCOMPARE(run({"check", "--strict", "cut"}).status, 1);
    QVERIFY(run({"print", "cut", "--step", "1"}).err.contains("after_optimizations.txt:3:"));
  }

  void aReportThatIsCutShortIsNamedAndNotCounted() {
    copyDump("gpu_norm", folder_.filePath("reports").toStdString());
    for (const char* ending : {"thunk_sequence.txt", "priority_fusion_dump.txt"})
      QVERIFY(QFile::resize(folder_.filePath("reports/module_0001.jit_block.") + ending, 600));
    const Outcome outcome = run({"check", "--strict", "reports"});
    QCOMPARE(outcome.status, 1);
    QVERIFY2(outcome.err.contains("thunk_sequence.txt") && outcome.err.contains("fusion_dump.txt"),
             outcome.err);
    QCOMPARE(json({"steps", "reports"}).value("modules")[0]["kernels"], 8);
  }

  void aWarningIsNotRepeatedForEverySnapshot() {
    QVERIFY(QDir(folder_.path()).mkdir("new"));
    write("new/module_0000.f.before_optimizations.txt",
          "HloModule f\nENTRY e {\n x = f32[] parameter(0)\n y = f32[] novelty(x)\n}\n");
    write("new/module_0000.f.cpu_after_optimizations.txt",
          "HloModule f\nENTRY e {\n p = f32[] parameter(0)\n y = f32[] novelty(p)\n}\n");
    for (const char* command : {"check", "steps"})
      QCOMPARE(run({command, "new"}).err.count("'novelty'"), 1);
  }

  void kernelsGivesThunksMemoryCodeAndTimes() {
    const QJsonObject norm = json({"kernels", fixture("gpu_norm")});
    QCOMPARE(norm["thunks"][1]["instruction"], "fusion.5");
    QCOMPARE(norm["thunks"][1]["grid"], QJsonArray({1024, 1, 1}));
    QCOMPARE(norm["memory"]["allocated_bytes"], 46149744);
    QVERIFY(norm["profile"].isNull());
    QVERIFY(run({"kernels", fixture("gpu_norm"), "--code", "fusion.5"})
                .out.contains(".entry fusion_5"));
    QVERIFY(
        run({"kernels", fixture("cpu_profiled")}).out.contains("measured on /host:CPU in 20 runs"));
    QVERIFY(run({"kernels", fixture("gpu_norm"), "--profile", fixture("cpu_profiled")})
                .err.contains("no times for jit_block"));
  }

  void captureKeepsTheUsersFlagsAndWords() {
    write("program.sh", kProgram);
    qputenv("XLA_FLAGS", "--mine='a b' --xla_dump_to=elsewhere --xla_dump_hlo_pass_re=fusion");
    const QStringList command{"capture", "-o",    "my dump", "--", "sh", "program.sh",
                              "0",       "[a,b]", "$HOME",   "--", "run"};
    const Outcome outcome = run(command);
    QCOMPARE(outcome.status, 0);
    QCOMPARE(QString(outcome.out),
             "--mine='a b' --xla_dump_hlo_pass_re=fusion --xla_dump_to=\"" +
                 QDir(folder_.filePath("my dump")).canonicalPath() +
                 "\" --xla_dump_hlo_as_text=true|false|0|[a,b]|$HOME|--|run|");
    QVERIFY(outcome.err.contains("1 module to my dump"));
    QVERIFY(run(command).err.contains("already holds a dump"));
    QVERIFY(run({"capture", "--", "sh", "program.sh", "0"}).err.contains("to elsewhere"));
  }

  void captureSaysWhatWentWrong() {
    write("program.sh", kProgram);
    const Outcome failed = run({"capture", "--", "sh", "program.sh", "3"});
    QCOMPARE(failed.status, 1);
    QVERIFY(failed.err.contains("status 3") && failed.err.contains("1 module to xla-dump-"));
    QVERIFY(run({"capture", "-o", "none", "--", "true"}).err.contains("XLA wrote nothing"));
    QVERIFY(run({"capture", "-o", "none", "--", "./absent"}).err.contains("cannot run ./absent"));
    QVERIFY(!QDir(folder_.path()).exists("none"));
    QCOMPARE(run({"capture", "true"}).status, 2);
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::DumpCommandsTest)
#include "dump_commands_test.moc"
