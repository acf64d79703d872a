#include "views/common/paragraph.h"

#include <QStringList>

namespace hloscope::views {

int drawParagraph(QPainter& painter, QRectF line, const QString& text, int lines, Face face,
                  const QColor& ink) {
  QStringList words = text.split(' ');
  int drawn = 0;
  for (; drawn < lines && !words.empty(); ++drawn, line.translate(0, line.height())) {
    QString taken = words.takeFirst();
    while (!words.empty() &&
           (drawn + 1 == lines || textWidth(taken + " " + words.front(), face) <= line.width()))
      taken += " " + words.takeFirst();
    drawLabel(painter, line, taken, face, ink);
  }
  return drawn;
}

}  // namespace hloscope::views
