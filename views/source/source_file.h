#pragma once

#include <QStringList>
#include <map>

#include "views/text/listing.h"

namespace hloscope::views {

// Finds and reads the user's program. A module can name any path, so little is taken on trust.
class SourceFinder {
 public:
  // Files are also sought in this one, if it is a folder, and in the two folders above it.
  void lookAround(const QString& inputPath);
  void lookInside(std::shared_ptr<const xla::Compilation> dump) { dump_ = std::move(dump); }
  // The user's own word, which also leads to the files around it.
  void locate(const std::string& named, const QString& path);

  QString nearestFolder() const { return folders_.value(0); }
  // Where the Python file so named is, or nothing: in the dump, at that path, or at any tail of it
  // under one of the folders.
  QString find(const std::string& named) const;
  // What find() gave. Refuses all but a regular file of text, of at most 4 MiB.
  Result<std::vector<ListingLine>> read(const QString& path) const;

 private:
  QString findInDump(const QString& name) const;
  Result<QByteArray> readBytes(const QString& path) const;

  QStringList folders_;
  std::map<std::string, QString> located_;
  std::shared_ptr<const xla::Compilation> dump_;
};

}  // namespace hloscope::views
