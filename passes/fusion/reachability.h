#pragma once

#include <span>
#include <vector>

#include "core/ir/editor.h"

namespace hloscope {

// Answers whether a path of operand and control edges joins two instructions. It keeps a
// topological order through merges, and searches only between the two positions.
class Reachability {
 public:
  Reachability(const Editor& editor, std::span<const CompId> computations);

  // A path from the first to the second, both included, or else empty.
  std::vector<InstrId> findPath(InstrId from, InstrId to);
  // The same, but by way of some other instruction.
  std::vector<InstrId> findDetour(InstrId from, InstrId to);

  // Call this before merging two instructions that have no detour between them. Afterwards the
  // position of either is right for the merged instruction.
  void prepareMerge(InstrId a, InstrId b);
  // A new instruction has taken the place of an old one.
  void inherit(InstrId heir, InstrId old);

 private:
  struct Node {
    // Negative for an instruction that goes wherever its first operand does: a get-tuple-element,
    // or anything that a merge has added behind a fusion.
    int64_t position = -1;
    int64_t search = 0;  // the last one to have seen it
    InstrId cameFrom = InstrId::None;
  };

  Node& node(InstrId id);
  int64_t position(InstrId id);
  bool enter(InstrId id, InstrId cameFrom);
  std::vector<InstrId> successors(InstrId id) const;
  std::vector<InstrId> search(InstrId from, InstrId to, bool allowDirect);
  std::vector<InstrId> collectBetween(InstrId start, InstrId end, bool forwards);

  const Editor& editor_;
  std::vector<Node> nodes_;
  int64_t searches_ = 0;
};

}  // namespace hloscope
