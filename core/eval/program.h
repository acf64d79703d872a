#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "core/eval/interpreter.h"

namespace hloscope::eval {

// One computation, put in order for running. Values are named by their position in that order.
struct Routine {
  struct Step {
    const Instruction* instruction;
    std::vector<size_t> operands;
    std::vector<size_t> lastUses;  // the values that nothing after this step needs
  };

  std::vector<Step> steps;  // the last is the root
  // Whether it works only on scalars and element by element, and so can take arrays for them.
  bool isLanewise = true;
  int64_t peakBytes = 0;  // a lower bound, without the arguments
};

// The routines that a run needs. Making them finds whatever cannot run, before anything has.
class Program {
 public:
  Program(const Module& module, const EvalOptions& options) : module_(module), options_(options) {}

  Status add(CompId computation);
  // Adds its callees, and gives the bytes that running it takes besides its operands.
  Result<int64_t> add(const Instruction& instruction);

  const Routine& operator[](CompId computation) const { return routines_.at(computation); }

 private:
  Status checkSupported(const Instruction& instruction) const;
  Result<std::vector<InstrId>> neededInstructions(CompId computation) const;

  const Module& module_;
  const EvalOptions& options_;
  std::unordered_map<CompId, Routine> routines_;
};

// Refuses a run that needs more memory than this process can have.
Status checkFitsInMemory(int64_t bytes);

}  // namespace hloscope::eval
