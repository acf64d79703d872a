#pragma once

#include <QColor>
#include <QFont>
#include <QRectF>

#include "views/common/comparison.h"

class QPainter;

// The colours, type and small marks that the views share, on screen and in exports.

namespace hloscope::views {

struct Theme {
  bool dark;
  QColor paper, panel, rule, ink, muted, faint, accent, selected, match;
  QColor good, bad, changed, warning;
};

const Theme& lightTheme();
const Theme& darkTheme();

// The one to paint with. Ask when painting and keep no colour from it, because it can change.
const Theme& theme();
void setTheme(const Theme& theme);  // one of the two above

// Gives this thread a theme of its own, so that an export does not depend on the window's.
class ThemeScope {
 public:
  explicit ThemeScope(const Theme& theme);
  ~ThemeScope();
  ThemeScope(const ThemeScope&) = delete;
  ThemeScope& operator=(const ThemeScope&) = delete;

 private:
  const Theme* outer_;
};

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
