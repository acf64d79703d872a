#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/ir/editor.h"
#include "core/timeline/step.h"
#include "passes/pipeline.h"

namespace hloscope {

Decision yes(const Rule& rule, std::vector<InstrId> instructions, std::vector<Fact> facts = {},
             std::vector<InstrId> evidence = {});
Decision no(const Rule& rule, std::vector<InstrId> instructions, std::vector<Fact> facts = {},
            std::vector<InstrId> evidence = {});

Fact opcodeFact(const Instruction& instruction, std::string_view name = "opcode");
Fact shapeFact(const Shape& shape, std::string_view name = "shape");

inline constexpr Rule kOutOfFuel{"pipeline.out-of-fuel",
                                 "The rewrite of {*} passed every rule, but the fuel is spent."};

// One run of one pass. The pass decides; the gate records each decision, has the last word on
// whether a rewrite happens, and turns the outcome into a Step.
class Gate {
 public:
  // Spends from the fuel in `options`, which later runs go on to use.
  Gate(std::string_view pass, ModulePtr module, PipelineOptions& options);

  const Module& module() const { return editor_.module(); }
  // Change the module only inside the `apply` of a rewrite.
  Editor& editor() { return editor_; }
  const PipelineOptions& options() const { return options_; }

  // Records a decision that changes nothing by itself: a refusal, or one line of a trace.
  void note(Decision decision);

  // Records the decision, and if it is a yes that may go ahead, calls `apply` as one rewrite.
  bool rewrite(Decision decision, const std::function<void()>& apply,
               const Rule& outOfFuel = kOutOfFuel);

  // For a pass that is a single rewrite, and notes its decisions as it goes. It costs no fuel if
  // `apply` turns out to change nothing.
  void rewriteWhole(const std::function<void()>& apply);

  // Fails the step for this reason. The module stays as it was.
  void fail(Decision reason);
  bool failed() const { return step_.failure.has_value(); }

  // Verifies the result. The gate is of no use afterwards.
  StepPtr finish(std::string group);

 private:
  // Whatever overrules a pass belongs here.
  Decision review(Decision decision, const Rule& outOfFuel) const;
  bool hasFuel() const;
  void endRewrite();
  void keepTransients();

  PipelineOptions& options_;
  Editor editor_;
  Step step_;
};

}  // namespace hloscope
