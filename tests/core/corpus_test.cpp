#include <QDirIterator>
#include <QJsonDocument>
#include <QJsonObject>

#include "core/support/files.h"
#include "core/text/parser.h"
#include "core/text/printer.h"
#include "tests/core/modules.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

using namespace hloscope;
using namespace hloscope::test;

namespace {

QString sharedPath(const QString& relative) {
  return QString::fromStdString(sourcePath("../shared/")) + relative;
}

std::string sharedText(const QString& relative) {
  return readFile(sharedPath(relative).toStdString()).value();
}

QJsonObject sharedIndex(const QString& folder) {
  return QJsonDocument::fromJson(QByteArray::fromStdString(sharedText(folder + "/index.json")))
      .object();
}

bool printsStably(const Module& module) {
  const std::string printed = printModule(module);
  const Result<Module> again = parseModule(printed);
  return again && printModule(*again) == printed;
}

}  // namespace

// The modules in ../shared, which is no part of the repository.
class CorpusTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() {
    if (!QFileInfo::exists(sharedPath("workloads"))) QSKIP("there is no ../shared");
  }

  void whatXlaPrintedLoadsAndPrintsStably() {
    for (const char* folder : {"workloads", "spec/cases", "dialects"}) {
      QDirIterator files(sharedPath(folder), {"*.hlo"}, QDir::Files, QDirIterator::Subdirectories);
      QVERIFY(files.hasNext());
      while (files.hasNext()) {
        const std::string path = files.next().toStdString();
        const LoadedModule loaded = loadModule(readFile(path).value());
        for (const Diagnostic& diagnostic : loaded.diagnostics)
          QFAIL(formatDiagnostic(path, diagnostic).c_str());
        QVERIFY2(printsStably(*loaded.module), path.c_str());
      }
    }
  }

  void xlasOwnTestFilesParseToItsInstructionCounts() {
    // Unbounded dimensions, buffer types, instructions as operands, and one value for an array.
    const QStringList unsupported{"custom_call.hlo",
                                  "import.hlo",
                                  "import_emit_stablehlo.127.hlo",
                                  "types.hlo",
                                  "generate_hlo_test_checks_test_input.03.hlo",
                                  "generate_hlo_test_checks_test_output.03.hlo",
                                  "matrix_einsum.01.hlo",
                                  "matrix_einsum.02.hlo",
                                  "compute_cost_test.hlo"};
    const QJsonObject index = sharedIndex("public");
    for (const QString& file : index.keys()) {
      if (!file.endsWith(".hlo") || unsupported.contains(QFileInfo(file).fileName())) continue;
      const Result<Module> module = parseModule(sharedText("public/" + file));
      QVERIFY2(module && module->instructionCount() == index[file]["instructions"].toInt() &&
                   printsStably(*module),
               qPrintable(file));
    }
  }

  void wrongFilesAreRefusedAtTheirLine() {
    const QJsonObject index = sharedIndex("pasted");
    for (const QString& file : index.keys()) {
      if (index[file]["expect"] != "error") continue;
      const QString error = QString::fromStdString(firstError(sharedText("pasted/" + file)));
      QVERIFY2(error.startsWith(QString("%1:").arg(index[file]["line"].toInt())) &&
                   error.contains(index[file]["mentions"].toString(), Qt::CaseInsensitive),
               qPrintable(file + ": " + error));
    }
  }
};

HLOSCOPE_SUITE(CorpusTest)
#include "corpus_test.moc"
