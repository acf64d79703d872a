#include "passes/pipeline.h"

#include <algorithm>
#include <array>

#include "passes/passes.h"

namespace hloscope {
namespace {

struct Pass {
  std::string_view name;
  std::string_view group;
  void (*run)(Gate&);
  void (*runByDefault)(Gate&) = run;
};

constexpr std::string_view kSimplification = "simplification";

constexpr std::array kPasses{
    Pass{"call-inlining", "inlining", inlineCalls},
    Pass{"tuple-simplification", kSimplification, simplifyTuples},
    Pass{"algebraic-simplification", kSimplification, simplifyAlgebra},
    Pass{"slice-sinking", kSimplification, sinkSlices},
    Pass{"constant-folding", kSimplification, foldConstants},
    Pass{"cse", kSimplification, eliminateCommonSubexpressions},
    Pass{"dce", kSimplification, eliminateDeadCode},
    Pass{"layout-assignment", "layout", assignLayouts, assignLayoutsUnlessFinal},
    Pass{"layout-normalization", "layout", normalizeLayouts},
    Pass{"priority-fusion", "fusion", fuseByPriority},
    Pass{"multi-output-fusion", "fusion", fuseMultipleOutputs},
    Pass{"scheduling", "memory", schedule},
    Pass{"buffer-assignment", "memory", reportBufferAssignment},
};

// Real programs settle in three or four rounds. Stopping early only leaves some work undone.
constexpr int kMaxRounds = 16;

Result<const Pass*> findPass(std::string_view name) {
  for (const Pass& pass : kPasses)
    if (pass.name == name) return &pass;
  return fail("there is no pass called '{}'; the passes are: {}", name,
              fmt::join(passNames(), ", "));
}

class Pipeline final : public StepSource {
 public:
  Pipeline(ModulePtr module, std::vector<const Pass*> passes, PipelineOptions options)
      : module_(std::move(module)), passes_(std::move(passes)), options_(std::move(options)) {}

  Origin origin() const override { return Origin::Hloscope; }

  StepPtr next() override {
    if (!std::exchange(started_, true)) return inputStep(module_);
    if (position_ == passes_.size()) return nullptr;
    const Pass& pass = *passes_[position_];
    const bool repeats = isDefault() && pass.group == kSimplification;
    Gate gate(pass.name, module_, options_);
    (isDefault() ? pass.runByDefault : pass.run)(gate);
    StepPtr step = gate.finish(repeats ? fmt::format("{}, round {}", pass.group, round_)
                                       : std::string(pass.group));
    module_ = step->module;
    if (step->failure)
      position_ = passes_.size();
    else
      position_ = repeats ? nextInLoop(step->changed()) : position_ + 1;
    return step;
  }

 private:
  bool isDefault() const { return !options_.passes; }

  // The fixed point is reached once every pass of the loop has seen the module and left it alone,
  // which may be in the middle of a round.
  size_t nextInLoop(bool changed) {
    const auto inLoop = [](const Pass* pass) { return pass->group == kSimplification; };
    const size_t first = std::ranges::find_if(passes_, inLoop) - passes_.begin();
    const size_t count = std::ranges::count_if(passes_, inLoop);
    quietRuns_ = changed ? 0 : quietRuns_ + 1;
    if (quietRuns_ == count) return first + count;
    if (position_ + 1 < first + count || round_ == kMaxRounds) return position_ + 1;
    ++round_;
    return first;
  }

  ModulePtr module_;
  std::vector<const Pass*> passes_;
  PipelineOptions options_;
  bool started_ = false;
  size_t position_ = 0;
  int round_ = 1;
  size_t quietRuns_ = 0;
};

}  // namespace

std::vector<std::string_view> passNames() {
  std::vector<std::string_view> names(kPasses.size());
  std::ranges::transform(kPasses, names.begin(), &Pass::name);
  return names;
}

Result<std::unique_ptr<StepSource>> makePipeline(ModulePtr module, PipelineOptions options) {
  std::vector<const Pass*> passes;
  if (options.passes) {
    for (const std::string& name : *options.passes) passes.push_back(HLO_TRY(findPass(name)));
  } else {
    for (const Pass& pass : kPasses) passes.push_back(&pass);
  }
  for (const auto& [name, units] : options.fuel)
    if (!name.empty()) HLO_CHECK(findPass(name));
  return std::make_unique<Pipeline>(std::move(module), std::move(passes), std::move(options));
}

Result<ModulePtr> runPipeline(ModulePtr module, PipelineOptions options) {
  const std::unique_ptr<StepSource> source = HLO_TRY(makePipeline(module, std::move(options)));
  while (const StepPtr step = source->next()) {
    if (step->failure) return tl::unexpected(*step->failure);
    module = step->module;
  }
  return module;
}

}  // namespace hloscope
