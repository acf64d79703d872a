#pragma once

#include <QStringList>
#include <functional>

class QJsonObject;
class QWidget;

namespace hloscope {

// How runs are made. These belong to the machine, and never come from a file that was opened.
struct RunSettings {
  QString target = "auto";  // or cuda or host
  bool coldCache = false;
  QString runner;  // a command that starts hloscope-runner on a GPU machine
  int loopSeconds = 60;
  QString inputs;  // an .npz file; not remembered, since it suits one module

  QStringList flags() const;  // for `hloscope run`
  bool operator==(const RunSettings&) const = default;
};

RunSettings runSettingsFrom(const QJsonObject& json);
QJsonObject runSettingsToJson(const RunSettings& settings);

// Returns at once. `accepted` is called if the user confirms.
void askForRunSettings(QWidget& parent, const RunSettings& settings,
                       std::function<void(RunSettings)> accepted);

}  // namespace hloscope
