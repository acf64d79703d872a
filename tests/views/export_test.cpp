#include <QRegularExpression>
#include <QTemporaryDir>

#include "tests/support/fixtures.h"
#include "tests/support/suite.h"
#include "tests/views/samples.h"
#include "tests/views/svg_text.h"
#include "views/export/image_file.h"
#include "views/export/key.h"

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
      QVERIFY(!texts.filter(QString::fromStdString(hostile + " · ")).empty());
    }
  }

  void theFooterSaysWhosePassesAndWhichDevice() {
    const auto step = compared(stepFrom(diamond(), fuseNegate));
    const QStringList texts = svgTexts(save({PictureKind::Graph, step, Sides::Both}, "diff.svg"));
    QVERIFY(texts.contains("Before by-hand") && texts.contains("After by-hand"));
    QVERIFY(texts.join(' ').endsWith("hloscope's passes, not XLA's · for NVIDIA H100"));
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

  void aHugePngSaysSoAndOffersAWayOut() {
    for (const QSizeF size : {QSizeF(13'000, 2'300'000), QSizeF(90'000, 90'000)}) {
      const Picture huge{{size}};
      const QSize pixels = pixelsOf(huge, pngScale(huge));
      QVERIFY(1.0 * pixels.width() * pixels.height() < 50e6 && pixels.height() < 32'767);
      QVERIFY(sizeWarning(huge).contains("SVG") && sizeWarning(huge).contains("focus"));
      QVERIFY(warningsOf(huge, ImageFormat::Svg, {}).empty());
      QVERIFY(toImage(huge, 1).error().message.starts_with("the picture is too large"));
    }
  }

  void aPngHasAnyScale() {
    const Picture blank{{{200, 100}}};
    QCOMPARE(toImage(blank, 0.35).value().size(), QSize(70, 35));
    QCOMPARE(toImage(blank, 7).value().size(), QSize(1400, 700));
  }

  void aBadPathIsAnError() {
    const Picture blank{{{10, 10}}};
    for (const char* name : {"a.gif", "missing/a.svg", "no-graph.dot"})
      QVERIFY(!savePicture(blank, folder_.filePath(name).toStdString()));
  }

  void anExportHasItsOwnTheme() {
    const ThemeScope window(darkTheme());
    PictureRequest request{.comparison = asGiven(diamond())};
    QCOMPARE(QImage(save(request, "light.png")).pixelColor(0, 0), lightTheme().paper);
    request.style.preset.dark = true;
    QCOMPARE(QImage(save(request, "dark.png")).pixelColor(0, 0), darkTheme().paper);
  }

  // Lightness is all that grey keeps, and what every kind of colour blindness keeps most of.
  void anyTwoFillsDifferInLightnessOrSymbol() {
    std::vector<Instruction> instructions;
    for (const Op op : {Op::Parameter, Op::Add, Op::Broadcast, Op::Transpose, Op::Dot, Op::Reduce,
                        Op::Fusion, Op::AllReduce, Op::While})
      instructions.push_back({.op = op});
    std::vector<Shade> byOp, categories, heats;
    for (const Instruction& each : instructions) byOp.push_back({.byOp = &each});
    for (int category = 0; category < kCategoryCount; ++category)
      categories.push_back({.category = category});
    for (const double heat : {0.0, 0.25, 0.5, 0.75, 1.0}) heats.push_back({.heat = heat});
    for (const Theme* its : {&lightTheme(), &darkTheme()}) {
      const ThemeScope scope(*its);
      for (const std::vector<Shade>* shades : {&byOp, &categories, &heats})
        for (const Shade& a : *shades)
          for (const Shade& b : *shades)
            QVERIFY(&a == &b || symbolOf(a) != symbolOf(b) ||
                    std::abs(qGray(colorOf(a).rgb()) - qGray(colorOf(b).rgb())) >= 25);
    }
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::ExportTest)
#include "export_test.moc"
