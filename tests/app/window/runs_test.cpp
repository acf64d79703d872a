#include <QDialog>
#include <QHeaderView>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QLineEdit>
#include <QProgressBar>
#include <QTableView>

#include "tests/app/window/panes.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"
#include "views/kernels/code_view.h"
#include "views/kernels/roofline_sheet.h"

namespace hloscope::test {
namespace {

using namespace views;

constexpr const char* kChain = R"(HloModule chain
ENTRY main {
  x = f32[256] parameter(0)
  e = f32[256] exponential(x)
  ROOT n = f32[256] negate(e)
})";

constexpr const char* kEndless = R"(HloModule endless
more { p = s32[] parameter(0)  ROOT yes = pred[] compare(p, p), direction=EQ }
next { q = s32[] parameter(0)  ROOT minus = s32[] negate(q) }
ENTRY main { x = s32[] parameter(0)  ROOT loop = s32[] while(x), condition=more, body=next })";

constexpr const char* kHuge = R"(HloModule huge
ENTRY main { x = f32[1000000,1000000] parameter(0)  ROOT n = f32[1000000,1000000] negate(x) })";

// Stands in for hloscope in one command, and is hloscope in the others.
QString writeWorker(const QTemporaryDir& folder, const QByteArray& command,
                    const QByteArray& body) {
  QFile script(folder.filePath("worker"));
  std::ignore = script.open(QFile::WriteOnly);
  script.write("#!/bin/sh\ncd \"$(dirname \"$0\")\"\nif [ \"$1\" = " + command + " ]; then\n" +
               body + "\nfi\nexec '" + QByteArray::fromStdString(programPath("hloscope")) +
               "' \"$@\"\n");
  script.setPermissions(QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
  return script.fileName();
}

// A reply of `run --json` from a GPU, whose whole run takes so long, give or take 1 µs.
QByteArray replyTaking(const QByteArray& micros) {
  return R"(cat > /dev/null; echo '{"target": "cuda", "device": "NVIDIA H100 80GB", "compile_ms": 1,
    "estimate_device": "NVIDIA H100", "buffer_bytes": 8, "repeats": 50,
    "total_us": {"median": ')" +
         micros + R"(', "min": 1, "p90": 200, "noise": 1},
    "graph_us": {"median": 7, "min": 7, "p90": 7, "noise": 0}, "copy_bytes_per_second": 2e12,
    "kernels": [
      {"name": "e", "instruction": "e", "kind": "loop", "calls": 3, "bytes": 4000000, "flops": 9000,
       "median_us": 4, "min_us": 3, "p90_us": 5, "noise_us": 0.1, "estimate_us": 2},
      {"name": "n", "instruction": "n", "kind": "loop", "calls": 1, "bytes": 1000, "flops": 9000,
       "median_us": 9, "min_us": 9, "p90_us": 9, "noise_us": 0.1, "estimate_us": 1}]}'; exit 0)";
}

QByteArray contentsOf(const QString& path) {
  QFile file(path);
  return file.open(QFile::ReadOnly) ? file.readAll() : QByteArray();
}

bool runThisStep(Driver& app) {
  return app.press(Qt::Key_R, Qt::ControlModifier | Qt::ShiftModifier);
}

}  // namespace

class RunsTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void cleanupTestCase() { QVERIFY(waitForBackgroundWork(std::chrono::minutes(2))); }

  void theTableSaysWhatWasMeasuredAndSortsByAClick() {
    const QTemporaryDir folder;
    Driver app(writeWorker(folder, "run", replyTaking("100")));
    QVERIFY(app.open(app.write("chain.hlo", kChain)) && runThisStep(app));
    const KernelModel& model = app->workspace().kernels().model();
    QStringList cells;
    for (int column = 0; column <= KernelReport::Estimate; ++column)
      cells << model.index(1, column).data().toString();
    QCOMPARE(cells.join('|'), "e|loop|4.00 µs|50%|3|1000 GB/s|50%|≈ 2.00 µs");
    QVERIFY(app.says("Measured on NVIDIA H100 80GB: our code, 50 repeats"));
    QVERIFY(app.says("As one CUDA graph: 7.00 µs"));

    auto& table = app.named<QTableView>("Kernels");
    QHeaderView& header = *table.horizontalHeader();
    QTest::mouseClick(header.viewport(), Qt::LeftButton, {},
                      {header.sectionViewportPosition(KernelReport::Rate) + 20, 10});
    QVERIFY(app.click(table, model.index(0, 0)));
    QCOMPARE(app.selectedNames(), QStringList{"e"});
    QVERIFY(pageOf(app).contains("4.00 µs on NVIDIA H100 80GB: our code"));

    QVERIFY(app.press(Qt::Key_R, Qt::ShiftModifier));
    SheetView& chart = app->workspace().kernels().chart();
    const RooflineSheet::Point slowest = sheetOf<RooflineSheet>(chart).points().at(0);
    QCOMPARE(qRound(std::pow(10, slowest.intensity)), 9);
    QCOMPARE(qRound(slowest.rate * 1000), 9000);  // 9,000 flops in 9 µs
    QVERIFY(clickSheet(
        app, chart, sheetOf<RooflineSheet>(chart).positionOf(slowest, chart.viewport()->width())));
    QCOMPARE(app.selectedNames(), QStringList{"n"});
    QVERIFY(!exportedTexts(app).filter("a large copy, measured").empty());
  }

  void eachStepGetsItsPriceAndNoiseIsNoDifference() {
    const QTemporaryDir folder;
    Driver app(writeWorker(folder, "run",
                           "echo >> runs; case $(wc -l < runs) in 1) t=100;; 2) t=50;; *) t=51;; "
                           "esac\n" +
                               replyTaking("$t")));
    QVERIFY(app.open(app.write("chain.hlo", kChain)) && app.choose("Run Each Step"));
    SheetView& chart = app->workspace().kernels().chart();
    const auto& sheet = sheetOf<StepTimesSheet>(chart);
    QCOMPARE(std::ssize(sheet.steps()),
             1 + std::ranges::count_if(app->session().steps(), &Step::changed));
    QCOMPARE(sheet.steps()[1].pass, "priority-fusion");
    QCOMPARE(sheet.changeIn(1), "−50.0 µs (−50%)");
    QCOMPARE(sheet.changeIn(2), "no difference");

    QVERIFY(app.choose("Save Timings") && app.answer(app.pathOf("steps.csv")));
    QVERIFY(
        contentsOf(app.pathOf("steps.csv")).contains(",priority-fusion,4,50.000,1.000,-50.000,"));
    QVERIFY(clickSheet(app, chart, {100, kHeadingHeight + 72}));
    QCOMPARE(app.comparison().step->pass, "priority-fusion");
    QVERIFY(app.press(Qt::Key_Q) && app.says("measured 100 µs → 50.0 µs, −50.0 µs (−50%)"));
    QVERIFY(app.choose("Save Timings") && app.answer(app.pathOf("one")));
    const QJsonObject json = QJsonDocument::fromJson(contentsOf(app.pathOf("one.json"))).object();
    QCOMPARE(json["total_us"]["median"], 50);
    QCOMPARE(json["kernels"].toArray().size(), 2);
  }

  void twoBranchesAreMeasuredForReal() {
    Driver app;
    QVERIFY(app.open(app.write("chain.hlo", kChain)) && app.choose("On the CPU"));
    QVERIFY(app.press(Qt::Key_G, Qt::ShiftModifier) && app.select({"e", "n"}));
    QVERIFY(app.press(Qt::Key_V, Qt::ShiftModifier) && app.choose("Run Both Sides"));
    QCOMPARE(app.comparison().span, Span::Branches);
    const KernelModel& model = app->workspace().kernels().model();
    QCOMPARE(model.rowCount(), 2);
    QVERIFY(model.report()->notes().back().contains("; measured "));
    QVERIFY(model.report()->has(KernelReport::OfCopy));
    QVERIFY(app.press(Qt::Key_B) && model.report()->measured());
    QCOMPARE(model.rowCount(), 1);
  }

  void settingsReachTheWorkerAndOutlastTheWindow() {
    const QTemporaryDir folder;
    const QString worker = writeWorker(folder, "run", "echo \"$@\" > flags\n" + replyTaking("9"));
    const QString stored = folder.filePath("settings.json");
    {
      Driver app(worker, stored);
      QVERIFY(app.open(app.write("chain.hlo", kChain)) && app.choose("Cold Cache"));
      QVERIFY(app.choose("Runner, Inputs"));
      app.named<QLineEdit>("Runner command").setText("ssh box hloscope-runner");
      app.named<QLineEdit>("Inputs").setText("in.npz");
      app->findChild<QDialog*>("runSettingsDialog")->accept();
    }
    Driver app(worker, stored);
    QVERIFY(app.open(app.write("chain.hlo", kChain)));
    app->session().setDevice("a100");
    QVERIFY(app.settle() && runThisStep(app));
    const QByteArray flags = contentsOf(folder.filePath("flags"));
    for (const char* flag : {"--cache=cold", "--runner=ssh box hloscope-runner", "--device=a100"})
      QVERIFY2(flags.contains(flag), flags.constData());
    QVERIFY(!flags.contains("--inputs") && app.says("cold cache"));
  }

  void aRunShowsItsProgress() {
    const QTemporaryDir folder;
    Driver app(writeWorker(folder, "run", "echo 'progress: 0.42 warming up' >&2; sleep 600"));
    QVERIFY(app.open(app.write("chain.hlo", kChain)));
    QTest::keyClick(app->windowHandle(), Qt::Key_R, Qt::ControlModifier);
    QTRY_VERIFY_WITH_TIMEOUT(app.says("warming up"), 60'000);
    const auto& bar = app.named<QProgressBar>("Progress of the run");
    QVERIFY(bar.isVisible() && bar.text() == "42%");
    QVERIFY(app.press(Qt::Key_Period, Qt::ControlModifier));
    QVERIFY(!bar.isVisible() && !app->runs().timingsInView());
  }

  void eachFailureIsAMessageWithRetry_data() {
    QTest::addColumn<QByteArray>("module");
    QTest::addColumn<QString>("setting");
    QTest::addColumn<QString>("words");
    QTest::newRow("wrong inputs") << QByteArray(kChain) << "inputs" << "arg0";
    QTest::newRow("too little memory") << QByteArray(kHuge) << "" << "memory";
    QTest::newRow("an endless loop") << QByteArray(kEndless) << "" << "loop";
    QTest::newRow("a dead runner") << QByteArray(kChain) << "runner" << "status 3";
    QTest::newRow("a kernel fault") << QByteArray(kChain) << "fault" << "signal 11";
  }

  void eachFailureIsAMessageWithRetry() {
    QFETCH(QByteArray, module);
    QFETCH(QString, setting);
    QFETCH(QString, words);
    const QTemporaryDir folder;
    Driver app(writeWorker(folder, "run", "if [ -e fault ]; then ulimit -c 0; kill -SEGV $$; fi"));
    QVERIFY(app.open(app.write("m.hlo", module)));
    RunSettings settings{.target = "host", .loopSeconds = 1};
    if (setting == "inputs")
      settings.inputs = QString::fromStdString(sourcePath("tests/workloads/softmax/small.in.npz"));
    if (setting == "runner") settings = {.runner = "exit 3"};
    if (setting == "fault") QVERIFY(QFile(folder.filePath("fault")).open(QFile::WriteOnly));
    app->runs().setSettings(settings);
    QVERIFY(runThisStep(app));
    const Notice& notice = app->workspace().kernels().notice();
    QVERIFY2(notice.message().contains("failed: ") && notice.message().contains(words),
             qPrintable(notice.message()));
    QVERIFY(app.press(Qt::Key_J) && app.press(Qt::Key_G) && notice.isVisible());
    if (setting.isEmpty()) return;

    QFile::remove(folder.filePath("fault"));
    app->runs().setSettings({.target = "host"});
    QVERIFY(clickButton(app, notice));
    QVERIFY2(app->runs().timingsInView() && !notice.isVisible(), qPrintable(notice.message()));
  }

  void xlasFusionsAreLabelledAsRunWithOurCode() {
    const QTemporaryDir folder;
    Driver app(writeWorker(folder, "run", replyTaking("9")));
    QVERIFY(app.open(dumpPath("gpu_norm")) && app.press(Qt::Key_R, Qt::ControlModifier));
    QVERIFY(app.says("our code for XLA's fusions"));
    QVERIFY(app.open(app.write("chain.hlo", kChain)) && app.press(Qt::Key_R, Qt::ControlModifier));
    QVERIFY(app->runs().timingsInView() && !app.says("XLA's fusions"));
  }

  void ourCodeStandsBesideItsHlo() {
    const QTemporaryDir folder;
    Driver app(writeWorker(folder, "compile", "[ -e once ] || { : > once; kill -KILL $$; }"));
    QVERIFY(app.open(app.write("chain.hlo", kChain)) && app.press(Qt::Key_G, Qt::ShiftModifier));
    QVERIFY(app.select({"e"}) && app.press(Qt::Key_Z, Qt::ShiftModifier));
    const CodeView& view = app->workspace().kernels().code();
    QVERIFY(view.notice().message().contains("signal 9") && clickButton(app, view.notice()));
    QVERIFY(view.hlo().toPlainText().contains("exponential("));
    QVERIFY(view.code().listing()->caption.startsWith("Our PTX"));
    QVERIFY(view.code().toPlainText().contains("ex2.approx"));
    QVERIFY(!exportedTexts(app).filter("Our PTX").empty());
    QVERIFY(app.press(Qt::Key_I) && view.code().toPlainText().contains("define "));
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::RunsTest)
#include "runs_test.moc"
