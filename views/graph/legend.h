#pragma once

#include <QColor>
#include <QRectF>
#include <QString>
#include <vector>

#include "core/ir/instruction.h"

class QPainter;

namespace hloscope::views {

inline constexpr double kLegendHeight = 26;
inline constexpr int kCategoryCount = 5;

// What a box is filled with. It becomes a colour only when it is painted, in the theme of the day.
struct Shade {
  const Instruction* byOp = nullptr;
  int category = -1;
  double heat = -1;  // from 0 to 1
};

// Invalid for no shade at all. Categories and heat differ in lightness as well as in hue, so they
// can be told apart in grey and by colour-blind readers.
QColor colorOf(const Shade& shade);

struct Legend {
  QString title;
  std::vector<std::pair<QString, Shade>> entries;
  QString low, high;  // the ends of the scale of heat, if there is one
  bool dead = false;  // whether any box is greyed

  bool empty() const { return title.isEmpty() && entries.empty() && !dead; }
  double width() const;
  // On one line, leaving out what does not fit.
  void paint(QPainter& painter, const QRectF& line) const;
};

// The frame of a box that is not really there: dead code, or what a fragment leaves out.
void drawFaintBox(QPainter& painter, const QRectF& box, const QColor& border = {});

}  // namespace hloscope::views
