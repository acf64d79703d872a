#include <QProcess>
#include <QTemporaryDir>

#include "core/support/files.h"
#include "gpu/compile/compiler.h"
#include "gpu/runtime/cuda/toolkit.h"
#include "passes/pipeline.h"
#include "tests/gpu/agreement.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

using namespace hloscope;
using namespace hloscope::test;

namespace {

std::string ptxOf(const std::string& path) {
  std::string all;
  const auto kernels = gpu::compileKernels(*parseFile(path), h100(), gpu::KernelLanguage::Ptx);
  for (const auto& kernel : kernels.value()) all += kernel.text;
  return all;
}

}  // namespace

class WorkloadsTest : public QObject {
  Q_OBJECT

  static void eachWorkload() {
    QTest::addColumn<Workload>("workload");
    for (const Workload& workload : workloads()) QTest::newRow(workload.name.c_str()) << workload;
  }

 private slots:
  void giveXlasOutputs_data() { eachWorkload(); }

  void giveXlasOutputs() {
    QFETCH(const Workload, workload);
    const ModulePtr given = parseFile(workload.path("small.hlo"));
    const auto fused = runPipeline(given);
    HLOSCOPE_VERIFY_OK(fused);
    const auto bare = runPipeline(given, {.passes = std::vector<std::string>{"call-inlining"}});
    HLOSCOPE_VERIFY_OK(bare);
    std::vector runs{std::pair{given, gpu::Target::Interpreter}, {*bare, gpu::Target::Host}};
    for (const gpu::Target target : compiledTargets()) runs.emplace_back(*fused, target);
    for (const auto& [module, target] : runs) {
      const auto result = gpu::run(
          *module,
          {.target = target, .inputs = workload.inputs(*given), .wantOutputs = true, .repeats = 2});
      HLOSCOPE_VERIFY_OK(result);
      QCOMPARE(
          test::mismatch(result->outputs, workload.outputs(*given), workload.rtol, workload.atol),
          "");
      QCOMPARE(result->timings.total.has_value(),
               target == gpu::Target::Host || target == gpu::Target::Cuda);
    }
  }

  void assembleWithoutSpills_data() { eachWorkload(); }

  void assembleWithoutSpills() {
    const auto ptxas = gpu::findToolkitFile("ptxas");
    if (!ptxas) QSKIP("the CUDA toolkit is not installed");
    QFETCH(const Workload, workload);
    const auto module = runPipeline(parseFile(workload.path("full.hlo")));
    HLOSCOPE_VERIFY_OK(module);
    const auto kernels = gpu::compileKernels(**module, h100(), gpu::KernelLanguage::Ptx);
    HLOSCOPE_VERIFY_OK(kernels);
    QVERIFY(!kernels->empty());
    const QTemporaryDir folder;
    for (const auto& [name, text] : *kernels) {
      const QString path = folder.filePath(name.c_str());
      HLOSCOPE_VERIFY_OK(writeFile(path.toStdString(), text));
      QProcess assembler;
      assembler.start(ptxas->c_str(), {"-arch=sm_90", "--warn-on-spills", "--warning-as-error",
                                       path, "-o", path + ".cubin"});
      QVERIFY(assembler.waitForFinished());
      QVERIFY2(assembler.exitCode() == 0, assembler.readAllStandardError());
    }
  }

  void gpuKernelsUseWideLoadsAndShuffles() {
    const QString rows = ptxOf(sourcePath("tests/gpu/kernels/sibling_reductions.hlo")).c_str();
    QVERIFY(rows.contains("ld.global.nc.v2.f32"));  // the rows' length is 2 modulo 4
    QVERIFY(rows.contains("shfl.sync.bfly"));
    const QString loop = ptxOf(sourcePath("tests/gpu/kernels/stencil.hlo")).c_str();
    QVERIFY(loop.contains("ld.global.nc.v4.f32"));
    QVERIFY(loop.contains("st.global.v4.f32"));
  }
};

HLOSCOPE_SUITE(WorkloadsTest)
#include "workloads_test.moc"
