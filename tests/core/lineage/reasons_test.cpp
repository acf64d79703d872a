#include <QTemporaryDir>

#include "core/support/files.h"
#include "core/text/parser.h"
#include "core/timeline/authority.h"
#include "core/xla_dump/compare.h"
#include "core/xla_dump/dump.h"
#include "core/xla_dump/explainer.h"
#include "core/xla_dump/explainer_causes.h"
#include "tests/support/dump_copies.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

using namespace hloscope;
using namespace hloscope::test;

namespace {

std::string archive(std::string_view name) {
  return sourcePath(fmt::format("tests/dumps/{}.tar.xz", name));
}

struct Opened {
  explicit Opened(const std::string& path, const std::optional<std::string>& module = {}) {
    const xla::Dump dump = xla::openDump(path).value();
    compilation = dump.modules[xla::findModule(dump, module).value()];
    steps = Timeline(xla::makeStepSource(compilation)).allSteps();
    explainer = xla::makeExplainer(steps, compilation);
  }

  Place find(std::string_view name) const { return explainer->find(name, {}).value(); }
  const Module& last() const { return *steps.back()->module; }
  xla::Course course() const { return {steps, compilation.get()}; }

  // "pass rule: sentence", a line each.
  QString tell(const std::vector<Reason>& reasons) const {
    std::string text;
    for (const auto& [step, decision] : reasons)
      text += fmt::format("{} {}: {}\n", passOf(*steps[step], decision), decision.rule->id,
                          steps[step]->describe(decision));
    return QString::fromStdString(text);
  }
  QString why(std::string_view a, std::string_view b) const {
    return tell(explainer->explain(find(a), find(b)).reasons);
  }
  // "name@step" for each event, with ? after a guess.
  QString history(std::string_view name) const {
    QStringList events;
    for (const Event& event : explainer->explain(find(name)).history)
      events << QString::fromStdString(fmt::format("{}@{}{}",
                                                   steps[event.step]->nameOf(event.instruction),
                                                   event.step, event.certain ? "" : "?"));
    return events.join(' ');
  }

  xla::CompilationPtr compilation;
  std::vector<StepPtr> steps;
  std::unique_ptr<Explainer> explainer;
};

int64_t countOf(const std::vector<xla::KernelPair>& pairs, xla::KernelPair::Kind kind) {
  return std::ranges::count(pairs, kind, &xla::KernelPair::kind);
}

// A copy of a dump without the files that have one of some words in their names.
struct Thinned {
  Thinned(std::string_view name, const QStringList& without) {
    copyDump(name, path, [&](std::string_view file) {
      return std::ranges::none_of(
          without, [&](const QString& word) { return file.find(word.toStdString()) != file.npos; });
    });
  }

  void cut(std::string_view ending, size_t bytes) const {
    const std::string file = fmt::format("{}/module_0001.jit_block.{}", path, ending);
    QVERIFY(writeFile(file, readFile(file).value().substr(0, bytes)));
  }

  QTemporaryDir folder;
  std::string path = folder.path().toStdString();
};

constexpr std::string_view kNestedLoops = R"(HloModule m
keep { ROOT kept = f32[4] parameter(0) }
twin { t = f32[4] parameter(0)  ROOT rare = f32[4] copy(t) }
test { u = f32[4] parameter(0)  ROOT goes = pred[] constant(true) }
inner { v = f32[4] parameter(0)  ROOT often = f32[4] negate(v) }
again { w = f32[4] parameter(0)  ROOT more = pred[] constant(true) }
outer {
  x = f32[4] parameter(0)
  small = f32[4] while(x), condition=test, body=inner, backend_config={"known_trip_count":{"n":"3"}}
  p = pred[] constant(true)
  ROOT choice = f32[4] conditional(p, small, small), true_computation=twin, false_computation=keep
}
ENTRY e {
  a = f32[4] parameter(0)
  packed = (f32[4]) tuple(a)
  same = f32[4] get-tuple-element(packed), index=0
  first = f32[4] copy(same)
  ROOT big = f32[4] while(first), condition=again, body=outer,
      backend_config={"known_trip_count":{"n":"5"}}
})";

}  // namespace

#define VERIFY_HAS(text, part) QVERIFY2((text).contains(part), qPrintable(text))

// What is told of real dumps.
class ReasonsTest : public QObject {
  Q_OBJECT

 private slots:
  void anInstructionIsFollowedThroughClonesAndDeadCode() {
    const Opened dump(archive("gpu_norm"));
    QCOMPARE(dump.history("rsqrt.1"), "rsqrt.1@0 rsqrt.0@18 rsqrt.3@37 rsqrt.5@47");
    VERIFY_HAS(dump.history("reduce_sum.39"), "reduce_sum.39.1.clone.1@50");
    VERIFY_HAS(dump.history("fusion.5"), "triton_softmax.2@37");
    QCOMPARE(dump.explainer->explain(dump.find("rsqrt.5")).createdAt, 47);
  }

  void eachEdgeHasItsOwnRecordsAndTheirFiles() {
    const QTemporaryDir folder;
    copyDump("gpu_norm", folder.path().toStdString());
    addVisualiserPage(folder.path().toStdString());
    const Opened dump(folder.path().toStdString());
    const FusionAnswer answer =
        dump.explainer->explain(dump.find("input_reduce_fusion.1"), dump.find("loop_add_fusion"));
    QCOMPARE(answer.reasons.size(), 2);
    VERIFY_HAS(dump.tell(answer.reasons),
               "priority-fusion xla.slower: XLA estimates 257.949738 us");
    VERIFY_HAS(dump.tell(answer.reasons), "due to: will execute slower if fused");
    QVERIFY(fileOf(answer.reasons[0].decision).ends_with(".priority_fusion_dump.txt"));
    QVERIFY(fileOf(answer.reasons[1].decision).ends_with("._fusion.html"));
    // A wrapped leftover is in the log under the name of its only instruction.
    const QString wrapped = dump.why("input_reduce_fusion", "loop_exponential_fusion");
    VERIFY_HAS(wrapped, "reduce_max.7.0 into none of its users: \"fusion into output of a reduce");
    QCOMPARE(wrapped.count('\n'), 1);
    VERIFY_HAS(dump.why("fusion.16", "fusion.6"), "fusion.16 and fusion.6 are connected");
    VERIFY_HAS(dump.why("sub.22", "sub.23"), "XLA fused sub.22.0 into sub.23.0");
    VERIFY_HAS(dump.why("fusion.5", "input_reduce_fusion.1"), "dump.unrelated");
  }

  void theLogServesADumpWithoutSnapshots() {
    const QTemporaryDir folder;
    copyDump("gpu_norm", folder.path().toStdString(),
             [](std::string_view file) { return file.find("jit_block.00") == file.npos; });
    const Opened dump(folder.path().toStdString());
    QCOMPARE(dump.steps.size(), 2);
    VERIFY_HAS(dump.why("loop_add_fusion", "input_reduce_fusion.1"),
               "priority-fusion xla.slower: XLA estimates 257.949738 us");
    VERIFY_HAS(dump.why("input_reduce_fusion", "loop_exponential_fusion"), "reduce_max.7.0");
    QVERIFY(!dump.explainer->explain(dump.find("fusion.5")).certain);
  }

  void silenceIsReportedAsSuch() {
    const Opened cpu(archive("cpu_convnet"));
    const QString why = cpu.why("wrapped_reduce", "reduce_log_fusion");
    VERIFY_HAS(why, "XLA logged nothing");
    QVERIFY(!why.contains(" xla."));
    VERIFY_HAS(Opened(archive("gpu_norm")).why("loop_add_fusion", "input_reduce_fusion.1"),
               "--xla_dump_fusion_visualization");
  }

  void aLayoutsCauseIsInferredAndSaysSo() {
    const Opened dump(archive("gpu_decode"), "jit_whiten");
    const Event first = dump.explainer->explain(dump.find("wrapped_transpose")).history.at(0);
    QCOMPARE(first.step, 15);
    QCOMPARE(authorityOf(first.decision.value()), Authority::Inferred);
    const Step& step = *dump.steps[15];
    QCOMPARE(step.decisions.size(), 12);  // three copies, and nine arrays in another order
    for (const Decision& decision : step.decisions)
      QCOMPARE(step.nameOf(decision.instructions.at(1)), "triangular_solve.1");
  }

  void aCopyIsPlacedAndBlamedOnNoNeighbour() {
    const Opened dump(archive("gpu_decode"), "jit_decode");
    const Biography copy = dump.explainer->explain(dump.find("copy.14"));
    QCOMPARE(dump.history("copy.14"), "copy.11@69 copy.14@76");
    QVERIFY(!copy.certain);
    for (const char* words :
         {"cache.1 (8.00 MiB), which is not donated", "runs once", "each of 16 trips, has no copy"})
      VERIFY_HAS(dump.tell(copy.findings), words);
    VERIFY_HAS(dump.tell(dump.explainer->explain(dump.find("fusion.9")).findings),
               "inside the loop while.1");
    const Opened donating(archive("gpu_mlp_remat"));
    VERIFY_HAS(donating.tell(donating.explainer->explain(donating.find("copy.1")).findings),
               "copies the donated parameter");
  }

  void howOftenCountsEveryLoopAndBranchAround() {
    const StepPtr step =
        inputStep(std::make_shared<const Module>(parseModule(kNestedLoops).value()));
    const auto tell = [&](std::string_view name) {
      QString text;
      for (size_t index = 0; index < step->module->idLimit(); ++index)
        if (const auto id = static_cast<InstrId>(index); step->nameOf(id) == name)
          for (const Decision& each : xla::findingsAbout(*step, id))
            text += QString::fromStdString(step->describe(each));
      return text;
    };
    VERIFY_HAS(tell("rare"), "only on those trips on which choice takes its branch");
    VERIFY_HAS(tell("often"), "each of 3 trips. That whole loop runs on each of 5 trips of big.");
    VERIFY_HAS(tell("more"), "before each of 5 trips and once more");
    VERIFY_HAS(tell("first"), "copies the parameter a ");
    VERIFY_HAS(tell("first"), "each of 5 trips, has 1 copy");
  }

  void aLogThatIsCutShortIsNotTakenForTheLastWord() {
    const Thinned copy("gpu_norm", {});
    copy.cut("priority_fusion_dump.txt", 3000);
    VERIFY_HAS(Opened(copy.path).why("loop_add_fusion", "input_reduce_fusion.1"),
               "dump.damaged-log: This log is damaged");
  }

  void whatOneDumpLacksIsNoDifference_data() {
    QTest::addColumn<QStringList>("without");
    QTest::newRow("no snapshots") << QStringList{"jit_block.00"};
    QTest::newRow("one lost") << QStringList{".0047."};
    QTest::newRow("one lost of a pass that recurs") << QStringList{".0010."};
    QTest::newRow("still being written")
        << QStringList{".005", ".006", ".007", ".008", "after_optimizations"};
  }
  void whatOneDumpLacksIsNoDifference() {
    QFETCH(QStringList, without);
    const Thinned copy("gpu_norm", without);
    const Opened whole(archive("gpu_norm")), part(copy.path);
    for (const auto& [a, b] : {std::pair(&whole, &part), {&part, &whole}}) {
      const xla::CompilationDiff diff = xla::compareCompilations(a->course(), b->course());
      QCOMPARE(diff.parting, std::nullopt);
      QVERIFY(!diff.whollyComparable());
    }
  }

  void aSparseDumpPartsNoLaterThanItsEnd() {
    const Thinned sparse("gpu_norm", {"jit_block.00", "debug_options"});
    sparse.cut("thunk_sequence.txt", 600);
    const Opened with(sparse.path), without(archive("gpu_norm_no_mof"));
    const xla::CompilationDiff diff = xla::compareCompilations(with.course(), without.course());
    QCOMPARE(diff.parting, diff.steps.size() - 1);
    QVERIFY(!diff.partsExactly);
    QVERIFY(diff.options.empty() && diff.problems.size() == 1);
    QVERIFY(!diff.before.launches && !diff.damage.empty());
  }

  void aModuleIsFoundAgainByNameAndSignature() {
    const Thinned later("cpu_convnet", {"module_0000", "module_0002"});
    const xla::Dump all = xla::openDump(archive("cpu_convnet")).value(),
                    some = xla::openDump(later.path).value();
    QCOMPARE(xla::findCounterpart(some, *all.modules[0]), std::nullopt);
    for (size_t index = 2; index < all.modules.size(); ++index) {
      xla::Compilation renumbered = *all.modules[index];
      renumbered.number += 2;
      QCOMPARE(xla::findCounterpart(some, renumbered), index - 2);
    }
  }

  void aFlagIsTracedToWhereTheGraphsPart() {
    const Opened with(archive("gpu_norm")), without(archive("gpu_norm_no_mof"));
    const xla::CompilationDiff diff = xla::compareCompilations(with.course(), without.course());
    QCOMPARE(diff.options.size(), 1);
    QCOMPARE(diff.options[0].name, "xla_disable_hlo_passes");
    QCOMPARE(diff.steps[diff.parting.value()].before, 50);
    QCOMPARE(diff.steps[*diff.parting].after, std::nullopt);
    QCOMPARE(xla::alignedStep(with.steps, 53, without.steps), 51);
    QCOMPARE(xla::alignedStep(with.steps, 50, without.steps), 49);
    QVERIFY(diff.partsExactly && diff.whollyComparable());
    QCOMPARE(diff.after.launches, 9);
    QCOMPARE(countOf(xla::pairKernels(with.last(), without.last()), xla::KernelPair::Kind::Same),
             7);
    QCOMPARE(xla::compareCompilations(with.course(), with.course()).parting, std::nullopt);
  }

  void aLibraryCallIsALaunch() {
    const Opened solve(archive("gpu_decode"), "jit_whiten"),
        loop(archive("gpu_decode"), "jit_decode");
    const xla::CompilationDiff diff = xla::compareCompilations(solve.course(), loop.course());
    QCOMPARE(diff.before.launches, 4);  // three kernels and the solve
    QCOMPARE(diff.after.launches, 6);
    QCOMPARE(diff.after.copies, 3);
  }

  void kernelsArePairedByWorkAndNotByName() {
    using Kind = xla::KernelPair::Kind;
    const Opened plain(archive("gpu_mlp_plain")), remat(archive("gpu_mlp_remat"));
    const std::vector<xla::KernelPair> pairs = xla::pairKernels(plain.last(), remat.last());
    QCOMPARE(countOf(pairs, Kind::Recomputed), 8);  // a product and an activation for each layer
    for (const xla::KernelPair& pair : pairs) {
      if (pair.kind == Kind::Same)
        QVERIFY(plain.last()[pair.before].shape == remat.last()[pair.after].shape);
      if (pair.kind == Kind::Recomputed)
        QVERIFY(remat.last()[pair.repeats].shape == remat.last()[pair.after].shape);
    }
    QCOMPARE(countOf(xla::pairKernels(remat.last(), plain.last()), Kind::NotRecomputed), 8);
    for (const xla::KernelPair& pair : xla::pairKernels(remat.last(), remat.last()))
      QCOMPARE(pair.before, pair.after);
  }
};

HLOSCOPE_SUITE(ReasonsTest)
#include "reasons_test.moc"
