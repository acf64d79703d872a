#include "views/text/syntax.h"

#include <QRegularExpression>
#include <array>

#include "views/common/theme.h"

namespace hloscope::views {
namespace {

struct Token {
  const char* pattern;
  QColor ink;
  bool bold = false;
};

// The first that matches wins.
const std::array<Token, 9> kTokens{{
    {R"(//.*|/\*.*?\*/|\bmetadata=\{(?:"(?:[^"\\]|\\.)*+"|[^}"])*+\}?)", theme().faint},
    {R"("(?:[^"\\]|\\.)*+"?)", QColor(0x0a, 0x30, 0x69)},
    {R"(\b(?:HloModule|ENTRY|ROOT)\b)", theme().bad, true},
    {R"(%?[\w.\-]++(?= = ))", theme().ink, true},
    {R"(\b[a-z]\w*+\[[\d,<=? ]*+\](?:\{[^}]*+\})?)", QColor(0x11, 0x63, 0x6e)},
    {R"(%[\w.\-]++)", theme().ink},
    {R"(\b[a-z][\w\-]*+(?=\())", QColor(0x66, 0x39, 0xba)},
    {R"(\b\w++(?==))", theme().muted},
    {R"((?<![\w.])-?(?:\d[\d.e+\-]*+|inf\b|nan\b))", QColor(0x05, 0x50, 0xae)},
}};

}  // namespace

QList<QTextLayout::FormatRange> highlight(const QString& line) {
  static const QRegularExpression kAnyToken([] {
    QStringList groups;
    for (const Token& token : kTokens) groups << "(" + QString(token.pattern) + ")";
    return groups.join('|');
  }());
  QList<QTextLayout::FormatRange> ranges;
  for (const QRegularExpressionMatch& match : kAnyToken.globalMatch(line)) {
    const Token& token = kTokens[match.lastCapturedIndex() - 1];
    QTextCharFormat format;
    format.setForeground(token.ink);
    if (token.bold) format.setFontWeight(QFont::Bold);
    ranges.push_back({static_cast<int>(match.capturedStart()),
                      static_cast<int>(match.capturedLength()), format});
  }
  return ranges;
}

}  // namespace hloscope::views
