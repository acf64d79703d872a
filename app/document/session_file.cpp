#include "app/document/session_file.h"

#include <unistd.h>
#include <QFileInfo>
#include <QSaveFile>
#include <cerrno>
#include <system_error>

#include "app/document/parts.h"
#include "core/support/files.h"

namespace hloscope::document {

bool isSessionFile(const std::string& path) {
  const QFileInfo info(QString::fromStdString(path));
  if (path.ends_with(kSessionSuffix)) return !info.isDir();
  // What is read from a pipe is gone.
  QFile file(info.filePath());
  return path != "-" && info.isFile() && file.open(QFile::ReadOnly) &&
         startsLikeSession(file.read(256).toStdString());
}

Result<std::string> readSessionFile(const std::string& path) {
  if (!path.starts_with(":/")) return readFile(path);
  QFile bundled(QString::fromStdString(path));
  if (!bundled.open(QFile::ReadOnly)) return fail("there is no such lesson");
  return bundled.readAll().toStdString();
}

// Qt writes to a file that has no name until it is whole, so a kill leaves nothing behind. It
// overlooks errors of flushing and syncing, which is when a full disk may first show.
Status writeSessionFile(const std::string& path, std::string_view bytes) {
  if (std::ssize(bytes) > kMaxTextBytes)
    return fail("the session would be larger than the limit of 1 GiB, and could not be opened");
  QSaveFile file(QString::fromStdString(path));
  const auto failure = [&] { return fail("{}", file.errorString().toStdString()); };
  if (const QFileInfo old(file.fileName()); old.exists() && !old.isFile())
    return fail("it is not a plain file");
  if (!file.open(QFile::WriteOnly | QFile::Unbuffered) ||
      file.write(bytes.data(), std::ssize(bytes)) != std::ssize(bytes) || !file.flush())
    return failure();
  if (fsync(file.handle()) != 0 && errno != EINVAL)
    return fail("{}", std::generic_category().message(errno));
  if (!file.commit()) return failure();
  return {};
}

}  // namespace hloscope::document
