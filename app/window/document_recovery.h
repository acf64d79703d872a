#pragma once

#include <QDateTime>
#include <QString>
#include <memory>
#include <mutex>
#include <stop_token>
#include <vector>

#include "core/support/result.h"

class QLockFile;

namespace hloscope {

// What is known of unsaved work without reading it.
struct RecoveryLabel {
  QString title;
  QString path;  // of the session file that it belongs in, if it has one
};

// A session file that holds a window's unsaved work. Its window keeps it locked, so one that is
// not locked was left by a crash. Safe to use from several threads.
class RecoveryFile {
 public:
  static QString usualFolder();
  // Those that no running window has, the newest first.
  static std::vector<QString> abandoned(const QString& folder);
  static RecoveryLabel labelOf(const QString& path);
  static QString freshPath(const QString& folder);

  explicit RecoveryFile(QString path);
  ~RecoveryFile();  // leaves the file

  const QString& path() const { return path_; }
  bool claim();  // false if another window has it
  // Does nothing once a stop has been requested, so a late write cannot follow remove().
  Status write(std::string_view bytes, const RecoveryLabel& label, const std::stop_token& stop);
  void remove();

 private:
  QString path_;
  std::mutex mutex_;
  std::unique_ptr<QLockFile> lock_;
};

}  // namespace hloscope
