#include "tests/app/window/driver.h"

#include <QApplication>

#include "app/window/application.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

namespace hloscope::test {
namespace {

[[maybe_unused]] const bool kHasWidgets =
    registerApplication([](int& argc, char** argv) -> std::unique_ptr<QCoreApplication> {
      qputenv("QT_QPA_PLATFORM", "offscreen");
      auto application = std::make_unique<QApplication>(argc, argv);
      applyLook(*application);
      return application;
    });

}  // namespace

QString workloadPath(const QString& name, const QString& size) {
  return QString::fromStdString(sourcePath("tests/workloads/")) + name + "/" + size + ".hlo";
}

Driver::Driver(const QString& worker)
    : window_(worker.isEmpty() ? QString::fromStdString(programPath("hloscope")) : worker) {
  window_.resize(1500, 950);
  window_.show();
  window_.activateWindow();
  std::ignore = QTest::qWaitForWindowActive(&window_);
}

bool Driver::settle() {
  return QTest::qWaitFor([&] { return window_.settled(); }, 120'000);
}

bool Driver::open(const QString& path) {
  window_.session().open(path);
  return settle();
}

bool Driver::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
  QTest::keyClick(window_.windowHandle(), key, modifiers);
  return settle();
}

bool Driver::stepTo(std::string_view pass) {
  while (comparison().step->pass != pass) {
    const size_t was = comparison().index;
    if (!press(Qt::Key_J) || comparison().index == was) return false;
  }
  return true;
}

QString Driver::write(const QString& name, const QByteArray& contents) const {
  QFile file(pathOf(name));
  if (!file.open(QFile::WriteOnly) || file.write(contents) != contents.size())
    qFatal("cannot write %s", qPrintable(file.fileName()));
  return file.fileName();
}

}  // namespace hloscope::test
