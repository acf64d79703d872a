#pragma once

#include <QColor>
#include <QFont>
#include <QRectF>

#include "views/common/comparison.h"

class QPainter;

// The colours, type and small marks that the views share, on screen and in exports.

namespace hloscope::views {

namespace color {
inline constexpr QColor kPaper(0xff, 0xff, 0xff);
inline constexpr QColor kPanel(0xf5, 0xf6, 0xf8);
inline constexpr QColor kRule(0xdc, 0xe0, 0xe5);
inline constexpr QColor kInk(0x1f, 0x23, 0x28);
inline constexpr QColor kMuted(0x5f, 0x69, 0x75);
inline constexpr QColor kFaint(0x98, 0xa1, 0xab);
inline constexpr QColor kAccent(0x09, 0x69, 0xda);
inline constexpr QColor kSelected(0xd8, 0xe9, 0xfd);
inline constexpr QColor kMatch(0xff, 0xd3, 0x3d);
inline constexpr QColor kGood(0x1a, 0x7f, 0x37);
inline constexpr QColor kBad(0xcf, 0x22, 0x2e);
inline constexpr QColor kChanged(0x82, 0x50, 0xdf);
inline constexpr QColor kWarning(0x9a, 0x67, 0x00);
}  // namespace color

QColor fillOf(const Instruction& instruction);  // by its kind, as in XLA's own pictures
QColor inkOn(const QColor& fill);
QColor tint(const QColor& color, double strength);  // mixed into the paper; 1 is the colour itself
QColor colorOfChange(int64_t change);               // less is better

QColor colorOf(Mark mark);
QString glyphOf(Mark mark);  // "+", "−", "~"

enum class Face : uint8_t { Body, Bold, Small, Title, Mono };

// Sized in pixels and unhinted, so that a label fits its box at every zoom and in every export.
QFont fontOf(Face face);
// Quick enough for every label of a huge graph, and safe on any thread.
double textWidth(const QString& text, Face face);

// One line, centred vertically and shortened to fit. Returns the width that it took.
double drawLabel(QPainter& painter, const QRectF& box, const QString& text, Face face,
                 const QColor& ink, Qt::Alignment alignment = Qt::AlignLeft);
// The round +, − or ~, so that colour is never the only sign of a change.
void drawBadge(QPainter& painter, const QPointF& centre, Mark mark, double scale = 1);
void drawBox(QPainter& painter, const QRectF& box, const QColor& fill, const QColor& border,
             double borderWidth = 1);
void drawArrowHead(QPainter& painter, const QPointF& from, const QPointF& tip, const QColor& ink);

}  // namespace hloscope::views
