// What a package offers besides the window: doctor, completion, the man page and the install.

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QTemporaryDir>

#include "tests/app/program.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

using namespace hloscope::test;

namespace {

Outcome run(const QStringList& arguments) { return runHloscope(QDir::tempPath(), arguments, {}); }

QMap<QString, bool> doctorsVerdicts() {
  const Outcome done = run({"doctor", "--json"});
  QMap<QString, bool> verdicts{{"exit", done.status == 0}};
  for (const auto check : QJsonDocument::fromJson(done.out)["checks"].toArray())
    verdicts[check.toObject()["name"].toString()] = check.toObject()["ok"].toBool();
  return verdicts;
}

}  // namespace

class InstalledTest : public QObject {
  Q_OBJECT

 private slots:
  void doctorTriesEachTarget() {
    qputenv("LD_LIBRARY_PATH", programPath("doubles").c_str());
    QMap<QString, bool> verdicts = doctorsVerdicts();
    for (const char* name : {"exit", "interpreter", "host", "simt", "cuda", "cuda: cuBLAS",
                             "cuda: cuDNN", "cuda: cuFFT"})
      QVERIFY2(verdicts.value(name), name);
    for (const char* trouble : {"no-device", "old-driver"}) {
      qputenv("HLOSCOPE_DOUBLE", trouble);
      verdicts = doctorsVerdicts();
      QVERIFY(verdicts.value("exit") && verdicts.value("host") && !verdicts.value("cuda", true));
    }
    QVERIFY(run({"doctor"}).out.contains("the NVIDIA driver is too old"));
  }

  void completesCommandsFlagsAndValues() {
    QCOMPARE(run({"complete", "ex"}).out, "explain\nextract\nexport\n");
    QCOMPARE(run({"complete", "run", "x.hlo", "--ca"}).out, "--cache\n");
    QCOMPARE(run({"complete", "run", "--cache", ""}).out, "warm\ncold\n");
    QCOMPARE(run({"complete", "opt", "--passes", "cse,dc"}).out, "cse,dce\n");
    QCOMPARE(run({"complete", "opt", "--device", "h2"}).out, "h200\n");
    QCOMPARE(run({"complete", "opt", "--output", ""}).out, "");
    QCOMPARE(run({"complete", "lay"}).out, "");
  }

  void theManPageHasEveryCommandAndFlag() {
    const QByteArray page = run({"man-page"}).out;
    for (const QByteArray& command : run({"complete", ""}).out.trimmed().split('\n')) {
      QVERIFY2(page.contains(".SS " + command + "\n"), command);
      for (QByteArray flag : run({"complete", command, "--"}).out.trimmed().split('\n'))
        QVERIFY2(flag == "--help" || page.contains(flag.replace("-", "\\-")), flag);
    }
  }

  void installsToAnyPrefix() {
    const QTemporaryDir folder;
    const QString prefix = folder.filePath("my tools");
    QCOMPARE(
        QProcess::execute("cmake", {"--install", programPath("..").c_str(), "--prefix", prefix}),
        0);
    QFile entry(prefix + "/share/applications/hloscope.desktop");
    QVERIFY(entry.open(QFile::ReadOnly));
    QVERIFY(entry.readAll().contains("Exec=\"" + prefix.toUtf8() + "/bin/hloscope\" %F"));
    // cuda works only if the program finds its runner.
    qputenv("LD_LIBRARY_PATH", programPath("doubles").c_str());
    qunsetenv("HLOSCOPE_DOUBLE");
    QCOMPARE(QProcess::execute(
                 prefix + "/bin/hloscope",
                 {"run", sourcePath("tests/gpu/kernels/no_work.hlo").c_str(), "--target", "cuda"}),
             0);
  }
};

HLOSCOPE_SUITE(InstalledTest)
#include "installed_test.moc"
