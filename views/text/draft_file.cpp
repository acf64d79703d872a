#include "views/text/draft_file.h"

#include <QDir>
#include <QLockFile>
#include <QStandardPaths>
#include <QUuid>

#include "core/support/files.h"

namespace hloscope::views {
namespace {

QDir draftFolder() {
  return QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/hloscope/drafts";
}

}  // namespace

DraftFile::DraftFile() = default;
DraftFile::~DraftFile() = default;

bool DraftFile::claim(const QString& path) {
  auto lock = std::make_unique<QLockFile>(path + ".lock");
  lock->setStaleLockTime(0);  // however old it is, a lock holds while its process lives
  if (!lock->tryLock()) return false;
  lock_ = std::move(lock);
  path_ = path;
  return true;
}

std::optional<QString> DraftFile::recover() {
  for (const QFileInfo& left : draftFolder().entryInfoList({"*.hlo"}, QDir::Files, QDir::Time)) {
    if (!claim(left.filePath())) continue;
    if (const Result<std::string> text = readFile(path_.toStdString()))
      return QString::fromStdString(*text);
    lock_.reset();
  }
  return std::nullopt;
}

Status DraftFile::keep(const QString& text) {
  const QDir folder = draftFolder();
  if (!lock_ && !(folder.mkpath(".") &&
                  claim(folder.filePath(QUuid::createUuid().toString(QUuid::Id128) + ".hlo"))))
    return fail("cannot write in {}", folder.path().toStdString());
  return writeFile(path_.toStdString(), text.toStdString());
}

void DraftFile::remove() {
  if (lock_) QFile::remove(path_);
  lock_.reset();
}

}  // namespace hloscope::views
