#include "passes/pipeline.h"
#include "tests/gpu/agreement.h"
#include "tests/support/fixtures.h"
#include "tests/support/random_module.h"
#include "tests/support/suite.h"

using namespace hloscope;
using namespace hloscope::test;

class RandomModulesTest : public QObject {
  Q_OBJECT

 private slots:
  void kernelsOfThePipelineAgreeWithTheInterpreter_data() {
    QTest::addColumn<bool>("wide");
    QTest::newRow("plain") << false;
    QTest::newRow("wide") << true;
  }

  // HLOSCOPE_SEEDS=2000 makes it a long run.
  void kernelsOfThePipelineAgreeWithTheInterpreter() {
    QFETCH(const bool, wide);
    const int seeds = std::max(qEnvironmentVariableIntValue("HLOSCOPE_SEEDS"), 25);
    for (int seed = qEnvironmentVariableIntValue("HLOSCOPE_FIRST_SEED"); seed < seeds; ++seed) {
      const std::string text =
          wide ? wideModule(seed, {.exoticTypes = false, .linearAlgebra = false, .rareOps = false})
               : randomModule(seed);
      const ModulePtr given = parse(text);
      const auto fused = runPipeline(given);
      HLOSCOPE_VERIFY_OK(fused);
      for (const gpu::Target target : compiledTargets()) {
        const std::string problem =
            disagreement(*given, **fused, target, wide ? std::nullopt : std::optional(1e-4));
        QVERIFY2(problem.empty(), fmt::format("seed {}: {}\n{}", seed, problem, text).c_str());
      }
    }
  }
};

HLOSCOPE_SUITE(RandomModulesTest)
#include "random_modules_test.moc"
