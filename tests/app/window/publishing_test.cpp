#include <QImage>
#include <QRegularExpression>
#include <QStandardPaths>

#include "tests/app/window/browser.h"
#include "tests/app/window/driver.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"
#include "tests/views/svg_text.h"

namespace hloscope::test {

// `export`, and what other programs make of its files.
class PublishingTest : public QObject {
  Q_OBJECT

  struct Element {
    QString tag, text;
    QXmlStreamAttributes attributes;

    double operator[](const char* name) const { return attributes.value(name).toDouble(); }
    QRectF box() const { return {(*this)["x"], (*this)["y"], (*this)["width"], (*this)["height"]}; }
  };

  int run(const QString& program, const QStringList& arguments) {
    QProcess process;
    process.setWorkingDirectory(folder_.path());
    process.start(program, arguments);
    process.waitForFinished(300'000);
    printed_ = process.readAllStandardOutput();
    said_ = process.readAllStandardError();
    return process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1;
  }

  int save(const QString& input, const QString& output, const QStringList& options = {}) {
    return run(hloscope_, QStringList{"export", input, "-o", output} + options);
  }

  QByteArray contentsOf(const QString& name) const {
    QFile file(folder_.filePath(name));
    return file.open(QFile::ReadOnly) ? file.readAll() : QByteArray();
  }

  void write(const QString& name, const QByteArray& contents) const {
    QFile file(folder_.filePath(name));
    if (file.open(QFile::WriteOnly)) file.write(contents);
  }

  std::vector<Element> elementsOf(const QString& name) const {
    std::vector<Element> elements;
    for (QXmlStreamReader reader(contentsOf(name)); !reader.atEnd();)
      if (reader.readNext() == QXmlStreamReader::StartElement) {
        Element& element =
            elements.emplace_back(Element{reader.name().toString(), {}, reader.attributes()});
        if (element.tag == "text") element.text = reader.readElementText();
      }
    return elements;
  }

  static bool has(const char* program) {
    return !QStandardPaths::findExecutable(program).isEmpty();
  }

  // A module with markup in its metadata, and flags with it in a note and a caption.
  QStringList withMarkup() {
    write(
        "markup.hlo",
        "HloModule m\n"
        "ENTRY main {\n"
        "  x = f32[8] parameter(0), metadata={op_name=\"</svg><script>window.broken=1</script>\"}\n"
        "  a = f32[8] exponential(x), frontend_attributes={k=\"</div><img src=none>\"}\n"
        "  ROOT b = f32[8] negate(a)\n"
        "}");
    return {"--caption", "</title>" + markup_, "--note", "a=" + markup_};
  }

  const QString hloscope_ = QString::fromStdString(programPath("hloscope"));
  const QString moments_ = workloadPath("mean_variance", "full");
  const QString markup_ = "<i>&lt;\\N\"]]>--></i>";
  QTemporaryDir folder_;
  QString printed_, said_;

 private Q_SLOTS:
  void aSlideOfOneFusionIsLegibleAndNoNoteCoversANode() {
    QCOMPARE(
        save(dumpPath("gpu_norm"), "slide.svg",
             {"--view", "diff", "--step", "multi_output_fusion", "--only-changes", "--preset",
              "slide", "--caption", "Two reductions of one input become one kernel", "--note",
              "fusion.13=Was read twice", "--note", "fusion.15=One pass over it gives both sums"}),
        0);
    QCOMPARE(said_, "");
    const std::vector<Element> elements = elementsOf("slide.svg");
    QCOMPARE(elements.at(0).attributes.value("width"), u"960pt");
    QCOMPARE(elements.at(0).attributes.value("viewBox"), u"0 0 960 540");
    std::vector<QRectF> notes, others;
    for (const Element& each : elements) {
      QVERIFY(!each.attributes.hasAttribute("transform"));
      if (each.tag == "text") QVERIFY2(each["font-size"] >= 18, qPrintable(each.text));
      if (each.tag == "rect" && each["rx"] > 0)
        (each.attributes.value("stroke") == u"#c98200" ? notes : others).push_back(each.box());
    }
    QCOMPARE(notes.size(), 2U);
    QVERIFY(others.size() >= 9 && !notes[0].intersects(notes[1]));
    for (const QRectF& note : notes) {
      QVERIFY(QRectF(0, 0, 960, 540).contains(note));
      for (const QRectF& other : others) QVERIFY(!note.intersects(other));
    }
    const QStringList texts = svgTexts(folder_.filePath("slide.svg"));
    QVERIFY(texts.count("fusion.13") == 2 && texts.count("fusion.15") == 2 &&
            texts.count("fusion.11") == 1);
    QVERIFY(texts.join(' ').contains("XLA's passes, from a dump · for NVIDIA H100"));
  }

  void everyViewHasThePresetsPage() {
    for (const auto& [view, step] : std::initializer_list<std::pair<const char*, const char*>>{
             {"graph", "0"},
             {"diff", "50"},
             {"text", "50"},
             {"fusions", "50"},
             {"layouts", "layout-assignment"},
             {"schedule", "last"},
             {"lifetimes", "last"},
             {"peak", "last"},
             {"timings", "last"},
             {"roofline", "last"},
             {"thunks", "last"},
             {"xla-memory", "last"},
             {"xla-buffers", "last"},
             {"xla-options", "last"}}) {
      const QString input = dumpPath(view == QString("layouts") ? "gpu_decode" : "gpu_norm");
      QVERIFY2(save(input, "view.png", {"--view", view, "--step", step, "--preset", "slide"}) == 0,
               qPrintable(said_));
      QCOMPARE(QImage(folder_.filePath("view.png")).size(), QSize(1920, 1080));
    }
    QCOMPARE(save(moments_, "column.svg", {"--preset", "column", "--step", "last"}), 0);
    QCOMPARE(elementsOf("column.svg").at(0).attributes.value("width"), u"240pt");
  }

  void aSlideKeepsItsTypeByLeavingOutAChartsTable() {
    QCOMPARE(save(moments_, "peak.svg", {"--preset", "slide", "--view", "schedule"}), 0);
    QVERIFY2(said_.contains("only for the top") && !said_.contains("smallest text"),
             qPrintable(said_));
    QCOMPARE(save(moments_, "peak.svg", {"--preset", "wide", "--view", "schedule"}), 0);
    QCOMPARE(said_, "");
  }

  void aSavedComparisonExportsWithBothSides() {
    write("two.hloscope", R"(hloscope session 1
=== session.json
{"branches": [
   {"timings": [{"target": "host", "device": "A CPU", "total": {"median_us": 100}}]},
   {"overrides": [{"veto": ["a", "b"]}],
    "timings": [{"target": "host", "device": "A CPU", "total": {"median_us": 250},
      "copy_bytes_per_second": 1e10, "kernels": [{"name": "a", "instruction": "a", "kind": "loop",
        "measured": {"median_us": 77}}]}]}],
 "view": {"branch": 2, "step": "last", "compare": {"branch": 1}, "tab": "compare"}}
=== m.hlo
HloModule m
ENTRY main {
  x = f32[4096] parameter(0)
  a = f32[4096] exponential(x)
  ROOT b = f32[4096] negate(a)
}
=== end
)");
    const auto textWith = [&](const QStringList& flags) {
      return save("two.hloscope", "two.svg", flags) == 0
                 ? svgTexts(folder_.filePath("two.svg")).join(' ')
                 : said_;
    };
    const QString tab = textWith({});
    QVERIFY2(tab.contains("Result Lines") && !tab.contains("parameter"), qPrintable(tab));
    const QString both = textWith({"--view", "timings", "--side", "both"});
    QVERIFY2(both.contains("measured 100 µs → 250 µs"), qPrintable(both));
    const QString before = textWith({"--view", "timings", "--side", "before"});
    QVERIFY2(before.contains("100 µs") && !before.contains("250 µs"), qPrintable(before));
    const QString slide = textWith({"--view", "timings", "--preset", "slide"});
    QVERIFY2(slide.contains("77.0 µs") && !slide.contains("Spread"), qPrintable(slide));
  }

  void whatDoesNotFitSaysSo() {
    QCOMPARE(save(moments_, "small.svg", {"--preset", "slide"}), 0);
    QVERIFY(said_.contains("smallest text") && said_.contains("focus"));
    QCOMPARE(save(moments_, "cut.svg", {"--preset", "slide", "--view", "text"}), 0);
    QVERIFY(said_.contains("only for the top"));
    QCOMPARE(save(moments_, "huge.png", {"--scale", "200"}), 1);
    QVERIFY(said_.contains("SVG") && said_.contains("focus") && contentsOf("huge.png").isEmpty());
  }

  void aFlagThatWouldDoNothingIsRefused() {
    QCOMPARE(save(moments_, "no.svg", {"--scale", "2"}), 2);
    QCOMPARE(save(moments_, "no.png", {"--scale", "nan"}), 2);
    QCOMPARE(save(moments_, "no.dot", {"--view", "timings"}), 2);
    QCOMPARE(save(moments_, "no.svg", {"--walkthrough"}), 2);
    QCOMPARE(save(moments_, "no.html", {"--preset", "slide"}), 2);
    QCOMPARE(save(moments_, "no.svg", {"--note", "x.1"}), 2);
    QCOMPARE(save(moments_, "no.svg", {"--note", "nobody=Hello"}), 1);
    QCOMPARE(save(moments_, "no.svg", {"--view", "thunks"}), 1);
    QVERIFY(QDir(folder_.path()).entryList({"no.*"}).empty());
  }

  // The limit on a file's size fails a write just as a full disk does.
  void aFullDiskLeavesTheOldFileWhole() {
    for (const char* name : {"old.svg", "old.png", "old.pdf", "old.dot", "old.html"}) {
      write(name, "what was there");
      QCOMPARE(run("sh", {"-c", "trap '' XFSZ; ulimit -f 1; exec \"$@\"", "sh", hloscope_, "export",
                          moments_, "-o", name}),
               1);
      QVERIFY2(said_.contains("cannot write"), qPrintable(said_));
      QCOMPARE(contentsOf(name), "what was there");
    }
    QVERIFY(QDir(folder_.path()).entryList({"*.part"}).empty());
  }

  void markupStaysTextInSvgAndDot() {
    const QStringList flags = withMarkup();
    QCOMPARE(save("markup.hlo", "markup.svg", flags), 0);
    QVERIFY(svgTexts(folder_.filePath("markup.svg")).contains(markup_));
    if (!has("dot")) QSKIP("Graphviz's dot is not installed");
    QCOMPARE(save("markup.hlo", "markup.dot", flags + QStringList{"--view", "diff"}), 0);
    QCOMPARE(run("dot", {"-Tsvg", "-o", "by-dot.svg", "markup.dot"}), 0);
    QCOMPARE(said_, "");
    const QStringList texts = svgTexts(folder_.filePath("by-dot.svg"));
    QVERIFY(texts.contains(markup_) && texts.contains("</title>" + markup_));
  }

  void aPdfHasItsTextAndItsFonts() {
    if (!has("pdftotext")) QSKIP("poppler-utils is not installed");
    const QStringList flags = withMarkup();
    QCOMPARE(save("markup.hlo", "markup.pdf", flags + QStringList{"--preset", "slide"}), 0);
    QVERIFY(run("pdftotext", {"markup.pdf", "-"}) == 0 && printed_.contains("</title>" + markup_));
    QVERIFY(run("pdfinfo", {"markup.pdf"}) == 0 && printed_.contains("960 x 540 pts"));
    QCOMPARE(run("pdffonts", {"markup.pdf"}), 0);
    const QStringList fonts = printed_.trimmed().split('\n').mid(2);
    QVERIFY(!fonts.empty() && fonts.filter(QRegularExpression("Identity-H +yes")) == fonts);

    QCOMPARE(save(moments_, "steps.pdf", {"--walkthrough"}), 0);
    QCOMPARE(run("pdftotext", {"steps.pdf", "-"}), 0);
    const QStringList pages = printed_.split('\f', Qt::SkipEmptyParts);
    QVERIFY(pages.size() > 5 && pages.filter(QRegularExpression("^Step \\d+, ")) == pages);
    QVERIFY(pages.filter(", multi-output-fusion\n").value(0).contains("Decisions"));

    const QString tour = QString::fromStdString(sourcePath("resources/examples/tour.hlo"));
    QVERIFY(save(tour, "tour.pdf", {"--walkthrough"}) == 0 &&
            run("pdftotext", {"tour.pdf", "-"}) == 0);
    const QString folding = printed_.split('\f').filter(", constant-folding\n").value(0);
    QVERIFY(folding.contains("fold.folded") &&
            folding.indexOf("fold.folded") < folding.indexOf("fold.no-operands"));
  }

  void aLessonExportsWithItsAnnotations() {
    const QString lesson =
        QString::fromStdString(sourcePath("resources/lessons/05-sibling-fusion.hloscope"));
    for (const char* name : {"lesson.svg", "lesson.html"}) {
      QCOMPARE(save(lesson, name, {"--step", "multi-output-fusion", "--view", "diff"}), 0);
      QCOMPARE(said_, "");
      QVERIFY(contentsOf(name).contains("After multi-output-fusion"));
    }
  }

  void theWalkthroughStepsWithTheArrowKeys() {
    if (!Browser::isInstalled()) QSKIP("Chromium is not installed");
    QCOMPARE(save(dumpPath("gpu_norm"), "dump.html", {"--note", "rsqrt.1=Watch this one"}), 0);
    Browser browser(folder_.filePath("dump.html"));
    const auto seen = [&] {
      return browser.evaluate("document.querySelector('main').innerText").toString();
    };
    QVERIFY(seen().startsWith("Step 0, input"));
    browser.press("ArrowLeft");
    QVERIFY(seen().startsWith("Step 0, input"));
    int presses = 0;
    for (; presses < 60 && !seen().startsWith("Step 50, multi_output_fusion"); ++presses) {
      QVERIFY2(seen().contains("Watch this one"), qPrintable(seen().left(60)));
      QVERIFY(!seen().startsWith("Step 47, priority-fusion") || seen().contains("XLA's record"));
      browser.press("ArrowRight");
    }
    QVERIFY(presses > 5 && presses < 50);
    QVERIFY(seen().contains("Before multi_output_fusion"));
    QCOMPARE(browser.evaluate("location.hash"), "#step-50");
    browser.press("3");
    QVERIFY(!seen().contains("Before multi_output_fusion") && seen().contains("− "));
    browser.press("ArrowLeft");
    QVERIFY(!seen().startsWith("Step 50"));
    QCOMPARE(browser.complaints(), QStringList());
  }

  void markupStaysTextInTheWalkthrough() {
    if (!Browser::isInstalled()) QSKIP("Chromium is not installed");
    QCOMPARE(save("markup.hlo", "markup.html", withMarkup()), 0);
    Browser browser(folder_.filePath("markup.html"));
    QVERIFY(
        browser.evaluate("document.querySelector('aside').innerText").toString().contains(markup_));
    QVERIFY(
        browser.evaluate("document.body.textContent").toString().contains("</div><img src=none>"));
    QCOMPARE(browser.evaluate("document.querySelectorAll('script, img, main i').length"), 1);
    QCOMPARE(browser.complaints(), QStringList());
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::PublishingTest)
#include "publishing_test.moc"
