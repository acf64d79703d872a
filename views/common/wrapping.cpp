#include "views/common/wrapping.h"

#include <algorithm>

#include "views/common/wording.h"

namespace hloscope::views {
namespace {

// At least one character, and never half of one.
qsizetype fittingLength(const QString& word, Face face, double width) {
  qsizetype length = 0;
  while (length < word.size() && (width -= textWidth(word[length], face)) >= 0) ++length;
  length = std::max<qsizetype>(length, 1);
  return length + (length < word.size() && word[length].isLowSurrogate() ? 1 : 0);
}

}  // namespace

QString shownLines(std::string_view text, qsizetype limit) {
  QStringList lines;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find('\n', start), text.size());
    lines << shown(text.substr(start, end - start), limit);
    start = end + 1;
  }
  return lines.join('\n').trimmed();
}

QStringList wrapText(const QString& text, Face face, double width) {
  QStringList lines;
  for (const QString& paragraph : text.split('\n')) {
    QString line;
    for (QString word : paragraph.split(' ', Qt::SkipEmptyParts)) {
      if (!line.isEmpty() && textWidth(line + ' ' + word, face) <= width) {
        line += ' ' + word;
        continue;
      }
      if (!line.isEmpty()) lines << line;
      for (qsizetype length = 0; (length = fittingLength(word, face, width)) < word.size();) {
        lines << word.left(length);
        word.remove(0, length);
      }
      line = word;
    }
    lines << line;
  }
  return lines;
}

double widestOf(const QStringList& lines, Face face) {
  double width = 0;
  for (const QString& line : lines) width = std::max(width, textWidth(line, face));
  return width;
}

}  // namespace hloscope::views
