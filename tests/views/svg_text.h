#pragma once

#include <QFile>
#include <QStringList>
#include <QXmlStreamReader>

namespace hloscope::test {

// What the <text> elements of an SVG file say. Empty if it is not well-formed XML.
inline QStringList svgTexts(const QString& path) {
  QFile file(path);
  if (!file.open(QFile::ReadOnly)) return {};
  QXmlStreamReader reader(&file);
  QStringList texts;
  while (!reader.atEnd())
    if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == u"text")
      texts << reader.readElementText();
  return reader.hasError() ? QStringList() : texts;
}

}  // namespace hloscope::test
