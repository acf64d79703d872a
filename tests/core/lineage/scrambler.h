#pragma once

#include <random>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/timeline/step.h"

namespace hloscope::test {

// Writes the steps of our pipeline as XLA would have dumped them. XLA never moves or retypes an
// instruction: it makes another, under a name that it has not used before. So a name lasts only
// while the instruction keeps its computation, opcode, dimensions and attributes.
class Scrambler {
 public:
  enum class Renaming : uint8_t {
    AsNeeded,
    Everything,  // as rename-instructions does, and a round trip through MLIR
    LoopBodies,  // as simplify-while-loops does, which clones what it changes
  };

  explicit Scrambler(uint32_t seed) : random_(seed) {}

  // The text of the next snapshot.
  std::string write(const Module& module, Renaming renaming = Renaming::AsNeeded);
  // Our id for a name in any snapshot so far.
  InstrId idOf(const std::string& name) const { return ids_.at(name); }

 private:
  struct Disguise {
    std::string name;
    bool hasMetadata = true;
  };

  bool keepsName(const Instruction& is) const;
  void rename(const Instruction& is);
  std::string fresh(std::string_view stem);

  std::mt19937 random_;
  Module last_;
  std::unordered_map<InstrId, Disguise> disguises_;
  std::unordered_map<CompId, std::string> computationNames_;
  std::unordered_map<std::string, InstrId> ids_;
  std::unordered_map<std::string, int64_t> counters_;
};

}  // namespace hloscope::test
