#include <QDir>
#include <QRegularExpression>

#include "app/document/claims.h"
#include "app/document/lesson.h"
#include "core/support/files.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

namespace hloscope::document {
namespace {

QFileInfoList lessonFiles() {
  return QDir(QString::fromStdString(test::sourcePath("resources/lessons")))
      .entryInfoList(QDir::Files, QDir::Name);
}

std::string bytesOf(const QString& path) { return *readFile(path.toStdString()); }

QStringList faultsOf(const std::string& bytes) {
  std::vector<Diagnostic> faults;
  const Result<Document> document = readDocument(bytes, faults);
  if (!document) return {QString::fromStdString(document.error().message)};
  for (Diagnostic& each : checkLesson(*document, "")) faults.push_back(std::move(each));
  QStringList lines;
  for (const Diagnostic& each : faults)
    lines << QString("line %1: %2").arg(each.where.line).arg(each.message.c_str());
  return lines;
}

}  // namespace

class LessonsTest : public QObject {
  Q_OBJECT

  static void addLessons() {
    QTest::addColumn<QString>("path");
    for (const QFileInfo& file : lessonFiles())
      QTest::newRow(qPrintable(file.baseName())) << file.filePath();
  }

 private Q_SLOTS:
  void theCourseIsWhole() { QVERIFY(lessonFiles().size() >= 11); }

  void claimsHold_data() { addLessons(); }
  void claimsHold() {
    QFETCH(QString, path);
    const QStringList faults = faultsOf(bytesOf(path));
    QVERIFY2(faults.empty(), qPrintable(faults.join('\n')));
  }

  // Wrong choices and listings may say what they like.
  void everyNumberAndRuleIsAClaim_data() { addLessons(); }
  void everyNumberAndRuleIsAClaim() {
    QFETCH(QString, path);
    std::vector<Diagnostic> warnings;
    QString prose = QString::fromStdString(readDocument(bytesOf(path), warnings)->lesson->bytes);
    for (const QString& line : prose.split('\n'))
      QVERIFY2(!line.startsWith("- [x]") || line.contains("[["), qPrintable(line));
    for (const char* exempt : {R"((?s)```.*?```)", R"((?m)^(@|  |- \[ \]).*$)",
                               R"(\[\[.*? \| .*?\]\]+)", R"(`[a-z]+\.\d+`)"})
      prose.remove(QRegularExpression(exempt));
    const QRegularExpressionMatch loose =
        QRegularExpression(
            R"(.*(\d|\b(three|four|five|six|seven|eight|nine|ten)\b|`[a-z]+\.[a-z]+-).*)",
            QRegularExpression::CaseInsensitiveOption)
            .match(prose);
    QVERIFY2(!loose.hasMatch(), qPrintable(loose.captured()));
  }

  void eachAsksThenLetsTheStudentTryAndMeasure_data() { addLessons(); }
  void eachAsksThenLetsTheStudentTryAndMeasure() {
    QFETCH(QString, path);
    std::vector<Diagnostic> warnings;
    const Lesson lesson = *readLesson(*readDocument(bytesOf(path), warnings)->lesson, warnings);
    QVERIFY(!lesson.text.summary.empty());
    QVERIFY(std::ranges::any_of(lesson.text.pages,
                                [](const auto& page) { return page.choices.size() > 1; }));
    QVERIFY(std::ranges::all_of(lesson.text.pages,
                                [](const auto& page) { return page.opening.cue.has_value(); }));
    QVERIFY(std::ranges::any_of(lesson.cues, [](const Cue& cue) { return !cue.whatIf.empty(); }));
    QVERIFY(std::ranges::any_of(lesson.cues,
                                [](const Cue& cue) { return cue.run != Cue::Run::Nothing; }));
  }

  void aFalseClaimIsFound_data() {
    QTest::addColumn<QString>("line");
    QTest::addColumn<QString>("fault");
    const auto row = [](const char* line, const char* fault) {
      QTest::newRow(line) << line << fault;
    };
    row("[[Two | kernels]] [[4 KiB | bytes x]] [[1,024 | elements x]]", "");
    row("[[three | kernels]]", "says 'three', but 'kernels' gives 2");
    row("[[two | kernels at last]]", "gives 1");
    row("[[two | kernels at last with apart]]", "");
    row("[[40 KiB | bytes x]]", "gives 4.00 KiB");
    row("[[apart | fused exp,neg = no]]", "gives yes");
    row("[[24 | line x]]", "says '24'");
    row("[[`f32[1024]` | line x]] [[so | line x = f32[1024]]]", "");
    row("[[fusion.slower | rule exp at priority-fusion]]", "fusion.fused");
    row("[[1 | kernls]]", "did you mean 'kernels'");
    row("[[1 | bytes]]", "takes 1 name");
    row("[[1 | bytes y]]", "no instruction is called 'y'");
    row("[[1 | kernels at fusion]]", "no step 'fusion'");
    row(R"(@show {"select": ["nothing"]})", "no instruction called nothing");
  }

  void aFalseClaimIsFound() {
    QFETCH(QString, line);
    QFETCH(QString, fault);
    const QStringList faults = faultsOf(R"(hloscope session 1
=== m.hlo
HloModule m
ENTRY e {
  x = f32[1024] parameter(0)
  exp = f32[1024] exponential(x)
  ROOT neg = f32[1024] negate(exp)
}
=== lesson.md
# Title
@what-if apart {"overrides": [{"veto": ["exp", "neg"]}]}
## Page
)" + line.toStdString() + "\n=== end\n");
    QVERIFY2(faults.size() == (fault.isEmpty() ? 0 : 1), qPrintable(faults.join('\n')));
    if (!fault.isEmpty())
      QVERIFY2(faults[0].startsWith("line 13: ") && faults[0].contains(fault),
               qPrintable(faults[0]));
  }
};

}  // namespace hloscope::document

HLOSCOPE_SUITE(hloscope::document::LessonsTest)
#include "lessons_test.moc"
