#include "views/source/source_file.h"

#include <QDir>
#include <QFileInfo>
#include <QRegularExpression>

#include "core/xla_dump/compilation.h"

namespace hloscope::views {
namespace {

constexpr qint64 kMaxBytes = 4 << 20;
constexpr qsizetype kMaxDepth = 16;

void markLongStrings(std::vector<ListingLine>& lines) {
  static const QRegularExpression kQuotes(R"("""|''')");
  QString open;
  for (ListingLine& line : lines) {
    if (!open.isEmpty()) line.language = Language::Quoted;
    for (const QRegularExpressionMatch& match : kQuotes.globalMatch(line.text))
      open = open.isEmpty() ? match.captured() : open == match.captured() ? QString() : open;
  }
}

}  // namespace

void SourceFinder::lookAround(const QString& inputPath) {
  if (inputPath.isEmpty() || inputPath == "-" || inputPath.startsWith(":/")) return;
  const QString input = QFileInfo(inputPath).absoluteFilePath();
  for (const QString& folder : {input + "/../..", input + "/..", input}) {
    const QString clean = QDir::cleanPath(folder);
    folders_.removeAll(clean);
    if (QFileInfo(clean).isDir()) folders_.prepend(clean);
  }
}

void SourceFinder::locate(const std::string& named, const QString& path) {
  located_[named] = path;
  QDir folder = QFileInfo(path).absoluteDir();
  do folders_ << folder.path();
  while (folder.cdUp() && !folder.isRoot());
  folders_.removeDuplicates();
}

QString SourceFinder::findInDump(const QString& name) const {
  if (!dump_) return {};
  const std::vector<xla::File>& files = dump_->storage->files;
  const auto found = std::ranges::find(files, name.toStdString(), &xla::File::name);
  return found == files.end() ? QString() : QString::fromStdString(dump_->pathOf(*found));
}

QString SourceFinder::find(const std::string& named) const {
  if (const auto found = located_.find(named); found != located_.end()) return found->second;
  const QString path = QString::fromStdString(named).replace('\\', '/');
  if (!path.endsWith(".py") || path.contains(QChar::Null)) return {};
  if (QString inside = findInDump(path.section('/', -1)); !inside.isEmpty()) return inside;
  QStringList candidates;
  if (path.startsWith('/')) candidates << path;
  const QStringList parts = path.split('/', Qt::SkipEmptyParts);
  for (qsizetype kept = std::min(parts.size(), kMaxDepth); kept > 0; --kept)
    for (const QString& folder : folders_)
      candidates << QDir::cleanPath(folder + "/" + parts.last(kept).join('/'));
  // A link could lead to a file of any other kind.
  const auto found = std::ranges::find_if(candidates, [](const QString& candidate) {
    const QFileInfo file(candidate);
    return file.isFile() && file.canonicalFilePath().endsWith(".py");
  });
  return found == candidates.end() ? QString() : *found;
}

Result<QByteArray> SourceFinder::readBytes(const QString& path) const {
  const auto tooLarge = fail("it is larger than 4 MiB");
  if (dump_)
    for (const xla::File& file : dump_->storage->files)
      if (file.path.ends_with(".py") && dump_->pathOf(file) == path.toStdString()) {
        if (file.bytes > kMaxBytes) return tooLarge;
        return QByteArray::fromStdString(HLO_TRY(dump_->storage->read(file)));
      }
  if (!QFileInfo(path).isFile()) return fail("it is not a regular file");
  QFile file(path);
  if (!file.open(QFile::ReadOnly)) return fail("{}", file.errorString().toStdString());
  QByteArray bytes = file.read(kMaxBytes + 1);
  if (bytes.size() > kMaxBytes) return tooLarge;
  return bytes;
}

Result<std::vector<ListingLine>> SourceFinder::read(const QString& path) const {
  QByteArray bytes = HLO_TRY(readBytes(path));
  if (bytes.contains('\0')) return fail("it is not UTF-8 text");
  // Python ends a line at a lone carriage return too.
  bytes.replace("\r\n", "\n").replace('\r', '\n');
  if (bytes.startsWith("\xef\xbb\xbf")) bytes.remove(0, 3);
  std::vector<ListingLine> lines =
      splitLines({bytes.data(), static_cast<size_t>(bytes.size())}, Language::Python);
  markLongStrings(lines);
  return lines;
}

}  // namespace hloscope::views
