#include "core/timeline/explainer.h"
#include "tests/app/window/panes.h"
#include "tests/support/suite.h"
#include "views/kernels/code_view.h"
#include "views/layouts/layout_sheet.h"
#include "views/source/source_view.h"

namespace hloscope::test {
namespace {

using namespace views;

constexpr const char* kSquare = R"(HloModule square
ENTRY main {
  x = f32[512,512] parameter(0)
  e = f32[512,512] exponential(x)
  n = f32[512,512] negate(e)
  d = f32[512,512] dot(n, x), lhs_contracting_dims={1}, rhs_contracting_dims={0}
  ROOT t = f32[512,512] tanh(d)
})";

bool openAtEnd(Driver& app, const QString& dump, const char* module = nullptr) {
  StartingPoint point{.step = "last"};
  if (module != nullptr) point.module = module;
  app->session().open(dumpPath(dump), point);
  return app.settle() && app->session().comparison();
}

// Whether the page has these words, in this order.
QString missingFrom(const QString& page, const QStringList& words) {
  qsizetype at = 0;
  for (const QString& each : words)
    if (at = page.indexOf(each, at); at < 0) return each + " is not in its place in:\n" + page;
  return {};
}

#define VERIFY_SAYS(page, ...)                              \
  do {                                                      \
    const QString missing = missingFrom(page, __VA_ARGS__); \
    QVERIFY2(missing.isEmpty(), qPrintable(missing));       \
  } while (false)

}  // namespace

class InspectorTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void cleanupTestCase() { QVERIFY(waitForBackgroundWork(std::chrono::minutes(2))); }

  void aPairIsExplainedAndVetoedFromItsPage() {
    Driver app;
    QVERIFY(app.open(app.write("square.hlo", kSquare)) && app.select({"e", "n"}));
    VERIFY_SAYS(pageOf(app), {"e and n", "Fused by priority-fusion", "Why", "hloscope's pass"});
    QVERIFY(clickLink(app, "Veto this fusion"));
    QCOMPARE(app.comparison().branch().whatIf.overrides,
             (std::vector<PairOverride>{{PairOverride::Veto, "e", "n"}}));
    QVERIFY(app.select({"e", "n"}));
    VERIFY_SAYS(pageOf(app), {"Not fused", "override.veto"});
    QVERIFY(clickLink(app, "Force them together"));
    QCOMPARE(app.comparison().branch().whatIf.overrides.back().kind, PairOverride::Force);
  }

  void aReasonsEvidenceGoesOnTheSelection() {
    Driver app;
    QVERIFY(app.open(app.write("square.hlo", kSquare)) && app.press(Qt::Key_G, Qt::ShiftModifier));
    QVERIFY(app.select({"e", "t"}));
    VERIFY_SAYS(pageOf(app), {"Not fused", "explain.not-neighbours"});
    const std::vector<InstrId> path = app->selection().evidence();
    QCOMPARE(path.size(), 3U);
    QCOMPARE(app.comparison().find(path[1])->name, "d");
    app->selection().setEvidence({});
    QVERIFY(clickLink(app, "evidence"));
    QCOMPARE(app->selection().evidence(), path);
  }

  void aHistoryLinksToItsSteps() {
    Driver app;
    QVERIFY(app.open(app.write("square.hlo", kSquare)) && app.select({"e"}));
    VERIFY_SAYS(pageOf(app), {"In the input", "History", "priority-fusion", "e moves into",
                              "certain", "It ends up in"});
    QVERIFY(app.press(Qt::Key_H) && clickLink(app, "priority-fusion", "History"));
    QCOMPARE(app.comparison().step->pass, "priority-fusion");
    QCOMPARE(app.selectedNames(), QStringList{"e"});
    QVERIFY(app.press(Qt::Key_G) && clickLink(app, "loop_", "It ends up in"));
    QCOMPARE(app.comparison().index, app->session().steps().size() - 1);
    QCOMPARE(app.comparison().find(app->selection().primary())->op, Op::Fusion);
  }

  // The rest are questions that users bring to XLA's own dumps.

  void whyIsMyLayernormOneKernelAndMySoftmaxFour() {
    Driver app;
    QVERIFY(openAtEnd(app, "gpu_norm"));
    TextPane& source = app->workspace().source().pane();
    QVERIFY(clickLine(app, source, 22) && clickLine(app, source, 23, Qt::ShiftModifier));
    const QString page = pageOf(app);
    VERIFY_SAYS(page, {"fusion.5", "Begun by triton-softmax-rewriter (0037)"});
    QVERIFY2(page.section("Between them", 0, 0).count("by priority-fusion (0047)") >= 4,
             qPrintable(page));
    VERIFY_SAYS(page,
                {"Between them", "fusion.5 → ", "Not fused", "XLA's record, quoted verbatim"});
  }

  void whichPassAddedThisTransposeAndForWhom() {
    Driver app;
    QVERIFY(openAtEnd(app, "gpu_decode", "jit_whiten") && app.select({"wrapped_transpose"}));
    VERIFY_SAYS(pageOf(app),
                {"History", "layout-assignment (0015)", "copy.1", "triangular-solve", "inferred",
                 "(0017)", "transpose.1", "(0032)", "transpose.1.0", "fusion-wrapper (0045)"});
    QVERIFY(clickLink(app, "copy.1", "layout-assignment (0015)") && app.press(Qt::Key_4));
    QCOMPARE(app.comparison().index, 15U);
    const auto& sheet = sheetOf<LayoutSheet>(app->workspace().layouts());
    const InstrId copy = app->selection().primary();
    const auto row = std::ranges::find(sheet.changes(), copy, &LayoutChange::instruction);
    QVERIFY(sheet.causesOf(row - sheet.changes().begin()).at(0).inferred);
    QCOMPARE(app.comparison().find(sheet.evidenceFor(copy).at(0))->op, Op::TriangularSolve);
  }

  void whyIsMyCacheCopiedAndHowOften() {
    Driver app;
    QVERIFY(openAtEnd(app, "gpu_decode", "jit_decode") && app.select({"copy.14"}));
    VERIFY_SAYS(pageOf(app), {"copies the parameter cache", "not donated", "runs once", "16 trips",
                              "no copy", "copy-insertion (0069)", "copy.11", "(0076)"});
    QVERIFY(clickLink(app, "file", "copy-insertion (0069)"));
    const auto& file = dynamic_cast<TextPane&>(*app->workspace().currentWidget());
    QVERIFY(file.listing()->caption.contains(".0069."));
    QVERIFY(file.listing()->lines[file.listing()->firstOfInterest].text.contains("%copy.11 = "));
  }

  void whichKernelDoesThisLineEndUpIn() {
    Driver app;
    QVERIFY(openAtEnd(app, "gpu_mlp_plain"));
    SourceView& source = app->workspace().source();
    QVERIFY(clickLine(app, source.pane(), 16));
    QCOMPARE(std::ranges::count_if(
                 app->selection().ids(),
                 [&](InstrId id) { return app.comparison().find(id)->op == Op::Fusion; }),
             8);
    QVERIFY(clickLink(app, "code"));
    const TextPane& code = app->workspace().kernels().code().code();
    QVERIFY(code.isVisible() && code.toPlainText().contains(".entry "));
    VERIFY_SAYS(code.listing()->caption, {"XLA's PTX", "blocks of", "threads"});
    QVERIFY(app.press(Qt::Key_I));
    QVERIFY(code.listing()->caption.startsWith("XLA's LLVM IR"));
    QVERIFY(code.toPlainText().contains("define ptx_kernel"));

    QVERIFY(openAtEnd(app, "gpu_norm") && app.press(Qt::Key_1));
    QVERIFY(clickLine(app, source.pane(), 28));
    QVERIFY(app.selectedNames().contains("input_reduce_fusion.1"));
    QVERIFY(clickLine(app, source.pane(), 21));
    QCOMPARE(source.status(), "Line 21: not in the input HLO.");
  }

  void whatHappenedToThisInstruction() {
    Driver app;
    QVERIFY(app.open(dumpPath("gpu_norm")) && app.press(Qt::Key_G) && app.select({"rsqrt.1"}));
    VERIFY_SAYS(pageOf(app), {"History", "(0018)", "rsqrt.0", "(0037)", "rsqrt.3", "(0047)",
                              "rsqrt.5", "It ends up in fusion.5"});
    QVERIFY(pageOf(app).count("certain") + pageOf(app).count("guessed") >= 4);
    QVERIFY(app.press(Qt::Key_G, Qt::ShiftModifier));
    QCOMPARE(app.selectedNames(), QStringList{"rsqrt.5"});
    QVERIFY(app.press(Qt::Key_G));
    QCOMPARE(app.selectedNames(), QStringList{"rsqrt.1"});
    QVERIFY(app.select({"reduce_sum.39"}) && app.press(Qt::Key_G, Qt::ShiftModifier));
    QCOMPARE(app.selectedNames(), QStringList{"reduce_sum.39.1.clone.1"});
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::InspectorTest)
#include "inspector_test.moc"
