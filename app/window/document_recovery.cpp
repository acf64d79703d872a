#include "app/window/document_recovery.h"

#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>
#include <QLockFile>
#include <QStandardPaths>
#include <QUuid>

#include "app/document/session_file.h"

namespace hloscope {
namespace {

constexpr qint64 kMaxLabelBytes = 1 << 16;

// Beside the file and not in it: a session file from someone else must not say where it is saved.
QString labelPath(const QString& path) { return path + ".json"; }

}  // namespace

QString RecoveryFile::usualFolder() {
  return QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) +
         "/hloscope/recovery";
}

std::vector<QString> RecoveryFile::abandoned(const QString& folder) {
  std::vector<QString> paths;
  for (const QFileInfo& each : QDir(folder).entryInfoList({"*.hloscope"}, QDir::Files, QDir::Time))
    if (RecoveryFile(each.filePath()).claim()) paths.push_back(each.filePath());
  return paths;
}

RecoveryLabel RecoveryFile::labelOf(const QString& path) {
  QFile file(labelPath(path));
  const QJsonObject json =
      QJsonDocument::fromJson(file.open(QFile::ReadOnly) ? file.read(kMaxLabelBytes) : QByteArray())
          .object();
  return {json["title"].toString("a module"), json["path"].toString()};
}

QString RecoveryFile::freshPath(const QString& folder) {
  return folder + '/' + QUuid::createUuid().toString(QUuid::Id128) + ".hloscope";
}

RecoveryFile::RecoveryFile(QString path)
    : path_(std::move(path)), lock_(std::make_unique<QLockFile>(path_ + ".lock")) {
  lock_->setStaleLockTime(0);  // only when its process is gone, however old it is
}

RecoveryFile::~RecoveryFile() = default;

bool RecoveryFile::claim() {
  const std::scoped_lock guard(mutex_);
  return lock_->isLocked() || lock_->tryLock();
}

Status RecoveryFile::write(std::string_view bytes, const RecoveryLabel& label,
                           const std::stop_token& stop) {
  const std::scoped_lock guard(mutex_);
  if (stop.stop_requested()) return {};
  const QString folder = QFileInfo(path_).path();
  if (!QFileInfo::exists(folder) && QDir().mkpath(folder))
    QFile::setPermissions(folder, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
  if (!lock_->isLocked() && !lock_->tryLock())
    return fail("cannot write in {}", folder.toStdString());
  const QJsonDocument json(QJsonObject{{"title", label.title}, {"path", label.path}});
  HLO_CHECK(
      document::writeSessionFile(labelPath(path_).toStdString(), json.toJson().toStdString()));
  return document::writeSessionFile(path_.toStdString(), bytes);
}

void RecoveryFile::remove() {
  const std::scoped_lock guard(mutex_);
  if (!lock_->isLocked()) return;
  QFile::remove(path_);
  QFile::remove(labelPath(path_));
  lock_->unlock();
}

}  // namespace hloscope
