#pragma once

#include <QFileSystemWatcher>
#include <QTimer>

namespace hloscope {

// Says when a file or a dump's folder has changed since it was read, and has come to rest.
class FileWatcher : public QObject {
  Q_OBJECT

 public:
  explicit FileWatcher(QObject* parent);

  void watch(const QString& path);  // as it is now; what is not on disk is not watched

 Q_SIGNALS:
  void changed();

 private:
  void subscribe();
  void look();

  QString path_;
  QString stamp_;
  QFileSystemWatcher watcher_;
  QTimer quiet_;
};

}  // namespace hloscope
