#include <QProcess>
#include <QRegularExpression>
#include <QTemporaryDir>

#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

using namespace hloscope::test;

namespace {

struct Outcome {
  int status;
  QString output;
};

Outcome execute(const QString& program, const QStringList& arguments) {
  QProcess process;
  process.setProcessChannelMode(QProcess::MergedChannels);
  process.start(program, arguments);
  const bool ended = process.waitForFinished(300'000);
  return {ended ? process.exitCode() : -1, process.readAll()};
}

QString pythonWithNumpy() {
  for (const char* python : {"python3", "/usr/bin/python3"})
    if (execute(python, {"-c", "import numpy"}).status == 0) return python;
  return {};
}

}  // namespace

// Rehearses the two commands of the GPU check against the driver's double.
class GpuCheckTest : public QObject {
  Q_OBJECT

 private slots:
  void failsOnWrongOutputsAndPassesOnRightOnes() {
    const QString python = pythonWithNumpy();
    if (python.isEmpty()) QSKIP("the GPU check needs NumPy");
    qputenv("LD_LIBRARY_PATH", programPath("doubles").c_str());
    qputenv("HLOSCOPE_DOUBLE", "sm_90");
    const QTemporaryDir folder;
    Outcome done = execute(python, {sourcePath("tests/gpu/check/pack.py").c_str(), folder.path(),
                                    "mean_variance", "--bin", programPath("").c_str()});
    QVERIFY2(done.status == 0, qPrintable(done.output));

    const QStringList check{folder.filePath("check.py"), "--skip", "xla", "--skip", "sanitizer"};
    done = execute(python, check);
    QVERIFY2(done.status == 0, qPrintable(done.output));
    QVERIFY(done.output.contains("Measured on Test double"));
    QVERIFY(done.output.contains(QRegularExpression("mean_variance +match( +[0-9.]+){3}\n")));

    // On random inputs, the outputs are no longer the expected ones.
    const QString small = folder.filePath("mean_variance/small");
    QCOMPARE(execute(programPath("hloscope").c_str(),
                     {"compile", small + ".hlo", "-o", small + ".bundle"})
                 .status,
             0);
    done = execute(python, check + QStringList{"--skip", "timing"});
    QCOMPARE(done.status, 1);
    QVERIFY2(done.output.contains("FAILED mean_variance, outputs: out0:"), qPrintable(done.output));
  }
};

HLOSCOPE_SUITE(GpuCheckTest)
#include "gpu_check_test.moc"
