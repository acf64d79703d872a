#pragma once

#include <QTest>
#include <memory>

namespace hloscope::test {

using SuiteFactory = std::unique_ptr<QObject> (*)();
using ApplicationFactory = std::unique_ptr<QCoreApplication> (*)(int& argc, char** argv);

bool registerSuite(const char* sourceFile, SuiteFactory make) noexcept;
// For an executable whose suites need more than a QCoreApplication.
bool registerApplication(ApplicationFactory make) noexcept;

}  // namespace hloscope::test

// Registers a QtTest class under its file's name. `EXECUTABLE NAME_test [FUNCTION...]` runs one
// suite, and the executable alone runs all.
#define HLOSCOPE_SUITE(Class)                                         \
  static const bool kSuiteRegistered = hloscope::test::registerSuite( \
      __FILE__, []() -> std::unique_ptr<QObject> { return std::make_unique<Class>(); });

// Fails the test, with the error's message, unless the Result holds a value.
#define HLOSCOPE_VERIFY_OK(result)                                                    \
  do {                                                                                \
    const auto& verified = (result);                                                  \
    QVERIFY2(verified.has_value(), verified ? "" : verified.error().message.c_str()); \
  } while (false)
