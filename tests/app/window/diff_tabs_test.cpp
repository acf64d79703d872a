#include <QScrollBar>

#include "core/timeline/explainer.h"
#include "tests/app/window/panes.h"
#include "tests/support/suite.h"
#include "views/common/wording.h"
#include "views/fusions/fusion_sheet.h"
#include "views/layouts/layout_sheet.h"
#include "views/schedule/lifetime_sheet.h"

#include "views/schedule/schedule_view.h"
#include "views/schedule/sharing_sheet.h"

namespace hloscope::test {
namespace {

using namespace views;

// `a` is dead once `sa` has run, but only the listed order says that `b` comes later.
constexpr const char* kTwoChains = R"(HloModule chains
ENTRY main {
  x = f32[64] parameter(0)
  a = f32[64] exponential(x), metadata={source_file="/src/model.py" source_line=7}
  sa = f32[8] slice(a), slice={[0:8]}
  b = f32[64] negate(x)
  sb = f32[8] slice(b), slice={[0:8]}
  ROOT out = f32[8] add(sa, sb)
})";

QStringList changedWords(const Listing& listing) {
  QStringList words;
  for (const ListingLine& line : listing.lines)
    for (const TextRange& range : line.changedWords)
      words << line.text.mid(range.start, range.length);
  return words;
}

int64_t bytesIn(const LifetimeSheet& sheet) {
  int64_t bytes = 0;
  for (int64_t row = 0; row < sheet.rowCount(); ++row) bytes += sheet.bufferIn(row).bytes;
  return bytes;
}

}  // namespace

class DiffTabsTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void cleanupTestCase() { QVERIFY(waitForBackgroundWork(std::chrono::minutes(2))); }

  void aTabComputesOnlyOnceItIsInFront() {
    Driver app;
    QVERIFY(app.open(kTourPath) && app.stepTo("priority-fusion"));
    Workspace& tabs = app->workspace();
    QVERIFY(!tabs.fusions().sheet() && !tabs.schedule().list().sheet());
    QVERIFY(!tabs.text().pane(Side::After).listing() && !tabs.kernels().model().report());
    QVERIFY(app.press(Qt::Key_3) && tabs.fusions().sheet());
    QVERIFY(!tabs.schedule().list().sheet());
  }

  void fusionsAreOverlaidByNesting() {
    Driver app;
    QVERIFY(app.open(workloadPath("mean_variance", "full")) && app.stepTo("multi-output-fusion"));
    QVERIFY(app.press(Qt::Key_3) && app.press(Qt::Key_V));
    SheetView& view = app->workspace().fusions();
    const KernelChange merge = sheetOf<FusionSheet>(view).changes().front();
    const double top = view.sheet()->locate(merge.kernel).value();
    QVERIFY(clickSheet(app, view, {60, top + 30}));
    QCOMPARE(app->selection().primary(), merge.kernel);
    QVERIFY(clickSheet(app, view, {60, top + 105}));
    QCOMPARE(app->selection().primary(), merge.sources.front().kernel);
    QVERIFY(exportedTexts(app).contains(signedBytes(-merge.bytesSaved()) + "  (75%)"));
  }

  void aCopyShowsBothConstraintsThatItComesBetween() {
    Driver app;
    QVERIFY(app.open(kTourPath) && app.stepTo("layout-assignment") && app.press(Qt::Key_4));
    SheetView& view = app->workspace().layouts();
    const auto& sheet = sheetOf<LayoutSheet>(view);
    const InstrId copy = sheet.changes().front().instruction;
    const std::vector<LayoutCause> causes = sheet.causesOf(0);
    QCOMPARE(causes.size(), 2U);
    // They are the constraints with which the explainer's chains begin.
    const auto chains =
        app.comparison().branch().explainer->explain({app.comparison().index, copy}).layouts;
    for (size_t index = 0; index < 2; ++index)
      QCOMPARE(causes[index].sentence.toStdString(),
               app.comparison().step->describe(chains.at(index).links.front()));

    QVERIFY(clickSheet(app, view, {60, sheet.locate(copy).value() + 20}));
    QCOMPARE(app->selection().primary(), copy);
    QCOMPARE(app->selection().evidence().back(), copy);
    QVERIFY(app->selection().evidence().size() > 1 && pageOf(app).contains("Why its layout"));
    QVERIFY(app.press(Qt::Key_V));
    QVERIFY(!exportedTexts(app).filter("}→{").empty());
  }

  void layoutsKeepTheirCausesBetweenAnyTwoSteps() {
    Driver app;
    QVERIFY(app.open(kTourPath) && app.choose("Compare Other Steps"));
    while (app.comparison().after.step().pass != "layout-assignment") QVERIFY(app.press(Qt::Key_J));
    QVERIFY(app.press(Qt::Key_4));
    QCOMPARE(app.comparison().span, Span::Steps);
    QCOMPARE(sheetOf<LayoutSheet>(app->workspace().layouts()).causesOf(0).size(), 2U);
  }

  void whatIsAliveAddsUpToTheCurveAtEveryClickedPoint() {
    Driver app;
    QVERIFY(app.open(kTourPath) && app.stepTo("scheduling") && app.press(Qt::Key_T));
    ScheduleView& view = app->workspace().schedule();
    const ScheduleDiff& diff = app.comparison().schedule;
    QCOMPARE(bytesIn(sheetOf<LifetimeSheet>(view.list())), diff.after.peakBytes);
    QVERIFY(sheetOf<LifetimeSheet>(view.list()).title().contains("the peak"));
    for (const Side side : {Side::Before, Side::After}) {
      const MemoryProfile& profile = profileOf(app.comparison(), side);
      for (int64_t position = 0; position < std::ssize(profile.order); ++position) {
        const QPointF point = sheetOf<MemoryChart>(view.chart())
                                  .pointOf({side, position}, view.chart().viewport()->width());
        QVERIFY(clickSheet(app, view.chart(), point));
        QCOMPARE(app->selection().primary(), profile.order[position]);
        QCOMPARE(bytesIn(sheetOf<LifetimeSheet>(view.list())), profile.liveBytes[position]);
      }
    }
  }

  void anOverlaidOrderListsAMoveTwiceAndTheRestOnce() {
    Driver app;
    QVERIFY(app.open(kTourPath) && app.stepTo("scheduling"));
    QVERIFY(app.press(Qt::Key_5) && app.press(Qt::Key_V));
    const Comparison& step = app.comparison();
    QVERIFY(step.schedule.moves > 0);
    const QStringList texts = exportedTexts(app);
    for (const SchedulePair& pair : step.schedule.pairs)
      QCOMPARE(texts.count(instructionAt(step, {Side::After, pair.after}).name.c_str()),
               pair.moved ? 2 : 1);
  }

  void sharingIsAnsweredUnderEachOrdering() {
    Driver app;
    QVERIFY(app.open(app.write("chains.hlo", kTwoChains)));
    QVERIFY(app.press(Qt::Key_T, Qt::ShiftModifier));
    ScheduleView& view = app->workspace().schedule();
    const auto& lives = sheetOf<LifetimeSheet>(view.list());
    QCOMPARE(lives.rowCount(), 5);
    QCOMPARE(lives.sourceOf(0), "model.py:7");
    QVERIFY(clickSheet(app, view.list(), {40, *lives.locate(lives.bufferIn(0).definer) + 8}));
    QVERIFY(!view.sharing().isVisible());
    QVERIFY(clickSheet(app, view.list(), {40, *lives.locate(lives.bufferIn(2).definer) + 8},
                       Qt::ControlModifier));
    QCOMPARE(app.selectedNames(), (QStringList{"a", "b"}));
    const auto answers = sheetOf<SharingSheet>(view.sharing()).answers();
    QCOMPARE(answers.size(), 2U);
    QVERIFY(!answers[0].yes && answers[0].rule == "share.definitions-unordered");
    QVERIFY(answers[1].yes && answers[1].rule == "share.disjoint-lives");

    QVERIFY(app.select({"sb"}) && app.press(Qt::Key_L));
    QCOMPARE(sheetOf<LifetimeSheet>(view.list()).title(),
             "320 B in 3 buffers alive at sb, the peak");
  }

  void aTupleOfWhichOneArrayLivesOnIsNoPlainYes() {
    Driver app;
    QVERIFY(app.open(app.write("pair.hlo", R"(HloModule pair
ENTRY main {
  x = f32[64] parameter(0)
  both = (f32[64], f32[64]) custom-call(x), custom_call_target="two"
  early = f32[64] get-tuple-element(both), index=0
  late = f32[64] get-tuple-element(both), index=1
  cut = f32[8] slice(early), slice={[0:8]}
  next = f32[8,8] broadcast(cut), dimensions={0}
  ROOT out = f32[8] custom-call(next, late), custom_call_target="one"
})")));
    QVERIFY(app.press(Qt::Key_T, Qt::ShiftModifier) && app.select({"both", "next"}));
    const auto answer = sheetOf<SharingSheet>(app->workspace().schedule().sharing()).answers()[1];
    QVERIFY(!answer.yes && answer.allowed == 1 && answer.tried == 2);
    QVERIFY2(answer.reason.contains("both{1}"), qPrintable(answer.reason));
  }

  void theTextDiffOfTwoFilesIgnoresTheirNamesAndOrder() {
    Driver app;
    QVERIFY(app.open(app.write("one.hlo", kTwoChains)));
    app->session().openBeside(app.write("two.hlo", R"(HloModule chains
ENTRY main.9 {
  p.1 = f32[64] parameter(0)
  v.2 = f32[64] negate(p.1)
  v.3 = f32[8] slice(v.2), slice={[0:8]}
  v.4 = f32[64] exponential(p.1)
  v.5 = f32[8] slice(v.4), slice={[8:16]}
  ROOT v.6 = f32[8] add(v.5, v.3)
})"));
    QVERIFY(app.settle() && app.press(Qt::Key_G) && app.press(Qt::Key_2));
    QCOMPARE(app.comparison().span, Span::Branches);
    TextView& text = app->workspace().text();
    QVERIFY(!text.pane(Side::Before).isVisible());
    QStringList words = changedWords(*text.pane(Side::After).listing());
    words.sort();
    QCOMPARE(words, (QStringList{"0:", ":16"}));

    QVERIFY(app.press(Qt::Key_V));
    const auto &was = text.pane(Side::Before).listing()->lines,
               &is = text.pane(Side::After).listing()->lines;
    QVERIFY(std::ranges::equal(was, is, {}, &ListingLine::id, &ListingLine::id));
    QVERIFY(app.press(Qt::Key_N));
    QCOMPARE(app.comparison().find(app->selection().primary())->op, Op::Slice);
  }

  void foldedLinesOpenOnAClickAndTheSidesScrollTogether() {
    Driver app;
    QVERIFY(app.open(workloadPath("gpt2_block", "small")) && app.stepTo("layout-assignment"));
    QVERIFY(app.press(Qt::Key_2) && app.press(Qt::Key_V));
    TextPane &before = app->workspace().text().pane(Side::Before),
             &after = app->workspace().text().pane(Side::After);
    const std::vector<ListingLine> whole = after.listing()->lines;
    after.verticalScrollBar()->setValue(40);
    QCOMPARE(before.verticalScrollBar()->value(), 40);

    QVERIFY(app.press(Qt::Key_F));
    const std::vector<ListingLine> folded = after.listing()->lines;
    QVERIFY(folded.size() < whole.size() && folded.front().folds > 0);
    QCOMPARE(std::ranges::count_if(folded, &ListingLine::isChange),
             std::ranges::count_if(whole, &ListingLine::isChange));
    QVERIFY(!exportedTexts(app).filter("unchanged lines").empty());
    QVERIFY(clickLine(app, after, 0));
    QCOMPARE(after.listing()->lines.size(), whole.size());
  }

  void everyTabShowsEverySnapshotOfADumpThatChanged() {
    Driver app;
    QVERIFY(app.open(dumpPath("gpu_norm")) && app.press(Qt::Key_2));
    for (size_t was = SIZE_MAX; std::exchange(was, app.comparison().index) != was;) {
      QVERIFY(app.press(Qt::Key_J));
      // An overlaid diff has every instruction after once, and a second line for each change.
      const Comparison& step = app.comparison();
      const auto& lines = app->workspace().text().pane(Side::After).listing()->lines;
      for (const Side side : {Side::Before, Side::After})
        QCOMPARE(std::ranges::count_if(lines,
                                       [&](const ListingLine& line) {
                                         return line.id != InstrId::None &&
                                                (line.side == side || !line.isChange());
                                       }),
                 step.side(side).module->instructionCount());
      for (const Qt::Key key : {Qt::Key_3, Qt::Key_4, Qt::Key_T, Qt::Key_6, Qt::Key_2}) {
        QVERIFY(app.press(key));
        app->workspace().repaint();
      }
    }
    QVERIFY(app.comparison().after.module->header.scheduled);
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::DiffTabsTest)
#include "diff_tabs_test.moc"
