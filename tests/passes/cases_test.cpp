// Runs each file of cases/PASS/ through that pass alone. expectations.h lists what its header may
// say; `// fuel: N` limits the rewrites.

#include <QDirIterator>
#include <QRegularExpression>
#include <set>

#include "core/support/files.h"
#include "tests/passes/checks.h"
#include "tests/passes/expectations.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

using namespace hloscope;
using namespace hloscope::test;

namespace {

QStringList filesUnder(std::string_view folder, const QStringList& patterns) {
  QStringList paths;
  for (QDirIterator files(QString::fromStdString(sourcePath(folder)), patterns, QDir::Files,
                          QDirIterator::Subdirectories);
       files.hasNext();)
    paths.append(files.next());
  paths.sort();
  return paths;
}

std::vector<Words> findAll(const QString& path, const QString& pattern) {
  const QString text = QString::fromStdString(readFile(path.toStdString()).value());
  std::vector<Words> matches;
  for (const auto& match :
       QRegularExpression(pattern, QRegularExpression::MultilineOption).globalMatch(text))
    matches.push_back({match.captured(1).toStdString(), match.captured(2).toStdString()});
  return matches;
}

StepPtr runCase(const QString& path) {
  PipelineOptions options{.passes = Words{QFileInfo(path).dir().dirName().toStdString()}};
  for (const Words& fuel : findAll(path, "^// fuel: (\\d+)"))
    options.fuel[""] = std::stoll(fuel[0]);
  return runSteps(parseFile(path.toStdString()), options).back();
}

std::set<std::string> rulesInSources() {
  std::set<std::string> ids;
  for (const QString& path : filesUnder("passes", {"*.cpp", "*.h"}))
    for (const Words& rule : findAll(path, "Rule k\\w+\\{\\s*\"([^\"]+)\"")) ids.insert(rule[0]);
  return ids;
}

}  // namespace

class CasesTest : public QObject {
  Q_OBJECT

 private slots:
  void meetsItsHeader_data() {
    QTest::addColumn<QString>("path");
    for (const QString& path : filesUnder("tests/passes/cases", {"*.hlo"}))
      QTest::newRow(qPrintable(path.section('/', -2))) << path;
  }

  void meetsItsHeader() {
    QFETCH(const QString, path);
    const StepPtr step = runCase(path);
    const std::vector<Words> header = findAll(path, "^// (expect[\\w-]*): (.*)$");
    QVERIFY(!header.empty());
    for (const Words& line : header)
      HLOSCOPE_VERIFY_NONE(checkExpectation(*step, line[0], line[1]));
    if (header[0][0] == "expect-failure") {
      QVERIFY(!step->changed());
      QVERIFY2(step->failure->message.find(header[0][1]) != std::string::npos,
               step->failure->message.c_str());
      return;
    }
    HLOSCOPE_VERIFY_NONE(findFault(*step));
    HLOSCOPE_VERIFY_NONE(compareResults(*step->before, *step->module));
  }

  void everyRuleHasACase() {
    // These need a slow evaluation, a very large module or a bug, or belong to the pipeline.
    std::set<std::string> triggered{"fold.slow-evaluation",      "inline.module-too-large",
                                    "fusion.kernel-too-large",   "mof.body-too-large",
                                    "mof.search-stopped",        "layout.check-failed",
                                    "layout.mandatory-conflict", "layout.already-assigned"};
    for (const QString& path : filesUnder("tests/passes/cases", {"*.hlo"}))
      for (const StepPtr step = runCase(path); const Decision& decision : step->decisions)
        triggered.emplace(decision.rule->id);
    std::string missing;
    for (const std::string& id : rulesInSources())
      if (!triggered.contains(id)) missing += id + " ";
    HLOSCOPE_VERIFY_NONE(missing);
  }

  void theManualListsEveryRule() {
    std::set<std::string> listed;
    for (const Words& row : findAll(QString::fromStdString(sourcePath("docs/passes.md")),
                                    "^\\| `([a-z]+\\.[a-z-]+)` \\|"))
      listed.insert(row[0]);
    Words difference;
    std::ranges::set_symmetric_difference(listed, rulesInSources(), std::back_inserter(difference));
    QVERIFY(!listed.empty());
    HLOSCOPE_VERIFY_NONE(fmt::format("{}", fmt::join(difference, " ")));
  }
};

HLOSCOPE_SUITE(CasesTest)
#include "cases_test.moc"
