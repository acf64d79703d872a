#include <QRegularExpression>
#include <QTemporaryDir>

#include "tests/support/fixtures.h"
#include "tests/support/suite.h"
#include "tests/views/samples.h"
#include "tests/views/svg_text.h"
#include "views/export/image_file.h"

namespace hloscope::test {

using namespace views;

class ExportTest : public QObject {
  Q_OBJECT

  // Returns the file's path, or nothing if it was not written.
  QString save(const PictureRequest& request, const char* name) {
    const LayoutServicePtr service = layoutService();
    LayoutClient client(*service, {});
    const QString path = folder_.filePath(name);
    const Status saved = savePicture(composePicture(request, client).value(), path.toStdString());
    return saved ? path : QString();
  }

  QTemporaryDir folder_;

 private Q_SLOTS:
  void aGraphNamesEveryInstructionOfTheEntry() {
    std::vector<ModulePtr> modules{parse(chainText(400))};
    for (const Workload& workload : workloads())
      modules.push_back(parseFile(workload.path("full.hlo")));
    for (const ModulePtr& module : modules) {
      const QString text = svgTexts(save({.comparison = asGiven(module)}, "graph.svg")).join(' ');
      const QStringList words = text.split(QRegularExpression("[ ()#]"));
      for (const InstrId id : module->entry().instructions)
        QVERIFY2(words.contains((*module)[id].name.c_str()), (*module)[id].name.c_str());
    }
  }

  void hostileNamesStayText() {
    const std::string hostile = "]]><script a=\"&%1\">";
    const ModulePtr module = diamond();
    const auto step = compared(stepFrom(module, [&](Editor& editor) {
      fuseNegate(editor);
      editor.update(idOf(editor.module(), "fused"),
                    [&](Instruction& next) { next.name = hostile + "\x01"; });
      editor.setHeader({.name = hostile, .entry = module->header.entry});
    }));
    for (const PictureKind kind :
         {PictureKind::Graph, PictureKind::Fusions, PictureKind::Schedule, PictureKind::Timings}) {
      const QStringList texts = svgTexts(save({kind, step, Sides::Both}, "hostile.svg"));
      QVERIFY(texts.contains(QString::fromStdString(hostile + " ")));
      QVERIFY(texts.back().startsWith(QString::fromStdString(hostile)));
    }
  }

  void theFooterSaysWhosePasses() {
    const auto step = compared(stepFrom(diamond(), fuseNegate));
    const QStringList texts = svgTexts(save({PictureKind::Graph, step, Sides::Both}, "diff.svg"));
    QVERIFY(texts.contains("Before by-hand") && texts.contains("After by-hand"));
    QVERIFY(texts.back().contains("hloscope's passes, not XLA's"));
  }

  void unmeasuredTimesAreCalledEstimates() {
    const QStringList texts = svgTexts(save({PictureKind::Timings, asGiven(diamond())}, "t.svg"));
    QVERIFY(texts.front().contains("estimates only"));
    QVERIFY(texts.filter("Measured").empty());
  }

  void aPngHasThePictureInIt() {
    const QImage image(save({.comparison = asGiven(diamond())}, "graph.png"));
    int parameterPixels = 0;
    for (int y = 0; y < image.height(); y += 2)
      for (int x = 0; x < image.width(); x += 2)
        parameterPixels += image.pixel(x, y) == qRgb(0xff, 0xb7, 0x4d) ? 1 : 0;
    QVERIFY(parameterPixels > 1000);
  }

  void aHugePngIsShrunkWithAWarning() {
    for (const QSizeF size : {QSizeF(13'000, 2'300'000), QSizeF(90'000, 90'000)}) {
      const QSizeF pixels = size * pngScale(size);
      QVERIFY(pixels.width() * pixels.height() < 50e6 && pixels.height() < 32'767);
      QVERIFY(sizeWarning({size}, "a.png").contains("SVG"));
      QCOMPARE(sizeWarning({size}, "a.svg"), "");
    }
  }

  void aBadPathIsAnError() {
    const Picture blank{{10, 10}, [](QPainter&, double) {}};
    QVERIFY(!savePicture(blank, folder_.filePath("a.gif").toStdString()));
    QVERIFY(!savePicture(blank, folder_.filePath("missing/a.svg").toStdString()));
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::ExportTest)
#include "export_test.moc"
