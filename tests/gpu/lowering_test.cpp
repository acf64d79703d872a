#include "passes/lowering/lowering.h"

#include "passes/pipeline.h"
#include "tests/gpu/agreement.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

using namespace hloscope;
using namespace hloscope::test;

class LoweringTest : public QObject {
  Q_OBJECT

 private slots:
  void runAsOrdinaryOps_data() {
    QTest::addColumn<QString>("body");
    QTest::newRow("annotations") << R"(
      a = f32[3,90] custom-call(x), custom_call_target="Sharding", sharding={replicated}
      b = f32[3,90]{0,1} custom-call(a), custom_call_target="LayoutConstraint"
      c = f32[3,90] negate(b))";
    QTest::newRow("top-k") << R"(
      best = (f32[3,5], s32[3,5]) custom-call(x), custom_call_target="__gpu$TopK")";
    QTest::newRow("keys") << R"(
      call = (f32[3,90], u8[64]) custom-call(x), custom_call_target="__cub$DeviceRadixSort", backend_config={"descending":true}
      keys = f32[3,90] get-tuple-element(call), index=0)";
    QTest::newRow("pairs") << R"(
      places = s32[3,90] iota(), iota_dimension=1
      call = (f32[3,90], s32[3,90], u8[64]) custom-call(x, places), custom_call_target="xla.gpu.ext.cub_sort_pairs"
      order = s32[3,90] get-tuple-element(call), index=1)";
  }

  void runAsOrdinaryOps() {
    QFETCH(const QString, body);
    const ModulePtr given = parse("HloModule m\nENTRY main {\n x = f32[3,90] parameter(0)" +
                                  body.toStdString() + "\n}");
    std::vector<Literal> inputs = randomArguments(*given, 1);
    for (int64_t i = 0; i < 20; ++i)
      inputs[0].setNumber(4 * i, i % 3 == 0 ? -0.0 : i % 3 == 1 ? 0.0 : NAN);
    const ModulePtr lowered = lowerForRunning(given);
    const auto fused = runPipeline(lowered);
    HLOSCOPE_VERIFY_OK(fused);
    for (const ModulePtr& module : {lowered, *fused})
      for (const gpu::Target target : compiledTargets())
        HLOSCOPE_VERIFY_EMPTY(disagreement(*given, *module, target, 0, inputs));
  }

  void batchNormsAreExpanded() {
    for (const char* type : {"f32", "bf16"}) {
      const ModulePtr given = parse(QString(R"(HloModule m
        ENTRY main {
          x = T[4,3,5]{0,2,1} parameter(0)
          dy = T[4,3,5] parameter(1)
          scale = T[3] parameter(2)
          offset = T[3] parameter(3)
          variance = T[3] exponential(scale)
          a = (T[4,3,5], T[3], T[3]) batch-norm-training(x, scale, offset), epsilon=0.01, feature_index=1
          b = T[4,3,5] batch-norm-inference(x, scale, offset, scale, variance), epsilon=0.01, feature_index=1
          c = (T[4,3,5], T[3], T[3]) batch-norm-grad(x, scale, offset, variance, dy), epsilon=0.01, feature_index=1
          all = tuple(a, b, c)
        })")
                                        .replace("T[", QString(type) + "[")
                                        .toStdString());
      const auto fused = runPipeline(lowerForRunning(given));
      HLOSCOPE_VERIFY_OK(fused);
      HLOSCOPE_VERIFY_EMPTY(disagreement(*given, **fused, gpu::Target::Host, std::nullopt));
    }
  }

  void fmaIsAProductAndASum() {
    const auto moduleWith = [](const std::string& result) {
      return parse(
          "HloModule m\nENTRY main {\n a = f32[9] parameter(0)\n b = f32[9] parameter(1)\n"
          " c = f32[9] parameter(2)\n y = f32[9] " +
          result + "\n}");
    };
    HLOSCOPE_VERIFY_EMPTY(disagreement(*moduleWith("add(f32[9] multiply(a, b), c)"),
                                       *lowerForRunning(moduleWith("fma(a, b, c)")),
                                       gpu::Target::Host, 1e-6));
  }
};

HLOSCOPE_SUITE(LoweringTest)
#include "lowering_test.moc"
