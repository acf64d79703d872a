#pragma once

#include <QColor>

#include "views/text/listing.h"

// How a line looks, in a pane and on a sheet.

namespace hloscope::views {

QColor colorOf(Severity severity);
QColor backgroundOf(const ListingLine& line);
// Syntax, and then the words that changed.
QList<QTextLayout::FormatRange> formatsOf(const ListingLine& line);

double gutterWidth(int lastNumber);
// The line's number, and its mark or count.
void drawGutter(QPainter& painter, const QRectF& cell, const ListingLine& line);

}  // namespace hloscope::views
