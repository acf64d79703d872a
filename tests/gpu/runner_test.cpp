#include <QProcess>
#include <QRegularExpression>
#include <numeric>
#include <set>

#include "core/support/files.h"
#include "gpu/compile/compiler.h"
#include "gpu/run.h"
#include "gpu/runner/client.h"
#include "gpu/runtime/cuda/api.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

using namespace hloscope;
using namespace hloscope::test;

namespace {

ModulePtr siblings() { return parseFile(sourcePath("tests/gpu/kernels/sibling_reductions.hlo")); }

QString failureOn(const Module& module, const std::string& runner = "") {
  const auto result = gpu::run(module, {.target = gpu::Target::Cuda, .runner = runner});
  return result ? "it ran" : result.error().message.c_str();
}

}  // namespace

// The driver here is the double in doubles/, whether or not the machine has a GPU.
class RunnerTest : public QObject {
  Q_OBJECT

 private slots:
  void init() {
    qputenv("LD_LIBRARY_PATH", programPath("doubles").c_str());
    qunsetenv("HLOSCOPE_DOUBLE");
  }

  void timesEachLaunchOnTheDeviceThatAnswered() {
    for (const bool cold : {false, true}) {
      const auto result =
          gpu::run(*siblings(), {.target = gpu::Target::Cuda, .repeats = 4, .coldCache = cold});
      HLOSCOPE_VERIFY_OK(result);
      const Timings& timings = result->timings;
      QCOMPARE(timings.device, "Test double");
      QCOMPARE(timings.repeats, 4);
      QCOMPARE(timings.kernels.size(), 2U);
      QCOMPARE(timings.kernels[1].name, "stats.finish");
      QCOMPARE(timings.kernels[1].instruction, "stats");
      QVERIFY(timings.graph);
      QVERIFY(timings.total && timings.kernels[0].measured && timings.kernels[1].measured);
    }
  }

  void dataSurvivesTheRoundTrip() {
    const ModulePtr module = parseFile(sourcePath("tests/gpu/kernels/no_work.hlo"));
    const auto want = gpu::run(*module, {.target = gpu::Target::Interpreter, .wantOutputs = true});
    const auto got =
        gpu::run(*module, {.target = gpu::Target::Cuda,
                           .wantOutputs = true,
                           .runner = "echo Welcome; " + programPath("hloscope-runner")});
    HLOSCOPE_VERIFY_OK(got);
    QCOMPARE(test::mismatch(got->outputs, want->outputs, 0, 0), "");
  }

  void failuresNameTheirCause() {
    QCOMPARE(failureOn(*siblings(), "false"),
             "the runner `false` ended with status 1 and no reply");
    QVERIFY(failureOn(*siblings(), "kill -KILL $$; :").endsWith("was killed by signal 9"));
    QVERIFY(failureOn(*siblings(), "echo").startsWith("the runner's reply cannot be read"));
    QVERIFY(failureOn(*parse("HloModule m\nENTRY e {\n x = f32[2000000000] parameter(0)\n}"))
                .startsWith("this run needs 7629 MiB of GPU memory"));
    qputenv("HLOSCOPE_DOUBLE", "fault");
    QCOMPARE(failureOn(*siblings()),
             "stats: CUDA could not finish the kernels: illegal address (error 700)");
    qputenv("HLOSCOPE_DOUBLE", "old-driver");
    QVERIFY(failureOn(*siblings()).startsWith("the NVIDIA driver is too old for these kernels"));
    qputenv("HLOSCOPE_DOUBLE", "no-device");
    QCOMPARE(failureOn(*siblings()), "CUDA could not find a GPU: no device (error 100)");
  }

  void refusesABundleForANewerGpu() {
    const auto reply =
        gpu::askRunner("", "", encodeBundle(*gpu::compileBundle(*siblings(), h100())));
    QVERIFY(!reply);
    QVERIFY(reply.error().message.starts_with("the bundle was compiled for sm_90"));
  }

  void readsABundleOfVersion1() {
    qputenv("HLOSCOPE_DOUBLE", "sm_90");
    const std::string data = readFile(sourcePath("tests/gpu/fixtures/version1.bundle")).value();
    const auto bundle = gpu::decodeBundle(data);
    HLOSCOPE_VERIFY_OK(bundle);
    QCOMPARE(bundle->plan.launches.size(), 2U);
    QCOMPARE(std::get<gpu::MatrixProduct>(bundle->plan.launches[0].work).k, 3);
    QCOMPARE(bundle->plan.constants.at(0).data.size(), 24U);
    QCOMPARE(bundle->inputs.value_or(std::vector<std::string>()).size(), 1U);
    const auto reply = gpu::askRunner("", "--repeat 1", data);
    HLOSCOPE_VERIFY_OK(reply);
    QCOMPARE(reply->measurements.value_or(gpu::Measurements()).calls, (std::vector<int64_t>{1, 1}));
    for (size_t size = 0; size < data.size(); size += 37)
      QVERIFY(!gpu::decodeBundle(data.substr(0, size)));
  }

  void readsABundleOfVersion2() {
    const std::string data = readFile(sourcePath("tests/gpu/fixtures/version2.bundle")).value();
    const auto bundle = gpu::decodeBundle(data);
    HLOSCOPE_VERIFY_OK(bundle);
    QCOMPARE(encodeBundle(*bundle), data);
    QCOMPARE(bundle->plan.donations.size(), 1U);
    std::set<size_t> kindsOfWork;
    for (const gpu::Launch& launch : bundle->plan.launches) kindsOfWork.insert(launch.work.index());
    QCOMPARE(kindsOfWork.size(), 4U);
    const auto loop =
        std::ranges::find(bundle->plan.steps, gpu::Step::Kind::Repeat, &gpu::Step::kind);
    QVERIFY(loop != bundle->plan.steps.end());
    QCOMPARE(loop->number, 3);
  }

  void aMissingLibraryIsNamed() {
    QVERIFY(gpu::cuda::loadBlas(10).error().message.starts_with("matrix products need cuBLAS"));
    QVERIFY(gpu::cuda::loadFft(10).error().message.starts_with("FFTs need cuFFT"));
  }

  void refusesADamagedOrLaterBundle() {
    gpu::Bundle bundle = *gpu::compileBundle(*siblings(), h100());
    QByteArray later = QByteArray::fromStdString(encodeBundle(bundle));
    later.replace("\"version\":2", "\"version\":3");
    QCOMPARE(gpu::decodeBundle(later.toStdString()).error().message,
             "the bundle has format version 3, and this runner reads versions 1 to 2");
    bundle.plan.memoryBytes = 100;
    QCOMPARE(gpu::decodeBundle(encodeBundle(bundle)).error().message,
             "the bundle is damaged: a buffer lies outside the plan's 100 bytes");
  }

  void needsOnlyTheCLibrary() {
    QProcess ldd;
    ldd.start("ldd", {programPath("hloscope-runner").c_str()});
    QVERIFY(ldd.waitForFinished());
    const QStringList libraries = QString(ldd.readAll()).trimmed().split('\n');
    QVERIFY(libraries.size() >= 2);
    for (const QString& library : libraries)
      QVERIFY2(library.contains(QRegularExpression("vdso|ld-linux|lib[cm]\\.so")),
               qPrintable(library));
  }

  void summarisesSamples() {
    const Measured spread = gpu::summarizeSamples({10, 1, 9, 2, 8, 3, 7, 4, 6, 5});
    QCOMPARE(spread.medianUs, 5.5);
    QCOMPARE(spread.minUs, 1.0);
    QCOMPARE(spread.p90Us, 9.0);
    QCOMPARE(gpu::summarizeSamples({3}).p90Us, 3.0);
  }

  void aDifferenceInsideTheNoiseIsNone() {
    std::vector<double> samples(100);
    std::iota(samples.begin(), samples.end(), 101);
    const Measured wide = gpu::summarizeSamples(samples);
    QCOMPARE(wide.noiseUs, 10.5);  // from the 40th to the 61st, as the binomial tables have it
    QVERIFY(!differs(wide, {.medianUs = 160}));
    QVERIFY(differs(wide, {.medianUs = 162}));
    QVERIFY(!differs({.medianUs = 100}, {.medianUs = 101.9}));
  }
};

HLOSCOPE_SUITE(RunnerTest)
#include "runner_test.moc"
