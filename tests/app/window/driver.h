#pragma once

#include <QTemporaryDir>

#include "app/window/main_window.h"

namespace hloscope::test {

QString workloadPath(const QString& name, const QString& size);

// The real window, worked through its keys as a user would.
class Driver {
 public:
  // `worker` stands in for hloscope as the program for layouts and runs.
  explicit Driver(const QString& worker = {});

  MainWindow* operator->() { return &window_; }
  MainWindow& window() { return window_; }
  const views::Comparison& comparison() { return *window_.session().comparison(); }

  // Each of these waits until the window has settled, and is false if it never does.
  [[nodiscard]] bool settle();
  [[nodiscard]] bool open(const QString& path);
  [[nodiscard]] bool press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
  // Presses j until that pass is in view. False too if the steps run out first.
  [[nodiscard]] bool stepTo(std::string_view pass);

  QString pathOf(const QString& name) const { return folder_.filePath(name); }
  QString write(const QString& name, const QByteArray& contents) const;  // returns its path

 private:
  QTemporaryDir folder_;
  MainWindow window_;
};

}  // namespace hloscope::test
