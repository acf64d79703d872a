#include <QDirIterator>

#include "core/support/files.h"
#include "tests/fuzz/targets.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

namespace hloscope::test {

// Replays what the fuzzer once found, which tests/fuzz/found keeps in a folder for each target.
class FuzzFindingsTest : public QObject {
  Q_OBJECT

 private slots:
  void everyTargetSurvivesEveryFinding() {
    QDirIterator files(QString::fromStdString(sourcePath("tests/fuzz")),
                       {"*.hlo", "*.txt", "*.mlir", "*.pb", "*.np?", "*.json", "*.tar", "*.zip"},
                       QDir::Files, QDirIterator::Subdirectories);
    QVERIFY(files.hasNext());
    while (files.hasNext()) {
      const std::string path = files.next().toStdString();
      const std::string bytes = readFile(path).value();
      for (const FuzzTarget& target : fuzzTargets())
        if (const Status survived = target.run(bytes); !survived)
          QFAIL(fmt::format("{} on {}: {}", target.name, path, survived.error().message).c_str());
    }
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::FuzzFindingsTest)
#include "fuzz_findings_test.moc"
