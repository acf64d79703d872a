#include "app/document/what_if_steps.h"

#include <algorithm>

#include "passes/pipeline.h"

namespace hloscope {
namespace {

using views::PairOverride;

// The default pipeline's table, cut down and reordered. Unlike a list for --passes, it still
// simplifies to a fixed point, for which those passes must stand together.
std::vector<Pass> passTable(const views::WhatIf& whatIf) {
  if (!whatIf.passes) return {allPasses().begin(), allPasses().end()};
  std::vector<Pass> table;
  bool looped = false;
  for (const std::string& name : *whatIf.passes) {
    const auto found = std::ranges::find(allPasses(), name, &Pass::name);
    if (found == allPasses().end()) continue;
    Pass pass = *found;
    if (pass.group == kSimplification && std::exchange(looped, true) &&
        table.back().group != kSimplification)
      pass.group = "simplification, once";
    table.push_back(pass);
  }
  return table;
}

class WhatIfSteps final : public StepSource {
 public:
  WhatIfSteps(std::function<ModulePtr()> input, views::WhatIf whatIf)
      : input_(std::move(input)), whatIf_(std::move(whatIf)), table_(passTable(whatIf_)) {}

  Origin origin() const override { return Origin::Hloscope; }

  StepPtr next() override {
    if (!std::exchange(started_, true)) return start();
    return passes_ ? passes_->next() : nullptr;
  }

 private:
  StepPtr start() {
    const ModulePtr module = input_();
    if (!module) return nullptr;
    Step first = *inputStep(module);
    if (module->header.verified) {
      // All else that could be wrong with the options has been left out of them.
      passes_ = makePipeline(module, optionsFor(*module, first.notes), table_).value();
      passes_->next();
    }
    return std::make_shared<const Step>(std::move(first));
  }

  // The text may have been edited or reloaded since the wishes were made.
  PipelineOptions optionsFor(const Module& module, std::vector<std::string>& notes) const {
    PipelineOptions options;
    if (const Result<Device> device = findDevice(whatIf_.device))
      options.device = *device;
    else
      notes.push_back(fmt::format("Estimates are for the {}: {}.", options.device.name,
                                  device.error().message));
    for (const PairOverride& wish : whatIf_.overrides) {
      const bool veto = wish.kind == PairOverride::Veto;
      const std::string& sought = module.findInstruction(wish.first) ? wish.second : wish.first;
      if (module.findInstruction(sought))
        options.overrides.push_back(
            {veto ? Override::Veto : Override::Force, wish.first, wish.second});
      else
        notes.push_back(fmt::format("The {} {}, {} no longer matches: no instruction is called {}.",
                                    veto ? "veto" : "force", wish.first, wish.second, sought));
    }
    return options;
  }

  std::function<ModulePtr()> input_;
  views::WhatIf whatIf_;
  std::vector<Pass> table_;  // the pipeline points into it
  std::unique_ptr<StepSource> passes_;
  bool started_ = false;
};

}  // namespace

std::unique_ptr<StepSource> makeWhatIfSteps(std::function<ModulePtr()> start,
                                            views::WhatIf whatIf) {
  return std::make_unique<WhatIfSteps>(std::move(start), std::move(whatIf));
}

}  // namespace hloscope
