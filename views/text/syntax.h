#pragma once

#include <QList>
#include <QString>
#include <QTextLayout>

namespace hloscope::views {

enum class Language : uint8_t {
  Hlo,
  Python,
  Llvm,
  Ptx,
  Quoted,  // inside a string that spans lines
  Plain,
};

// The colours of one line, which need not be valid, in the present theme.
QList<QTextLayout::FormatRange> highlight(const QString& line, Language language = Language::Hlo);

}  // namespace hloscope::views
