#include <QAbstractItemModelTester>

#include "tests/support/suite.h"
#include "tests/views/samples.h"
#include "views/common/search.h"
#include "views/decisions/decision_model.h"
#include "views/kernels/kernel_model.h"
#include "views/timeline/timeline_model.h"

namespace hloscope::test {
namespace {

using namespace views;

const Rule kJoined{"test.joined", Rule::Trace, "", "{0} joins {1}."};
const Rule kApart{"test.apart", Rule::Trace, "", "{0} stays apart."};

QString cell(const QAbstractItemModel& model, int row, int column) {
  return model.index(row, column).data().toString();
}

StepPtr idleStep(const ModulePtr& module, const char* pass, const char* pipeline,
                 std::vector<Decision> decisions = {}) {
  return std::make_shared<const Step>(Step{pass, pipeline, module, module, std::move(decisions)});
}

}  // namespace

class ModelsTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void theTimelineGroupsStepsAndShowsTheirChanges() {
    TimelineModel model;
    const QAbstractItemModelTester tester(&model);
    const ModulePtr module = diamond();
    const auto fusing = std::make_shared<const Step>(stepFrom(module, fuseNegate));
    const std::vector<Decision> refusal{{&kApart, false, {idOf(*module, "a")}}};
    model.append({inputStep(module), {10, 5, 4096, 0, 2048}});
    model.append({idleStep(module, "cse", "round 1"), {10, 5, 4096, 0, 2048}});
    model.append({idleStep(module, "fold", "round 1", refusal), {10, 5, 4096, 0, 2048}});
    model.append({idleStep(module, "fold", "round 2", refusal), {10, 5, 4096, 0, 2048}});
    model.append({fusing, {13, 3, 3072, 0, 2048}});
    model.markTimed(4);

    QCOMPARE(model.rowCount(), 4);
    QCOMPARE(model.rowCount(model.index(1, 0)), 2);
    for (size_t step = 0; step < 5; ++step) {
      QCOMPARE(model.stepAt(model.indexOfStep(step)), step);
      QCOMPARE(model.isEventful(step), step != 1 && step != 3);
    }
    const auto text = [&](size_t step, int column) {
      return model.indexOfStep(step).siblingAtColumn(column).data().toString();
    };
    QCOMPARE(text(0, TimelineModel::Traffic), "4.00 KiB");
    QCOMPARE(text(4, TimelineModel::Instructions), "+3");
    QCOMPARE(text(4, TimelineModel::Kernels), "−2");
    QCOMPARE(text(4, TimelineModel::Traffic), "−1.00 KiB");
    QCOMPARE(text(4, TimelineModel::Peak), "");
    model.clear();
    QCOMPARE(model.rowCount(), 0);
  }

  void decisionsAreFilteredByVerdictAndWords() {
    const ModulePtr module = diamond();
    const InstrId a = idOf(*module, "a");
    const InstrId out = idOf(*module, "out");
    const StepPtr step = idleStep(module, "pass", "group",
                                  {{&kApart, false, {a}},
                                   {&kJoined, true, {a, out}},
                                   {.rule = &kApart, .instructions = {out}, .rewritesBefore = 1}});
    using Rows = std::vector<size_t>;
    QCOMPARE(filterDecisions(*step, {.accepted = false}), (Rows{0, 2}));
    QCOMPARE(filterDecisions(*step, {.words = "OUT"}), (Rows{1, 2}));
    QCOMPARE(filterDecisions(*step, {.words = "out test.apart"}), Rows{2});

    DecisionModel model;
    const QAbstractItemModelTester tester(&model);
    model.setDecisions(step, filterDecisions(*step, {}));
    model.setDecided(1);
    QCOMPARE(cell(model, 1, DecisionModel::Verdict), "✓ yes");
    QCOMPARE(cell(model, 1, DecisionModel::RuleId), "test.joined");
    QCOMPARE(cell(model, 1, DecisionModel::Sentence), "a joins out.");
  }

  void beforeARunTheKernelTableHasOnlyEstimates() {
    KernelModel model;
    const QAbstractItemModelTester tester(&model);
    const auto step = compared(stepFrom(diamond(), fuseNegate));
    model.setReport(KernelReport(step, nullptr));
    QCOMPARE(model.rowCount(), 3);
    QVERIFY(!model.report()->has(KernelReport::Median));
    QVERIFY(model.report()->headline().contains("estimates only"));
    QVERIFY(model.report()->title(KernelReport::Estimate).contains("H100"));
    QVERIFY(cell(model, 0, KernelReport::Estimate).startsWith("≈"));
    const int row = model.rowOf(idOf(*step->after.module, "again"));
    QCOMPARE(model.instructionAt(row), idOf(*step->after.module, "fused"));
  }

  void measuredKernelsSortByNumberAndNameTheirDevice() {
    const auto run = std::make_shared<const Timings>(Timings{
        .target = "host",
        .device = "Some CPU",
        .kernels = {{.name = "a", .instruction = "a", .measured = Measured{900}},
                    {.name = "b", .instruction = "b", .measured = Measured{1500}},
                    {.name = "inlined", .instruction = "inlined", .measured = Measured{20}}}});
    KernelModel model;
    const QAbstractItemModelTester tester(&model);
    model.setReport(KernelReport(asGiven(diamond()), run));
    QVERIFY(model.report()->provenance().contains("Measured on Some CPU: our code"));
    QCOMPARE(cell(model, 0, KernelReport::Median), "1.50 ms");
    model.sort(KernelReport::Median, Qt::AscendingOrder);
    QCOMPARE(cell(model, 0, KernelReport::Name), "inlined");
    QCOMPARE(model.instructionAt(0), InstrId::None);
  }

  void searchJoinsItsWordsByAnd() {
    const auto step = asGiven(diamond());
    const auto names = [&](const char* query) {
      QStringList found;
      const std::vector<InstrId> ids = search(*step, query).value();
      for (const InstrId id : ids) found << QString::fromStdString((*step->after.module)[id].name);
      return found.join(' ');
    };
    QCOMPARE(names("op=add|negate"), "b out");
    QCOMPARE(names("op=neg"), "");
    QCOMPARE(names("f32[256] name=^.$"), "x a b");
    QCOMPARE(names("source=jit"), "a");
    QVERIFY(!search(*step, "(").has_value());
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::ModelsTest)
#include "models_test.moc"
