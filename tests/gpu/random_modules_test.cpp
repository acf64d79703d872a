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
  // HLOSCOPE_SEEDS=2000 makes it a long run.
  void kernelsOfThePipelineAgreeWithTheInterpreter() {
    const int seeds = std::max(qEnvironmentVariableIntValue("HLOSCOPE_SEEDS"), 40);
    for (int seed = 0; seed < seeds; ++seed) {
      const std::string text = randomModule(seed);
      const ModulePtr given = parse(text);
      const auto fused = runPipeline(given);
      HLOSCOPE_VERIFY_OK(fused);
      for (const gpu::Target target : {gpu::Target::Host, gpu::Target::Simt}) {
        const std::string problem = disagreement(*given, **fused, target, 1e-4);
        if (!problem.empty()) qWarning("%s", text.c_str());
        QVERIFY2(problem.empty(), fmt::format("seed {}: {}", seed, problem).c_str());
      }
    }
  }
};

HLOSCOPE_SUITE(RandomModulesTest)
#include "random_modules_test.moc"
