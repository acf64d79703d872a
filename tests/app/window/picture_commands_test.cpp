#include <QImage>
#include <QProcess>
#include <QRegularExpression>
#include <QTemporaryDir>

#include "tests/app/window/driver.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"
#include "tests/views/svg_text.h"

namespace hloscope::test {

// `export` and `--screenshot`, run as programs with no display.
class PictureCommandsTest : public QObject {
  Q_OBJECT

  // Returns the exit status, or -1 for a crash.
  int run(const QStringList& arguments, const QString& platform = {},
          const QByteArray& input = {}) {
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"})
      environment.remove(name);
    if (!platform.isEmpty()) environment.insert("QT_QPA_PLATFORM", platform);
    QProcess process;
    process.setProcessEnvironment(environment);
    process.setWorkingDirectory(folder_.path());
    process.start(QString::fromStdString(programPath("hloscope")), arguments);
    process.write(input);
    process.closeWriteChannel();
    process.waitForFinished(300'000);
    said_ = process.readAllStandardError();
    return process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1;
  }

  QStringList exported(const QString& path, const QStringList& options) {
    const int status = run(QStringList{"export", path, "-o", "out.svg"} + options);
    return status == 0 ? svgTexts(folder_.filePath("out.svg")) : QStringList();
  }

  const QString moments_ = workloadPath("mean_variance", "full");
  QTemporaryDir folder_;
  QString said_;

 private Q_SLOTS:
  void eachViewExports() {
    QVERIFY(exported(moments_, {}).contains("The module as given"));
    QCOMPARE(said_, "");
    QVERIFY(exported(moments_, {"--view", "diff", "--step", "multi-output-fusion"})
                .contains("Before multi-output-fusion"));
    QVERIFY(exported(moments_, {"--view", "diff"}).contains("After all passes"));
    QVERIFY(exported(moments_, {"--view", "schedule", "--step", "scheduling"})
                .value(0)
                .startsWith("Schedule's peak"));
    QVERIFY(exported(moments_, {"--view", "timings", "--step", "last"})
                .value(0)
                .endsWith("estimates only"));
  }

  void aFragmentOnStandardInputIsDrawn() {
    const QByteArray fragment = "%y = f32[4] add(%left, %right)";
    QCOMPARE(run({"export", "-", "-o", "out.svg"}, {}, fragment), 0);
    QVERIFY(svgTexts(folder_.filePath("out.svg")).contains("not in the text"));
    QCOMPARE(run({"-", "--screenshot", "fragment.png"}, {}, fragment), 0);
    QCOMPARE(run({"-", "--module", "2", "--screenshot", "fragment.png"}, {}, fragment), 1);
    QVERIFY(said_.contains("there is no module '2'"));
  }

  void focusNarrowsTheGraph() {
    const QStringList near = exported(moments_, {"--focus", "square.2", "--radius", "1"});
    QVERIFY(near.contains("x.1") && near.contains("reduce_sum.15") && !near.contains("div.3"));
    // By then it is inside a fusion, which is opened to show it.
    QVERIFY(exported(moments_, {"--focus", "square.2", "--step", "last"}).contains("square.2"));
  }

  void coloursComeWithALegend() {
    const QStringList times = exported(moments_, {"--color", "time", "--step", "last"});
    QCOMPARE(times.filter("Time, estimated for the").size(), 1);
    QVERIFY(!times.filter("≈ ").empty());
    QVERIFY(exported(moments_, {"--color", "layout"}).contains("row-major"));
    QCOMPARE(run({"export", moments_, "-o", "no.svg", "--color", "time", "--view", "timings"}), 2);
    QCOMPARE(run({"export", moments_, "-o", "no.svg", "--overlay"}), 2);
  }

  void oneStepOfADumpMakesASlide() {
    const QString dump = QString::fromStdString(sourcePath("tests/dumps/gpu_norm.tar.xz"));
    const QStringList fused = exported(dump, {"--view", "diff", "--step", "50", "--only-changes"});
    QCOMPARE(fused.count("fusion.13"), 2);
    QCOMPARE(fused.count("fusion.15"), 2);
    QCOMPARE(fused.count("fusion.11"), 1);
    QCOMPARE(fused.filter(QRegularExpression(R"(^fusion\.)")).size(), 5);
    const QStringList sunk = exported(dump, {"--view", "diff", "--step", "7", "--overlay"});
    QVERIFY(sunk.contains("Before and after slice-sinker") && sunk.contains("dead code"));
  }

  void exportRefusesWhatItCannotDo() {
    QCOMPARE(run({"export", moments_, "-o", "refused.gif"}), 2);
    QCOMPARE(run({"export", moments_, "-o", "refused.svg", "--focus", "nobody"}), 1);
    QVERIFY(said_.contains("'nobody'"));
    QCOMPARE(run({"export", moments_, "-o", "refused.svg", "--step", "99"}), 1);
    QVERIFY(QDir(folder_.path()).entryList({"refused*"}).empty());
  }

  void aTrainingStepExportsWithEveryName() {
    const std::string path = sourcePath("../shared/workloads/scale/train_1k.hlo");
    if (!QFile::exists(QString::fromStdString(path)))
      QSKIP("the corpus is not beside the repository");
    const QStringList words =
        exported(QString::fromStdString(path), {}).join(' ').split(QRegularExpression("[ ()#]"));
    const QSet<QString> named(words.begin(), words.end());
    const ModulePtr module = parseFile(path);
    for (const InstrId id : module->entry().instructions)
      QVERIFY2(named.contains((*module)[id].name.c_str()), (*module)[id].name.c_str());
  }

  void aScreenshotWaitsForTheGraph() {
    QCOMPARE(run({"--screenshot", "tour.png", "--step", "multi-output-fusion"}), 0);
    QCOMPARE(said_, "");
    const QImage image(folder_.filePath("tour.png"));
    int dotPixels = 0;
    for (int y = 0; y < image.height(); ++y)
      for (int x = image.width() / 3; x < image.width() * 3 / 4; ++x)
        dotPixels += image.pixel(x, y) == qRgb(0x15, 0x65, 0xc0) ? 1 : 0;
    QVERIFY(dotPixels > 1000);
  }

  void aDenseScreenGetsEveryPixel() {
    qputenv("QT_SCALE_FACTOR", "2");
    const int status = run({"--size", "900x600", "--screenshot", "dense.png"});
    qunsetenv("QT_SCALE_FACTOR");
    QCOMPARE(status, 0);
    QCOMPARE(QImage(folder_.filePath("dense.png")).size(), QSize(1800, 1200));
  }

  void flagsArrangeTheWindow() {
    const auto shot = [&](const QStringList& flags) {
      const int status = run(flags + QStringList{"--size", "1000x700", "--screenshot", "a.png"});
      return status == 0 ? QImage(folder_.filePath("a.png")) : QImage();
    };
    const QImage start = shot({"--tab", "start", "--theme", "dark"});
    QCOMPARE(start.size(), QSize(1000, 700));
    QVERIFY(start.pixelColor(5, 350).lightness() < 64);
    const QImage text = shot({"--tab", "text", "--step", "last"});
    const QImage wider = shot({"--tab", "text", "--step", "last", "--compare-with", "0"});
    QVERIFY(!text.isNull() && !wider.isNull() && text != wider);

    QVERIFY(shot({"--tab", "nowhere"}).isNull() && said_.contains("graph, text"));
    QVERIFY(shot({"--select", "votes,nois"}).isNull() && said_.contains("noise"));
    QVERIFY(shot({"--profile", "none.json"}).isNull() && said_.contains("none.json"));
    QCOMPARE(run({"--size", "3x3", "--screenshot", "a.png"}), 2);
  }

  void aScreenshotOfABadFileIsSavedAndFails() {
    QFile bad(folder_.filePath("bad.hlo"));
    QVERIFY(bad.open(QFile::WriteOnly));
    bad.write("HloModule m\nENTRY main {\n  ROOT y = f32[] negate(x)\n}\n");
    bad.close();
    QCOMPARE(run({"bad.hlo", "--screenshot", "bad.png"}), 1);
    QVERIFY2(said_.startsWith("bad.hlo:3:25: error: "), qPrintable(said_));
    QVERIFY(!QImage(folder_.filePath("bad.png")).isNull());
    QCOMPARE(run({"--step", "no-such-pass", "--screenshot", "step.png"}), 1);
    const qint64 size = bad.size();
    QCOMPARE(run({"--screenshot", "bad.hlo"}), 2);
    QCOMPARE(bad.size(), size);
  }

  void withNoDisplayTheWindowSaysSo() {
    QCOMPARE(run({}), 1);
    QVERIFY(said_.contains("needs a display") && said_.contains("--screenshot"));
    QCOMPARE(run({}, "no-such-platform"), 1);
    QVERIFY(said_.contains("the display cannot be opened"));
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::PictureCommandsTest)
#include "picture_commands_test.moc"
