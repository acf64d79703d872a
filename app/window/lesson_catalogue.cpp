#include "app/window/lesson_catalogue.h"

#include <QDir>

#include "app/document/document.h"
#include "app/document/lesson.h"
#include "app/document/session_file.h"

namespace hloscope {
namespace {

Result<BundledLesson> describe(const QFileInfo& file) {
  std::vector<Diagnostic> warnings;
  const std::vector<document::Part> parts = HLO_TRY(
      document::splitParts(HLO_TRY(document::readSessionFile(file.filePath().toStdString()))));
  const auto part = std::ranges::find(parts, document::kLessonPart, &document::Part::name);
  if (part == parts.end()) return fail("it has no lesson");
  const views::LessonText text = HLO_TRY(document::readLesson(*part, warnings)).text;
  return BundledLesson{file.filePath(), file.baseName().section('-', 1),
                       QString::fromStdString(text.title), QString::fromStdString(text.summary)};
}

}  // namespace

const std::vector<BundledLesson>& bundledLessons() {
  static const std::vector<BundledLesson> kLessons = [] {
    std::vector<BundledLesson> lessons;
    for (const QFileInfo& file : QDir(":/lessons").entryInfoList(QDir::Files, QDir::Name))
      if (Result<BundledLesson> lesson = describe(file)) lessons.push_back(std::move(*lesson));
    return lessons;
  }();
  return kLessons;
}

Result<BundledLesson> findLesson(const QString& choice) {
  QStringList names;
  for (const BundledLesson& lesson : bundledLessons()) {
    names << lesson.name;
    if (lesson.name == choice || names.size() == choice.toInt()) return lesson;
  }
  return fail("there is no lesson '{}'; give a number from 1 to {}, or one of: {}",
              choice.toStdString(), names.size(), names.join(", ").toStdString());
}

}  // namespace hloscope
