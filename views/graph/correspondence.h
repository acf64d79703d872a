#pragma once

#include <unordered_map>
#include <vector>

#include "views/graph/scene.h"

namespace hloscope::views {

// How the instructions of a scene already drawn relate to those of one side of a comparison: by a
// diff, where one spans the two modules, and otherwise by what has both the same id and name.
class Correspondence {
 public:
  Correspondence(ScenePtr old, ComparisonPtr comparison, Side side);

  const Scene& old() const { return *old_; }
  // The old node that is the same instruction or group as this new one, or -1.
  int same(const SceneNode& node) const;
  // The old nodes that show what is in this new one, or what that was made from. Ascending.
  std::vector<int> sources(const SceneNode& node) const;
  // The new node that took over from an old one that has no same, or -1.
  int heir(const SceneNode& node, const Scene& scene) const;

 private:
  InstrId oldId(const Member& member) const;
  InstrId newId(const Member& member) const;

  ScenePtr old_;
  ComparisonPtr comparison_;
  Side side_;
  const Comparison* bridge_ = nullptr;  // has the two modules as its sides
  bool forward_ = true;                 // whether the old one is its side before
  // What an instruction before the bridge was replaced by, or made into.
  std::unordered_map<InstrId, InstrId> successors_;
};

// The nodes of two scenes, paired.
struct NodeMatch {
  std::vector<int> same;     // by new node: the old one that it is, or -1
  std::vector<int> targets;  // by old node: the new one that it is or went into, or -1
};

NodeMatch matchNodes(const ScenePtr& old, const Scene& scene);

}  // namespace hloscope::views
