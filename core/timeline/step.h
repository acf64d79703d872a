#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/ir/editor.h"
#include "core/timeline/decision.h"

namespace hloscope {

// The module after one pass, with how it got there. Step 0 is the module as given.
struct Step {
  std::string pass;      // "input" for step 0
  std::string pipeline;  // the group that the pass is listed under; empty for step 0
  ModulePtr before;      // the previous step's module; for step 0, its own
  ModulePtr module;      // the same pointer as `before` if nothing changed
  std::vector<Decision> decisions;
  std::vector<LineageLink> lineage;
  std::vector<Edit> edits;
  std::vector<size_t> rewriteEnds;  // for each rewrite, the number of edits made up to its end
  // Instructions that the pass both made and removed, which its decisions may still name.
  std::unordered_map<InstrId, InstructionPtr> transient;
  // Why the pass failed. The module is then as it was, and no step follows.
  std::optional<Error> failure;

  // The rest is for a snapshot of XLA's.
  std::string file;                // in the dump; empty if the snapshot is missing
  std::vector<std::string> notes;  // what is wrong with it, or what was inferred about it
  // Instructions that have the id of one in the step before only by a guess, ascending.
  std::vector<InstrId> guessed;

  bool changed() const { return module != before; }

  // The instruction after the pass, else before it, else as the pass last saw it; or null.
  const Instruction* find(InstrId id) const;
  std::string_view nameOf(InstrId id) const;
  std::string describe(const Decision& decision) const;

  // The module after only the first `rewrites` rewrites.
  Module replay(size_t rewrites) const;
};

using StepPtr = std::shared_ptr<const Step>;

StepPtr inputStep(ModulePtr module);

}  // namespace hloscope
