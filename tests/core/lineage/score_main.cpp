// hloscope-score-lineage [--faults] FILE...: the figure that tests/bench/lineage.py reports.

#include <cstdio>

#include "core/load/load.h"
#include "tests/core/lineage/score.h"

using namespace hloscope;

int main(int argc, char** argv) {
  test::Score score;
  std::function<void(const std::string&)> complain;
  for (int at = 1; at < argc; ++at) {
    if (std::string_view(argv[at]) == "--faults") {
      complain = [](const std::string& fault) { fmt::print("{}\n", fault); };
      continue;
    }
    const Loaded loaded = loadFile(argv[at]);
    if (loaded.modules.empty() || !loaded.modules[0]->header.verified) {
      fmt::print(stderr, "{}: not a module that passes can take\n", argv[at]);
      return 1;
    }
    test::scoreLineage(loaded.modules[0], at, score, complain);
  }
  fmt::print("{}", toString(score));
  return test::meetsTarget(score.all()) && test::meetsTarget(score.allRewritten()) ? 0 : 1;
}
