#pragma once

#include "views/common/theme.h"

namespace hloscope::views {

// Up to `lines` lines, broken at spaces, of which `line` is the first. Returns how many it took.
int drawParagraph(QPainter& painter, QRectF line, const QString& text, int lines, Face face,
                  const QColor& ink);

}  // namespace hloscope::views
