#pragma once

#include <QString>
#include <array>
#include <unordered_set>
#include <vector>

#include "views/common/comparison.h"
#include "views/graph/scene_options.h"

namespace hloscope::views {

// Which instructions of one side a focus, or "only what changed", leaves in the picture.
class Narrowing {
 public:
  CompId top = CompId::None;           // the computation to draw; None if nothing is left
  std::unordered_set<InstrId> opened;  // the callers to open on the way to what matters
  std::vector<bool> dead;              // by id
  QString note;

  // Those of the computation, in an order that scheduling does not change.
  std::vector<InstrId> shownIn(const Module& module, CompId computation) const;
  int64_t countIn(const Module& module, CompId computation) const;

  // Hides the rest of this instruction's computation, unless they are shown too.
  void show(const Instruction& instruction);
  bool shows(InstrId id) const { return shown_.contains(id); }

 private:
  std::unordered_set<InstrId> shown_;
  std::unordered_set<CompId> narrowed_;
};

// By side.
std::array<Narrowing, 2> narrow(const Comparison& comparison, const SceneOptions& options);

// The instruction, then the call around it, and so on up to the entry. `callers` is findCallers().
std::vector<InstrId> wayUp(const Module& module, const std::vector<std::vector<InstrId>>& callers,
                           InstrId id);

}  // namespace hloscope::views
