#include "tests/app/window/driver.h"

#include <QAbstractItemView>
#include <QApplication>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenuBar>

#include "app/window/application.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

namespace hloscope::test {
namespace {

[[maybe_unused]] const bool kHasWidgets =
    registerApplication([](int& argc, char** argv) -> std::unique_ptr<QCoreApplication> {
      qputenv("QT_QPA_PLATFORM", "offscreen");
      // For this process and those that it starts, so that none reaches the user's own settings.
      static const QTemporaryDir kHome;
      for (const char* name : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"})
        qputenv(name, kHome.filePath(name).toLocal8Bit());
      qunsetenv("DBUS_SESSION_BUS_ADDRESS");
      auto application = std::make_unique<QApplication>(argc, argv);
      applyLook();
      return application;
    });

}  // namespace

QString workloadPath(const QString& name, const QString& size) {
  return QString::fromStdString(sourcePath("tests/workloads/")) + name + "/" + size + ".hlo";
}

QString dumpPath(const QString& name) {
  return QString::fromStdString(sourcePath("tests/dumps/")) + name + ".tar.xz";
}

QList<QAction*> actionsIn(const QWidget& menuOrBar) {
  QList<QAction*> all;
  for (QAction* action : menuOrBar.actions())
    if (action->menu() != nullptr)
      all << actionsIn(*action->menu());
    else if (!action->isSeparator())
      all << action;
  return all;
}

Driver::Driver(const QString& worker, const QString& settings)
    : window_(worker.isEmpty() ? QString::fromStdString(programPath("hloscope")) : worker,
              settings) {
  window_.resize(1600, 950);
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

bool Driver::choose(const QString& text) {
  for (QAction* action : actionsIn(*window_.menuBar()))
    if (action->text().remove('&').startsWith(text) && action->isEnabled()) {
      action->trigger();
      return settle();
    }
  return false;
}

bool Driver::answer(const QString& path) {
  auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
  if (dialog == nullptr) return false;
  dialog->findChild<QLineEdit*>("fileNameEdit")->setText(path);
  static_cast<QDialog*>(dialog)->accept();
  window_.activateWindow();
  return QTest::qWaitForWindowActive(&window_) && settle();
}

bool Driver::select(const std::vector<std::string>& names) {
  std::vector<InstrId> ids;
  for (const std::string& name : names) {
    std::optional<InstrId> id = comparison().after.module->findInstruction(name);
    if (!id) id = comparison().before.module->findInstruction(name);
    if (!id) return false;
    ids.push_back(*id);
  }
  window_.selection().select(std::move(ids));
  return settle();
}

bool Driver::click(QWidget& widget, const QModelIndex& row, Qt::KeyboardModifiers modifiers) {
  if (!widget.isVisible()) return false;
  if (auto* view = qobject_cast<QAbstractItemView*>(&widget)) {
    view->scrollTo(row);
    QTest::mouseClick(view->viewport(), Qt::LeftButton, modifiers, view->visualRect(row).center());
  } else {
    QTest::mouseClick(&widget, Qt::LeftButton, modifiers);
  }
  return settle();
}

QStringList Driver::selectedNames() {
  QStringList names;
  for (const InstrId id : window_.selection().ids()) {
    const Instruction* instruction = comparison().find(id);
    names << (instruction != nullptr ? instruction->name.c_str() : "?");
  }
  return names;
}

bool Driver::says(const QString& words) const {
  return std::ranges::any_of(window_.findChildren<QLabel*>(), [&](const QLabel* label) {
    return label->isVisible() && label->text().remove(u'\u200b').contains(words);
  });
}

QString Driver::write(const QString& name, const QByteArray& contents) const {
  QFile file(pathOf(name));
  if (!file.open(QFile::WriteOnly) || file.write(contents) != contents.size())
    qFatal("cannot write %s", qPrintable(file.fileName()));
  return file.fileName();
}

}  // namespace hloscope::test
