#include <sys/stat.h>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include "core/support/files.h"
#include "core/xla_dump/buffers.h"
#include "core/xla_dump/file_names.h"
#include "core/xla_dump/kernels.h"
#include "core/xla_dump/snapshots.h"
#include "tests/core/modules.h"
#include "tests/core/xla_dump/scratch_dump.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

namespace hloscope::test {
namespace {

// Input, a pass that changes nothing, two that do, and scheduling.
void fill(const ScratchDump& dump) {
  dump.addOwn("before_optimizations.txt", chainOf(4));
  dump.addOwn("0000.p.after_pipeline-start.before_a.txt", chainOf(4));
  dump.addOwn("0001.p.after_a.before_b.txt", chainOf(4));
  dump.addOwn("0002.p.after_b.before_c.txt", chainOf(3));
  dump.addOwn("0003.p.after_c.before_pipeline-end.txt", chainOf(2));
  dump.addOwn("0004.q.after_pipeline-start.before_d.txt", chainOf(2, true));
  dump.addOwn("cpu_after_optimizations.txt", chainOf(2, true));
}

std::string pathOf(const ScratchDump& dump, std::string_view ending) {
  return fmt::format("{}/module_0001.jit_f.{}", dump.path(), ending);
}

class CountingStorage final : public xla::Storage {
 public:
  explicit CountingStorage(xla::StoragePtr inner) : inner_(std::move(inner)) {}
  Result<std::string> read(const xla::File& file) const override {
    ++reads;
    return inner_->read(file);
  }
  mutable int reads = 0;

 private:
  xla::StoragePtr inner_;
};

}  // namespace

class DumpOpeningTest : public QObject {
  Q_OBJECT

 private slots:
  void namesAreNotSplitAtDots() {
    const auto read = [](std::string_view path) -> std::string {
      const auto name = xla::parseSnapshotName(path);
      if (!name) return "none";
      return fmt::format("{}|{}|{}|{}|{}|{}", name->stem, name->number, name->pipeline, name->after,
                         name->before, name->backend);
    };
    QCOMPARE(read("a/module_0001.f.0047.fusion.after_priority-fusion.before_cse.txt"),
             "a/module_0001.f|47|fusion|priority-fusion|cse|");
    QCOMPARE(read("module_0001.Graph.1234.0002.copy-insertion.after_adding.hlo.pb.gz"),
             "module_0001.Graph.1234|2|copy-insertion|adding||");
    QCOMPARE(read("module_0006.f.0023.after_layout.after_pipeline-start.before_after_layout.txt"),
             "module_0006.f|23|after_layout|pipeline-start|after_layout|");
    QCOMPARE(read("module_0001.Graph.1234.sm_9.0a_gpu_after_optimizations.txt"),
             "module_0001.Graph.1234|0||||gpu");
    QCOMPARE(read("module_0001.f.12.gfx942_gpu_after_optimizations.txt"),
             "module_0001.f.12|0||||gpu");
    QCOMPARE(read("module_0001.Graph.1234.after_optimizations.txt"),
             "module_0001.Graph.1234|0||||");
    QCOMPARE(read("1700000000.module_0000.before_optimizations.txt"),
             "1700000000.module_0000|0||||");
    for (const char* other :
         {"module_0001.f.11.ptx", "module_0001.Graph.1234.after_spmd_partitioner.txt",
          "module_0001.f.cpu_after_optimizations-live-range.txt",
          "._module_0001.f.before_optimizations.txt", "notes.txt"})
      QCOMPARE(read(other), "none");
    QCOMPARE(xla::parseModuleName("module_0007.jit_f.cl_812345")->name, "jit_f");
  }

  void aChangeOfNoPassIsAStepOfItsOwn() {
    const ScratchDump dump;
    fill(dump);
    dump.addOwn("0005.r.after_pipeline-start.before_e.txt", chainOf(1, true));
    dump.addOwn("cpu_after_optimizations.txt", chainOf(1, true));
    const xla::CompilationPtr compilation = dump.open().modules.at(0);
    QCOMPARE(passesOf(compilation), "input a b* c* scheduling* between-passes*");
    QCOMPARE(joined(compilation->problems) + compilation->hint, "");
    QCOMPARE(xla::chooseSnapshot(*compilation, "scheduling").value(), &compilation->snapshots[4]);
    HLOSCOPE_VERIFY_CONTAINS(xla::chooseSnapshot(*compilation, "z").error().message,
                             "b, c, scheduling");
    HLOSCOPE_VERIFY_CONTAINS(xla::chooseSnapshot(*compilation, "6").error().message,
                             "the last is 5");
  }

  void headingsReadNothingAndEqualSnapshotsShareAModule() {
    const ScratchDump dump;
    fill(dump);
    xla::Compilation compilation = *dump.open().modules.at(0);
    const auto storage = std::make_shared<CountingStorage>(compilation.storage);
    compilation.storage = storage;
    const auto source = xla::makeStepSource(std::make_shared<const xla::Compilation>(compilation));
    QCOMPARE(source->headings().size(), 5U);
    QCOMPARE(source->headings()[2].pass, "b");
    QCOMPARE(storage->reads, 0);
    const StepPtr first = source->next(), second = source->next();
    QCOMPARE(second->module, first->module);
    QCOMPARE(storage->reads, 3);
  }

  void beforeAndAfterAreTwoStepsWithAHint() {
    const ScratchDump dump;
    dump.addOwn("before_optimizations.txt", chainOf(4));
    dump.addOwn("sm_9.0a_gpu_after_optimizations.txt", chainOf(2, true));
    const xla::CompilationPtr compilation = dump.open().modules.at(0);
    QCOMPARE(passesOf(compilation), "input after-optimizations*");
    QCOMPARE(compilation->backend, "gpu");
    HLOSCOPE_VERIFY_CONTAINS(compilation->hint, "--xla_dump_hlo_pass_re=.*");
  }

  void aNarrowPatternBlamesOnlyThePassesThatMatch() {
    const ScratchDump dump;
    dump.addOwn("debug_options", "xla_dump_hlo_pass_re: \"b\"\n");
    dump.addOwn("before_optimizations.txt", chainOf(5));
    dump.addOwn("0000.p.after_a.before_b.txt", chainOf(4));
    dump.addOwn("0001.p.after_b.before_c.txt", chainOf(3));
    dump.addOwn("cpu_after_optimizations.txt", chainOf(2, true));
    const xla::CompilationPtr compilation = dump.open().modules.at(0);
    QCOMPARE(passesOf(compilation), "between-passes* b* after-optimizations*");
    HLOSCOPE_VERIFY_CONTAINS(compilation->hint, "only some");
  }

  void aLostSnapshotIsNamedAndBlamesNoNeighbour_data() {
    QTest::addColumn<int>("keptBytes");
    QTest::addColumn<QString>("cause");
    QTest::newRow("missing") << -1 << "missing";
    QTest::newRow("empty") << 0 << "empty";
    QTest::newRow("in the header") << 16 << "cut short";
    QTest::newRow("in a line") << 70 << "cut short";
    QTest::newRow("before the brace") << static_cast<int>(chainOf(3).size() - 2) << "cut short";
  }
  void aLostSnapshotIsNamedAndBlamesNoNeighbour() {
    QFETCH(int, keptBytes);
    QFETCH(QString, cause);
    const ScratchDump dump;
    fill(dump);
    const std::string file =
        dump.addOwn("0002.p.after_b.before_c.txt", chainOf(3).substr(0, keptBytes));
    if (keptBytes < 0) QVERIFY(QFile::remove(file.c_str()));
    const xla::CompilationPtr compilation = dump.open().modules.at(0);
    const std::vector<StepPtr> steps = Timeline(xla::makeStepSource(compilation)).allSteps();
    QCOMPARE(steps.size(), 5U);
    QVERIFY(!steps[2]->changed());
    HLOSCOPE_VERIFY_CONTAINS(joined(steps[2]->notes), cause.toStdString());
    QCOMPARE(steps[3]->pass, "between-passes");
    QCOMPARE(steps[4]->pass, "scheduling");
    if (keptBytes < 0) HLOSCOPE_VERIFY_CONTAINS(joined(compilation->problems), "missing: 0002");
  }

  void aDumpStillBeingWrittenOpensAsFarAsItGoes() {
    const ScratchDump dump;
    fill(dump);
    QVERIFY(QFile::remove(pathOf(dump, "cpu_after_optimizations.txt").c_str()));
    dump.addOwn("0004.q.after_pipeline-start.before_d.txt", "HloModule jit_f, is_sch");
    const xla::CompilationPtr compilation = dump.open().modules.at(0);
    HLOSCOPE_VERIFY_CONTAINS(joined(compilation->problems), "still running");
    QCOMPARE(xla::loadLast(*compilation).value().index, 3U);
  }

  void nothingReadableGivesNoStep() {
    const ScratchDump dump;
    dump.addOwn("before_optimizations.txt", "nonsense");
    const xla::CompilationPtr compilation = dump.open().modules.at(0);
    QCOMPARE(passesOf(compilation), "");
    HLOSCOPE_VERIFY_CONTAINS(xla::loadLast(*compilation).error().message,
                             "before_optimizations.txt");
  }

  void ofTwoMixedRunsTheNewerIsTaken() {
    const ScratchDump dump;
    fill(dump);
    dump.addOwn("0005.q.after_d.before_pipeline-end.txt", chainOf(9, true), 501);
    const xla::CompilationPtr longer = dump.open().modules.at(0);
    HLOSCOPE_VERIFY_CONTAINS(joined(longer->problems), "two runs are mixed");
    QCOMPARE(passesOf(longer), "input a b* c* scheduling*");

    dump.addOwn("0003.p.after_old.before_pipeline-end.txt", chainOf(7), 500);
    dump.add("module_0001.jit_g.before_optimizations.txt", chainOf(1), 500);
    const xla::Dump mixed = dump.open();
    QCOMPARE(passesOf(mixed.modules.at(0)), "input a b* c* scheduling*");
    HLOSCOPE_VERIFY_CONTAINS(joined(mixed.modules.at(0)->problems), "the newer is taken");
    HLOSCOPE_VERIFY_CONTAINS(joined(mixed.problems), "module_0001.jit_g have one number");
  }

  void aHugeNumberCostsNothing() {
    const ScratchDump dump;
    fill(dump);
    dump.addOwn("99999999999999999999999.p.after_a.before_b.txt", chainOf(1));
    const xla::CompilationPtr compilation = dump.open().modules.at(0);
    QCOMPARE(compilation->snapshots.size(), 5U);
    HLOSCOPE_VERIFY_CONTAINS(joined(compilation->problems), "too many");
  }

  void unknownFilesAreListedAndPipesLeftAlone() {
    const ScratchDump dump;
    fill(dump);
    dump.addOwn("new_report.txt", "");
    dump.addOwn("3.ptx", "");
    dump.add("module_0001.metadata.textproto", "");
    dump.add("main.7.module_0001.jit_f._fusion.html", "");
    dump.add("shardy/module_0001.jit_f/00.input_module.mlir", "");
    dump.add("notes.txt", "");
    QCOMPARE(mkfifo(pathOf(dump, "0005.q.after_d.before_e.txt").c_str(), 0600), 0);
    const xla::Dump opened = dump.open();
    QCOMPARE(joined(opened.unknown), "module_0001.jit_f.new_report.txt notes.txt");
    HLOSCOPE_VERIFY_CONTAINS(joined(opened.problems), "not a plain file");
    HLOSCOPE_VERIFY_CONTAINS(xla::openDump(ScratchDump().path()).error().message,
                             "compilation cache");
  }

  void aTimeInFrontIsNoPartOfTheId() {
    const ScratchDump dump;
    dump.add("1700000000.module_0001.jit_f.cpu_after_optimizations.txt", chainOf(1, true));
    dump.addOwn("debug_options", "a: 1\n");
    const xla::Dump opened = dump.open();
    QCOMPARE(opened.modules.at(0)->id + joined(opened.unknown), "module_0001.jit_f");
    QCOMPARE(xla::readOptions(*opened.modules[0]).value().size(), 1U);
  }

  void protosAloneChangeWhereTheTextsDo() {
    const xla::CompilationPtr both = fixtureModule("gpu_norm");
    xla::Compilation protos = *both;
    protos.input->text.reset();
    for (xla::Snapshot& snapshot : protos.snapshots) snapshot.text.reset();
    xla::SnapshotWalk want(*both), got(protos);
    while (const std::optional<xla::Reading> reading = want.next())
      QCOMPARE(got.next().value().changed, reading->changed);
  }

  void modulesAreToldApart() {
    const xla::Dump dump = xla::openDump(sourcePath("tests/dumps/cpu_convnet.tar.xz")).value();
    QCOMPARE(dump.modules.size(), 5U);
    for (const char* choice : {"module_0006.jit_predict", "module_0006", "0006", "4"})
      QCOMPARE(xla::findModule(dump, choice).value(), 3U);
    QCOMPARE(dump.modules[xla::findModule(dump, {}).value()]->name, "jit_predict");
    HLOSCOPE_VERIFY_CONTAINS(xla::findModule(dump, "jit_predict").error().message,
                             "module_0004.jit_predict, module_0006");
    HLOSCOPE_VERIFY_CONTAINS(xla::findModule(dump, "jit_predic").error().message, "did you mean");
    const xla::Overview overview = xla::readOverview(*dump.modules[3]);
    QCOMPARE(overview.signature, "(f32[32,3,32,32], f32[16,3,3,3], f32[16,10]) -> f32[32,10]");
    QCOMPARE(overview.kernels, 9);
    QCOMPARE(overview.allocatedBytes, 2889004);
  }

  void elidedConstantsComeFromTheProto() {
    const xla::CompilationPtr compilation = fixtureModule("gpu_norm");
    xla::Snapshot last = compilation->snapshots.back();
    const auto elided = [&] {
      const ModulePtr module = xla::loadSnapshot(*compilation, last).modules.at(0);
      return (*module)[module->findInstruction("constant_2_0").value()].isElidedConstant();
    };
    QVERIFY(!elided());
    last.proto.reset();
    QVERIFY(elided());
  }

  void agreesWithTheCheckedAnswers() {
    const Result<std::string> text = readFile(sourcePath("../shared/dumps/answers.json"));
    if (!text) QSKIP("there is no ../shared");
    for (const QJsonValue entry : QJsonDocument::fromJson(text->c_str())["dumps"].toObject()) {
      const xla::Dump dump =
          xla::openDump(sourcePath("../shared/dumps/") + entry["archive"].toString().toStdString())
              .value();
      QCOMPARE(joined(dump.unknown) + joined(dump.problems), "");
      QCOMPARE(std::ssize(dump.modules), entry["modules"].toObject().size());
      for (const xla::CompilationPtr& compilation : dump.modules) {
        const QJsonValue want = entry["modules"][compilation->id.c_str()];
        QCOMPARE(std::ssize(compilation->snapshots), want["snapshots"].toArray().size());
        xla::SnapshotWalk walk(*compilation);
        for (const QJsonValue snapshot : want["snapshots"].toArray()) {
          const xla::Reading reading = walk.next().value();
          QCOMPARE(compilation->snapshots[reading.index].after,
                   snapshot["after"].toString().toStdString());
          QCOMPARE(reading.changed, snapshot["text_changed"].toBool());
          QCOMPARE(reading.module->instructionCount(), snapshot["instructions"].toInteger());
          QVERIFY(reading.module->header.verified);
        }
        const xla::Kernels kernels = xla::readKernels(*compilation);
        QCOMPARE(std::ssize(kernels.thunks), want["kernels"]["thunks"].toInteger());
        QCOMPARE(kernels.launches(), want["kernels"]["kernel_launches"].toInteger());
        const xla::Buffers buffers = xla::readBuffers(*compilation);
        QCOMPARE(joined(kernels.problems) + joined(buffers.problems), "");
        QCOMPARE(buffers.allocatedBytes, want["memory"]["total_bytes"].toInteger());
        QCOMPARE(std::ssize(buffers.allocations), want["memory"]["allocations"].toInteger());
        QCOMPARE(buffers.peakBytes, want["memory"]["live_range_peak_bytes"].toInteger());
        QCOMPARE(buffers.peakTime, want["memory"]["live_range_peak_position"].toInteger());
        QCOMPARE(xla::summedBytes(buffers).at(buffers.peakTime), buffers.peakBytes);
      }
    }
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::DumpOpeningTest)
#include "opening_test.moc"
