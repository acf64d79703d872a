#include "app/window/file_watcher.h"

#include <QDateTime>
#include <QFileInfo>

#include "app/window/opened_input.h"

namespace hloscope {
namespace {

// An editor saves at once, but XLA pauses between the files of a dump while its passes run.
constexpr int kFileQuietMs = 250, kFolderQuietMs = 1500;

// Empty while there is nothing to read. A pipe has nothing to read twice.
QString stampOf(const QString& path) {
  const QFileInfo info(path);
  if (!info.isFile() && !info.isDir()) return {};
  return QString("%1 %2").arg(info.size()).arg(info.lastModified().toMSecsSinceEpoch());
}

}  // namespace

FileWatcher::FileWatcher(QObject* parent) : QObject(parent) {
  quiet_.setSingleShot(true);
  connect(&quiet_, &QTimer::timeout, this, &FileWatcher::look);
  connect(&watcher_, &QFileSystemWatcher::fileChanged, &quiet_, qOverload<>(&QTimer::start));
  connect(&watcher_, &QFileSystemWatcher::directoryChanged, this, [this](const QString& folder) {
    // Busy neighbours must not put the look off for ever.
    if (folder == path_ || !quiet_.isActive()) quiet_.start();
  });
}

void FileWatcher::watch(const QString& path) {
  quiet_.stop();
  path_ = isOnDisk(path) ? QFileInfo(path).absoluteFilePath() : QString();
  stamp_ = stampOf(path_);
  quiet_.setInterval(QFileInfo(path_).isDir() ? kFolderQuietMs : kFileQuietMs);
  subscribe();
}

// Editors save by renaming a new file into place, which only the folder around it sees.
void FileWatcher::subscribe() {
  if (const QStringList old = watcher_.files() + watcher_.directories(); !old.empty())
    watcher_.removePaths(old);
  if (path_.isEmpty()) return;
  for (const QString& each : {path_, QFileInfo(path_).path()})
    if (QFileInfo::exists(each)) watcher_.addPath(each);
}

void FileWatcher::look() {
  const QString stamp = stampOf(path_);
  if (stamp.isEmpty() || stamp == stamp_) return;
  stamp_ = stamp;
  subscribe();
  Q_EMIT changed();
}

}  // namespace hloscope
