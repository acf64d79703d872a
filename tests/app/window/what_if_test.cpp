#include <QApplication>
#include <QListWidget>
#include <QPushButton>
#include <QTreeWidget>
#include <QUndoStack>

#include "app/window/branch_panel.h"
#include "app/window/pipeline_dialog.h"
#include "passes/pipeline.h"
#include "tests/app/window/driver.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"
#include "views/common/notice.h"

namespace hloscope::test {
namespace {

using views::Span;

constexpr const char* kChain = R"(HloModule chain
ENTRY main {
  x = f32[4096] parameter(0)
  grown = f32[4096] exponential(x)
  turned = f32[4096] sine(grown)
  ROOT out = f32[4096] negate(turned)
}
)";

bool veto(Driver& app, const std::string& first, const std::string& second) {
  return app.select({first, second}) && app.press(Qt::Key_V, Qt::ShiftModifier);
}

bool undo(Driver& app) { return app.press(Qt::Key_Z, Qt::ControlModifier); }

QString branchName(Driver& app) { return app.comparison().branch().name; }
int64_t kernels(Driver& app) { return app.comparison().after.summary.kernels; }
QString verdict(Driver& app) { return app->findChild<BranchPanel*>()->verdict(); }

// The two kernels of the entry, producer first.
std::vector<std::string> kernelNames(Driver& app) {
  std::vector<std::string> names;
  const Module& module = *app.comparison().after.module;
  for (const InstrId id : findLaunches(module)) names.push_back(module[id].name);
  return names;
}

void setMeasured(Driver& app, const views::Position& position, Measured total) {
  app->session().setTimings(position.step().module,
                            std::make_shared<const Timings>(
                                Timings{.target = "host", .device = "A CPU", .total = total}));
}

void clickButton(const QDialog& dialog, const QString& text) {
  for (QPushButton* button : dialog.findChildren<QPushButton*>())
    if (button->text().remove('&') == text) return button->click();
}

}  // namespace

class WhatIfTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void cleanupTestCase() { QVERIFY(views::waitForBackgroundWork(std::chrono::minutes(2))); }

  void aVetoForksAndTheBranchesAreCompared() {
    Driver app;
    QVERIFY(app.open(app.write("chain.hlo", kChain)));
    auto& list = app.named<QTreeWidget>("Branches");
    QVERIFY(!list.isVisible());
    QVERIFY(veto(app, "grown", "turned"));

    const views::Comparison& both = app.comparison();
    QCOMPARE(branchName(app), "Veto grown, turned");
    QCOMPARE(both.span, Span::Branches);
    QCOMPARE(both.index, app->session().steps().size() - 1);
    QCOMPARE(both.before.summary.kernels, 1);
    QCOMPARE(both.after.summary.kernels, 2);
    int64_t saved = 0;
    for (const KernelChange& change : both.fusions) saved += change.bytesSaved();
    QCOMPARE(saved, -2 * 4096 * 4);
    QVERIFY(list.isVisible() && list.topLevelItemCount() == 2);
    QCOMPARE(list.topLevelItem(1)->text(1), "2");
    QVERIFY2(verdict(app).contains("1 → 2 kernels"), qPrintable(verdict(app)));
    QVERIFY(app.says("Comparing with “Default passes”"));
    QCOMPARE(app.selectedNames(), (QStringList{"grown", "turned"}));

    QVERIFY(app.click(list, list.model()->index(0, 0)));
    QCOMPARE(kernels(app), 1);
    QCOMPARE(app.comparison().before.summary.kernels, 2);
    QVERIFY(app.choose("Stop Comparing"));
    QCOMPARE(app.comparison().span, Span::Step);
  }

  void aForceOnTwoKernelsTakesThePlaceOfTheirVeto() {
    Driver app;
    QVERIFY(app.open(app.write("chain.hlo", kChain)) && veto(app, "grown", "out"));
    QVERIFY(app.select(kernelNames(app)) && app.press(Qt::Key_F, Qt::ShiftModifier));
    const std::vector<views::PairOverride>& wishes = app.comparison().branch().whatIf.overrides;
    QCOMPARE(wishes.back().kind, views::PairOverride::Force);
    const ModulePtr input = app->session().steps().front()->module;
    QVERIFY(input->findInstruction(wishes.back().first));
    QCOMPARE(wishes.back().second, "out");

    QVERIFY(undo(app) && app.select({"grown", "out"}) && app.press(Qt::Key_F, Qt::ShiftModifier));
    QCOMPARE(branchName(app), "Force grown, out");
    QCOMPARE(kernels(app), 1);
  }

  void undoAndRedoKeepTheStepsThatWereComputed() {
    Driver app;
    QVERIFY(app.open(kTourPath) && app.stepTo("priority-fusion") && veto(app, "power", "energy"));
    const ModulePtr vetoed = app.comparison().after.module;
    QVERIFY(undo(app));
    QCOMPARE(app->session().branches().size(), 1U);
    QCOMPARE(app.comparison().step->pass, "priority-fusion");
    QVERIFY(app.press(Qt::Key_Z, Qt::ControlModifier | Qt::ShiftModifier));
    QCOMPARE(app.comparison().after.module, vetoed);

    QVERIFY(app.choose("Remove This Branch"));
    QCOMPARE(branchName(app), "Default passes");
    QVERIFY(!app.choose("Remove This Branch") && undo(app));
    QCOMPARE(app.comparison().after.module, vetoed);
    QVERIFY(app.open(kTourPath));
    QVERIFY(!app->session().undoStack().canUndo());
  }

  void passesAreSwitchedOffAndReordered() {
    Driver app;
    QVERIFY(app.open(kTourPath) && app.press(Qt::Key_P, Qt::ControlModifier));
    auto& dialog = *app->findChild<PipelineDialog*>();
    QListWidget& list = *dialog.findChild<QListWidget*>();
    list.findItems("slice-sinking", Qt::MatchExactly).front()->setCheckState(Qt::Unchecked);
    list.setCurrentItem(list.findItems("dce", Qt::MatchExactly).front());
    clickButton(dialog, "Move Down");
    clickButton(dialog, "Fork");
    QVERIFY(app.settle());
    QCOMPARE(branchName(app), "No slice-sinking; passes reordered");
    std::vector<std::string> ran;
    for (const StepPtr& step : app->session().steps()) ran.push_back(step->pass);
    QCOMPARE(std::ranges::count(ran, "slice-sinking"), 0);
    QVERIFY(std::ranges::count(ran, "tuple-simplification") > 1);
    QCOMPARE(std::ranges::count(ran, "dce"), 1);
    QCOMPARE(*std::prev(std::ranges::find(ran, "dce")), "dot-canonicalization");
  }

  void thePassInViewIsSwitchedOff() {
    Driver app;
    QVERIFY(app.open(kTourPath) && app.stepTo("scheduling") && app.choose("Switch Off This Pass"));
    QCOMPARE(branchName(app), "No scheduling");
    app->session().setPasses(std::vector<std::string>());
    QVERIFY(app.settle());
    QCOMPARE(app->session().steps().size(), 1U);
  }

  void anotherDeviceChangesTheEstimates() {
    Driver app;
    QVERIFY(app.open(kTourPath) && app.choose("NVIDIA T4"));
    QCOMPARE(app.comparison().estimates.estimateDevice, "NVIDIA T4");
    QVERIFY(app.comparison().after.summary.estimateUs > app.comparison().before.summary.estimateUs);
    QVERIFY(verdict(app).contains("H100 → NVIDIA T4"));

    QVERIFY(app.choose("From a Description") && app.answer(app.write("bad.txtpb", "nonsense {")));
    QVERIFY(app->notice().message().contains("bad.txtpb"));
    QCOMPARE(app->session().branches().size(), 2U);
    QVERIFY(app.choose("From a Description") &&
            app.answer(sourcePath("resources/devices/l4.txtpb").c_str()));
    QCOMPARE(app.comparison().branch().device.name, "NVIDIA L4");
  }

  void aDifferenceInsideTheNoiseIsNone() {
    Driver app;
    QVERIFY(app.open(app.write("chain.hlo", kChain)) && veto(app, "grown", "turned"));
    QVERIFY(verdict(app).contains("Neither has been measured"));
    setMeasured(app, app.comparison().before, {.medianUs = 100, .noiseUs = 4});
    setMeasured(app, app.comparison().after, {.medianUs = 105, .noiseUs = 4});
    QVERIFY(verdict(app).contains("Measured on A CPU: no difference beyond the noise"));
    setMeasured(app, app.comparison().after, {.medianUs = 150, .noiseUs = 4});
    QVERIFY(verdict(app).contains("(+50.0%)"));
  }

  void bothBranchesAreRun() {
    Driver app;
    QVERIFY(app.open(app.write("chain.hlo", kChain)) && veto(app, "grown", "turned"));
    QVERIFY(app.choose("Run Both"));
    QVERIFY2(verdict(app).contains("Measured on "), qPrintable(verdict(app)));
  }

  void anOverrideThatComesToNothingIsReported() {
    Driver app;
    QVERIFY(app.open(kTourPath) && veto(app, "width", "votes"));
    QVERIFY(app.says("The veto width,votes had no effect"));

    QVERIFY(app.open(app.write("chain.hlo", kChain)) && veto(app, "grown", "turned"));
    QVERIFY(app.press(Qt::Key_F5));
    QCOMPARE(kernels(app), 2);
    QVERIFY(!app.says("no longer matches"));
    app.write("chain.hlo", QByteArray(kChain).replace("grown", "larger"));
    QVERIFY(app.press(Qt::Key_F5));
    QVERIFY(app.says("The veto grown, turned no longer matches: no instruction is called grown."));
    QCOMPARE(kernels(app), 1);
  }

  void editedTextIsABranchWithTheSameWishes() {
    Driver app;
    QVERIFY(app.open(app.write("chain.hlo", kChain)) && veto(app, "grown", "turned"));
    for (const char* opcode : {"cosine(", "tanh("}) {
      app->session().openEdited(QByteArray(kChain).replace("sine(", opcode).toStdString());
      QVERIFY(app.settle());
    }
    QCOMPARE(app->session().branches().size(), 3U);
    QCOMPARE(branchName(app), "Edited text; veto grown, turned");
    QCOMPARE(kernels(app), 2);
    QVERIFY(undo(app) && app.select({"turned"}));
    QCOMPARE(app.comparison().find(app->selection().primary())->op, Op::Cosine);
  }

  void anotherFileIsComparedByStructure() {
    Driver app;
    const QByteArray other = QByteArray(kChain).replace("grown", "e").replace("negate", "abs");
    QVERIFY(app.open(app.write("chain.hlo", kChain)) && app.choose("Compare with File") &&
            app.answer(app.write("other.hlo", other)));
    const views::Comparison& both = app.comparison();
    QCOMPARE(both.caption(views::Side::After), "other.hlo: step 0, input");
    QVERIFY(both.diff.added.empty() && both.diff.removed.empty());
    QCOMPARE(both.diff.changed.size(), 1U);
    QCOMPARE(both.find(both.diff.changed.front().after)->name, "out");
  }

  // Two branches that decide alike differ in nothing, and any two account for all their traffic.
  void branchesOfEveryWorkloadAreMatched() {
    for (const Workload& workload : workloads()) {
      const ModulePtr module = parseFile(workload.path("full.hlo"));
      const auto endOf = [&](int id, std::optional<std::vector<std::string>> passes) {
        views::Branch branch{.id = id};
        branch.steps = Timeline(makePipeline(module, {std::move(passes)}).value()).allSteps();
        return views::Position{std::make_shared<views::Branch>(branch), branch.steps.size() - 1};
      };
      const views::Position usual = endOf(1, std::nullopt);
      QVERIFY2(views::compare(usual, endOf(2, std::nullopt))->diff.empty(), workload.name.c_str());
      const auto both = views::compare(endOf(3, {{"call-inlining", "priority-fusion"}}), usual);
      int64_t saved = 0;
      for (const KernelChange& change : both->fusions) saved += change.bytesSaved();
      QCOMPARE(saved, both->before.summary.trafficBytes - both->after.summary.trafficBytes);
    }
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::WhatIfTest)
#include "what_if_test.moc"
