#pragma once

#include <QPainter>

#include "views/common/theme.h"

// What the painters of a graph's nodes and of its edges share.

namespace hloscope::views {

// Below this zoom, text and curves are left out.
inline constexpr double kTextZoom = 0.3;

inline QColor edgeInk() { return tint(theme().muted, 0.82); }

// A few words in a pill whose right end is at `end`.
inline void drawTag(QPainter& painter, const QPointF& end, const QString& text, const QColor& fill,
                    const QColor& ink) {
  const double width = textWidth(text, Face::Small) + 11;
  const QRectF pill(end.x() - width, end.y() - 7.5, width, 15);
  painter.setPen(QPen(edgeInk(), 0.8));
  painter.setBrush(fill);
  painter.drawRoundedRect(pill, 7.5, 7.5);
  drawLabel(painter, pill, text, Face::Small, ink, Qt::AlignHCenter);
}

}  // namespace hloscope::views
