#pragma once

#include <QTemporaryDir>

#include "app/window/examples.h"
#include "app/window/main_window.h"
#include "app/window/run_controller.h"
#include "app/window/workspace.h"

namespace hloscope::test {

QString workloadPath(const QString& name, const QString& size);
QString dumpPath(const QString& name);  // of an archive in tests/dumps

// Every action that the menus lead to, without separators and the menus themselves.
QList<QAction*> actionsIn(const QWidget& menuOrBar);

// The real window, worked through its keys as a user would.
class Driver {
 public:
  // `worker` stands in for hloscope as the program for layouts and runs. Without `settings`, the
  // window remembers nothing.
  explicit Driver(const QString& worker = {}, const QString& settings = {});

  MainWindow* operator->() { return &window_; }
  MainWindow& window() { return window_; }
  const views::Comparison& comparison() { return *window_.session().comparison(); }

  // Each of these waits until the window has settled, and is false if it never does.
  [[nodiscard]] bool settle();
  [[nodiscard]] bool open(const QString& path);
  [[nodiscard]] bool press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
  // Presses j until that pass is in view. False too if the steps run out first.
  [[nodiscard]] bool stepTo(std::string_view pass);
  // The menus' action whose text starts so. False too if there is none, or it is disabled.
  [[nodiscard]] bool choose(const QString& text);
  // Types the path into the file dialog that is open, and accepts it.
  [[nodiscard]] bool answer(const QString& path);
  // By their names on either side. False too if one is not there.
  [[nodiscard]] bool select(const std::vector<std::string>& names);
  // The middle of a row, or of a widget that has none.
  [[nodiscard]] bool click(QWidget& widget, const QModelIndex& row = {},
                           Qt::KeyboardModifiers modifiers = {});

  QStringList selectedNames();
  // Whether some label that can be seen has these words.
  bool says(const QString& words) const;
  // The widget of that accessible name, which must exist.
  template <typename Widget>
  Widget& named(const QString& name) const {
    for (Widget* each : window_.findChildren<Widget*>())
      if (each->accessibleName() == name) return *each;
    qFatal("there is no widget called %s", qPrintable(name));
  }

  QString pathOf(const QString& name) const { return folder_.filePath(name); }
  QString write(const QString& name, const QByteArray& contents) const;  // returns its path

 private:
  QTemporaryDir folder_;
  MainWindow window_;
};

}  // namespace hloscope::test
