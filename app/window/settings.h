#pragma once

#include <QByteArray>
#include <QStringList>
#include <functional>

#include "app/window/look.h"
#include "app/window/run_settings.h"

namespace hloscope {

// What the window remembers from one day to the next.
struct Settings {
  ThemeChoice theme = ThemeChoice::System;
  bool reloadOnChange = true;
  QStringList recent;  // absolute paths, the latest first
  QStringList hiddenPanes;
  QByteArray geometry, layout;  // as QMainWindow saves them
  RunSettings run;

  void addRecent(const QString& path);
  bool operator==(const Settings&) const = default;
};

// Settings in a JSON file, which several windows may share. What cannot be understood in it is
// taken as the default. A file of a later version is read as far as it can be, and never written.
class SettingsFile {
 public:
  static QString usualPath();

  // With an empty path, nothing outlasts the object.
  explicit SettingsFile(QString path);

  const Settings& operator*() const { return settings_; }
  const Settings* operator->() const { return &settings_; }
  // Starts from what is in the file by now, so that the changes of other windows stay.
  void update(const std::function<void(Settings&)>& change);

 private:
  bool read();  // false if the file must be left alone

  QString path_;
  Settings settings_;
};

}  // namespace hloscope
