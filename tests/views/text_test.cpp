#include <QTextBlock>
#include <QTextDocument>

#include "tests/support/suite.h"
#include "tests/views/samples.h"
#include "views/inspector/inspection.h"
#include "views/text/syntax.h"
#include "views/text/text_diff.h"

namespace hloscope::test {
namespace {

using namespace views;

QString lineOf(const Listing& listing, int index) {
  return listing.document->findBlockByNumber(index).text();
}

}  // namespace

class TextTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void aMessageIsSetUnderItsPlaceAndTakesNoLineNumber() {
    const std::vector<Diagnostic> faults{{Severity::Error, {2, 6, 3}, "bad"}};
    const ListingPtr listing = listSource("f", "one\r\né = two\r\nthree", faults, nullptr);
    QCOMPARE(listing->firstOfInterest, 1);
    // The column counts bytes, and é has two.
    QCOMPARE(lineOf(*listing, 2), "    ^^^ error: bad");
    QCOMPARE(listing->lines[2].number, 0);
    QCOMPARE(listing->lines[3].number, 3);
  }

  void anErrorAtTheEndOfTheFileIsShown() {
    const std::vector<Diagnostic> faults{{Severity::Error, {2, 1, 0}, "cut short"}};
    QCOMPARE(lineOf(*listSource("f", "one\n", faults, nullptr), 2), "^ error: cut short");
  }

  void oddBytesDoNotShiftLineNumbers() {
    using namespace std::string_view_literals;
    const ListingPtr listing =
        listSource("f", "a\rb\0c\xff\xe2\x80\xa9\xef\xb7\x90\nsecond"sv, {}, nullptr);
    QCOMPARE(listing->document->blockCount(), 2);
    QCOMPARE(listing->lines[1].number, 2);
  }

  void aPrintedStepMarksItsLines() {
    const auto step = compared(stepFrom(diamond(), fuseNegate));
    const ListingPtr listing = listComparison(*step, {Sides::After})[1];
    QVERIFY(lineOf(*listing, listing->firstOfInterest).contains("%fused = "));
    QCOMPARE(listing->lines[listing->firstOfInterest].mark, Mark::Added);
  }

  void highlightingFindsTheTokens() {
    const QString line = "ROOT %r = f32[2]{0} add(%a, %b), metadata={op_name=\"x}y\"}";
    QStringList tokens;
    for (const auto& range : highlight(line)) tokens << line.mid(range.start, range.length);
    QCOMPARE(tokens, (QStringList{"ROOT", "%r", "f32[2]{0}", "add", "%a", "%b",
                                  "metadata={op_name=\"x}y\"}"}));
  }

  void theInspectorKeepsMarkupAsText() {
    const auto step = asGiven(diamond());
    QTextDocument page;
    page.setHtml(inspectInstruction(*step, nullptr, idOf(*step->after.module, "a")).html);
    QVERIFY(page.toPlainText().contains("jit(f)/<b>exp</b>"));
    QVERIFY(page.toPlainText().contains("line 4"));
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::TextTest)
#include "text_test.moc"
