#include "app/window/settings.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QStandardPaths>

#include "core/support/files.h"

namespace hloscope {
namespace {

constexpr int kVersion = 1;
constexpr qsizetype kMaxRecent = 10;
constexpr qint64 kMaxBytes = 1 << 20;

QStringList stringsIn(const QJsonValue& value) {
  QStringList strings;
  for (const auto& each : value.toArray())
    if (!each.toString().isEmpty()) strings << each.toString();
  return strings;
}

Settings fromJson(const QJsonObject& json) {
  return {.theme = themeNamed(json["theme"].toString()).value_or(ThemeChoice::System),
          .reloadOnChange = json["reload_on_change"].toBool(true),
          .recent = stringsIn(json["recent"]).mid(0, kMaxRecent),
          .hiddenPanes = stringsIn(json["hidden_panes"]),
          .geometry = QByteArray::fromBase64(json["geometry"].toString().toLatin1()),
          .layout = QByteArray::fromBase64(json["layout"].toString().toLatin1()),
          .run = runSettingsFrom(json["run"].toObject())};
}

QJsonObject toJson(const Settings& settings) {
  return {{"version", kVersion},
          {"theme", nameOf(settings.theme)},
          {"reload_on_change", settings.reloadOnChange},
          {"recent", QJsonArray::fromStringList(settings.recent)},
          {"hidden_panes", QJsonArray::fromStringList(settings.hiddenPanes)},
          {"geometry", QString(settings.geometry.toBase64())},
          {"layout", QString(settings.layout.toBase64())},
          {"run", runSettingsToJson(settings.run)}};
}

}  // namespace

void Settings::addRecent(const QString& path) {
  const QString absolute = QDir::cleanPath(QFileInfo(path).absoluteFilePath());
  recent.removeAll(absolute);
  recent.prepend(absolute);
  recent = recent.mid(0, kMaxRecent);
}

QString SettingsFile::usualPath() {
  return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) +
         "/hloscope/settings.json";
}

SettingsFile::SettingsFile(QString path) : path_(std::move(path)) { read(); }

bool SettingsFile::read() {
  if (path_.isEmpty()) return false;
  QFile file(path_);
  if (!file.open(QFile::ReadOnly)) return true;
  const QJsonObject json = QJsonDocument::fromJson(file.read(kMaxBytes)).object();
  settings_ = fromJson(json);
  return json["version"].toDouble() <= kVersion;
}

void SettingsFile::update(const std::function<void(Settings&)>& change) {
  const Settings known = settings_;
  const bool writable = read();
  if (!writable) settings_ = known;
  change(settings_);
  if (!writable) return;
  // A read-only home is no reason to interrupt anyone's work.
  QDir().mkpath(QFileInfo(path_).path());
  std::ignore =
      writeFile(path_.toStdString(), QJsonDocument(toJson(settings_)).toJson().toStdString());
}

}  // namespace hloscope
