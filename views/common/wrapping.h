#pragma once

#include <QStringList>
#include <string_view>

#include "views/common/theme.h"

namespace hloscope::views {

// As shown(), but with its line breaks.
QString shownLines(std::string_view text, qsizetype limit = 4000);

// Broken at its line breaks and at spaces, and inside a word that is wider than a line.
QStringList wrapText(const QString& text, Face face, double width);
double widestOf(const QStringList& lines, Face face);

}  // namespace hloscope::views
