#include "views/text/line_style.h"

#include "views/common/theme.h"

namespace hloscope::views {
namespace {

constexpr double kMarkWidth = 26;

}  // namespace

QColor colorOf(Severity severity) {
  return severity == Severity::Error ? theme().bad : theme().warning;
}

QColor backgroundOf(const ListingLine& line) {
  if (line.severity) return tint(colorOf(*line.severity), 0.09);
  if (line.number == 0) return theme().panel;
  if (!line.isChange()) return theme().paper;
  return tint(line.moved ? theme().changed : colorOf(line.mark), theme().dark ? 0.14 : 0.09);
}

QList<QTextLayout::FormatRange> formatsOf(const ListingLine& line) {
  QTextCharFormat format;
  if (line.number == 0) {
    format.setForeground(line.severity ? colorOf(*line.severity) : theme().muted);
    if (line.severity) format.setFontWeight(QFont::Bold);
    return {{0, static_cast<int>(line.text.size()), format}};
  }
  QList<QTextLayout::FormatRange> ranges = highlight(line.text, line.language);
  format.setBackground(tint(line.side == Side::Before ? theme().bad : theme().good, 0.3));
  for (const TextRange& words : line.changedWords)
    ranges.push_back({words.start, words.length, format});
  return ranges;
}

double gutterWidth(int lastNumber) {
  return textWidth(QString::number(lastNumber), Face::Mono) + 10 + kMarkWidth;
}

void drawGutter(QPainter& painter, const QRectF& cell, const ListingLine& line) {
  if (line.number == 0) return;
  drawLabel(painter, cell.adjusted(0, 0, -kMarkWidth, 0), QString::number(line.number), Face::Mono,
            line.severity ? colorOf(*line.severity) : theme().faint, Qt::AlignRight);
  const QRectF sign = cell.adjusted(cell.width() - kMarkWidth, 0, 0, 0);
  if (line.count > 0)
    drawLabel(painter, sign, line.count > 99 ? "99+" : QString::number(line.count), Face::Small,
              theme().accent, Qt::AlignHCenter);
  else if (line.isChange())
    drawLabel(painter, sign, glyphOf(line.mark) + (line.moved ? "↕" : ""), Face::Bold,
              line.moved ? theme().changed : colorOf(line.mark), Qt::AlignHCenter);
}

}  // namespace hloscope::views
