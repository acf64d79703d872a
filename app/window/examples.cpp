#include "app/window/examples.h"

#include <QDir>
#include <algorithm>

namespace hloscope {

std::vector<Example> examples() {
  std::vector<Example> all;
  for (const QFileInfo& info :
       QDir(":/examples").entryInfoList(QDir::Files, QDir::Size | QDir::Reversed)) {
    QFile file(info.filePath());
    const QString line = file.open(QFile::ReadOnly) ? file.readLine().mid(2) : QByteArray();
    const QString summary = line.section(':', 1).trimmed();
    all.push_back({info.filePath(), line.section(':', 0, 0).trimmed(),
                   summary.left(1).toUpper() + summary.mid(1)});
  }
  std::ranges::stable_partition(all, [](const Example& each) { return each.path == kTourPath; });
  return all;
}

}  // namespace hloscope
