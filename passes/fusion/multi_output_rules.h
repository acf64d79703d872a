#pragma once

#include <optional>
#include <unordered_map>

#include "passes/fusion/reachability.h"
#include "passes/gate.h"

namespace hloscope {

// 2 for a multi-output fusion, 1 for another fusion and 0 for a bare instruction.
int fusionRank(const Module& module, const Instruction& instruction);

// Why multi-output fusion must not merge two instructions. Each check returns the first rule that
// refuses, or nothing.
class MergeRules {
 public:
  using Refusal = std::optional<Decision>;

  MergeRules(const Editor& editor, Reachability& reachability)
      : editor_(editor), module_(editor.module()), reachability_(reachability) {}

  Refusal checkSibling(InstrId id);
  // Of two that have both passed checkSibling.
  Refusal checkSiblings(InstrId anchor, InstrId partner);
  Refusal checkProducer(InstrId producer, InstrId consumer);

  const Shape& loopShape(InstrId id);

  // The instruction has been changed by a merge.
  void forget(InstrId id) { kernels_.erase(id); }

 private:
  // What it takes a walk over a fusion's body to find out.
  struct Kernel {
    InstrId hero;
    int64_t instructions = 0, sharedBytes = 0, reductions = 0;
    InstrId reordering = InstrId::None;  // a copy, or a transpose that moves elements
  };

  const Kernel& kernel(InstrId id);
  bool isFusibleRoot(InstrId id);
  Refusal checkPair(InstrId first, InstrId second);
  Refusal checkBudget(InstrId first, InstrId second);

  const Editor& editor_;
  const Module& module_;
  Reachability& reachability_;
  std::unordered_map<InstrId, Kernel> kernels_;
};

// Refuses a producer whose code the consumer's kernel would have to repeat too often.
std::optional<Decision> checkCodeDuplication(const Editor& editor, InstrId producer,
                                             InstrId consumer);

}  // namespace hloscope
