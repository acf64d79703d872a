#include "passes/fusion/reachability.h"

#include <algorithm>
#include <queue>

namespace hloscope {

Reachability::Reachability(const Editor& editor, std::span<const CompId> computations)
    : editor_(editor) {
  int64_t next = 0;
  for (const CompId computation : computations)
    for (const InstrId id : postOrder(editor.module(), computation))
      if (editor[id].op != Op::GetTupleElement || !editor[id].controlPredecessors.empty())
        node(id).position = next++;
}

Reachability::Node& Reachability::node(InstrId id) {
  if (indexOf(id) >= nodes_.size()) nodes_.resize(editor_.module().idLimit());
  return nodes_[indexOf(id)];
}

int64_t Reachability::position(InstrId id) {
  while (node(id).position < 0 && !editor_[id].operands.empty()) id = editor_[id].operands[0];
  return node(id).position;
}

// Whether the current search sees it for the first time.
bool Reachability::enter(InstrId id, InstrId cameFrom) {
  if (std::exchange(node(id).search, searches_) == searches_) return false;
  node(id).cameFrom = cameFrom;
  return true;
}

std::vector<InstrId> Reachability::successors(InstrId id) const {
  std::vector<InstrId> next(editor_.users(id).begin(), editor_.users(id).end());
  std::ranges::copy(editor_.controlSuccessors(id), std::back_inserter(next));
  return next;
}

std::vector<InstrId> Reachability::findPath(InstrId from, InstrId to) {
  return search(from, to, true);
}

std::vector<InstrId> Reachability::findDetour(InstrId from, InstrId to) {
  return search(from, to, false);
}

std::vector<InstrId> Reachability::search(InstrId from, InstrId to, bool allowDirect) {
  ++searches_;
  const int64_t limit = position(to);
  // Nearest to the goal first: in a training step that jumps straight to the backward pass.
  std::priority_queue<std::pair<int64_t, InstrId>> frontier;
  if (position(from) <= limit) frontier.emplace(0, from);
  while (!frontier.empty()) {
    const InstrId at = frontier.top().second;
    frontier.pop();
    for (const InstrId next : successors(at)) {
      if (next != to) {
        if (position(next) <= limit && enter(next, at)) frontier.emplace(position(next), next);
      } else if (allowDirect || at != from) {
        std::vector<InstrId> path{to, at};
        while (path.back() != from) path.push_back(node(path.back()).cameFrom);
        std::ranges::reverse(path);
        return path;
      }
    }
  }
  return {};
}

// What `start` reaches, or is reached from, before the position of `end`; in order.
std::vector<InstrId> Reachability::collectBetween(InstrId start, InstrId end, bool forwards) {
  ++searches_;
  const int64_t limit = position(end);
  std::vector<InstrId> found, pending{start};
  while (!pending.empty()) {
    const Instruction& at = editor_[pending.back()];
    pending.pop_back();
    std::vector<InstrId> neighbours = forwards ? successors(at.id) : at.operands;
    if (!forwards) std::ranges::copy(at.controlPredecessors, std::back_inserter(neighbours));
    for (const InstrId next : neighbours) {
      if (!(forwards ? position(next) < limit : position(next) > limit) || !enter(next, at.id))
        continue;
      pending.push_back(next);
      if (node(next).position >= 0) found.push_back(next);
    }
  }
  std::ranges::sort(found, {}, [&](InstrId id) { return position(id); });
  return found;
}

// Pearce and Kelly's update: the instructions that are in the way share out the positions that
// they already have, with what the later one needs first and what needs the earlier one last.
void Reachability::prepareMerge(InstrId a, InstrId b) {
  if (position(a) > position(b)) std::swap(a, b);
  std::vector<InstrId> moved = collectBetween(b, a, false);
  moved.insert(moved.end(), {a, b});
  std::ranges::copy(collectBetween(a, b, true), std::back_inserter(moved));
  std::vector<int64_t> places(moved.size());
  std::ranges::transform(moved, places.begin(), [&](InstrId id) { return position(id); });
  std::ranges::sort(places);
  for (size_t i = 0; i < moved.size(); ++i) node(moved[i]).position = places[i];
}

void Reachability::inherit(InstrId heir, InstrId old) {
  const int64_t place = node(old).position;
  node(heir).position = place;
}

}  // namespace hloscope
