#pragma once

#include <QList>
#include <QString>
#include <QTextLayout>

namespace hloscope::views {

// The colours of one line of HLO text, which need not be valid.
QList<QTextLayout::FormatRange> highlight(const QString& line);

}  // namespace hloscope::views
