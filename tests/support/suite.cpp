#include "tests/support/suite.h"

#include <QCoreApplication>
#include <QFileInfo>
#include <map>

namespace hloscope::test {
namespace {

std::map<QString, SuiteFactory>& suites() {
  static std::map<QString, SuiteFactory> all;
  return all;
}

ApplicationFactory makeApplication = [](int& argc, char** argv) {
  return std::make_unique<QCoreApplication>(argc, argv);
};

}  // namespace

bool registerSuite(const char* sourceFile, SuiteFactory make) noexcept {
  return suites().emplace(QFileInfo(sourceFile).baseName(), make).second;
}

bool registerApplication(ApplicationFactory make) noexcept {
  makeApplication = make;
  return true;
}

}  // namespace hloscope::test

int main(int argc, char** argv) {
  using hloscope::test::suites;
  const auto application = hloscope::test::makeApplication(argc, argv);
  QStringList arguments = QCoreApplication::arguments();
  const QString wanted = arguments.size() > 1 ? arguments.takeAt(1) : QString();
  if (!wanted.isEmpty() && !suites().contains(wanted)) {
    qCritical("There is no suite called %s", qPrintable(wanted));
    return 2;
  }
  int failed = 0;
  for (const auto& [name, make] : suites())
    if (wanted.isEmpty() || name == wanted) failed += QTest::qExec(make().get(), arguments);
  return failed == 0 ? 0 : 1;
}
