#include <algorithm>

#include "core/ir/other_dims.h"
#include "core/support/saturating.h"
#include "passes/layout/constraints.h"
#include "passes/layout/operations.h"

namespace hloscope::layout {
namespace {

const Rule kUseToDefinition{"layout.use-to-definition", Rule::Yes,
                            "An array is written as it is wanted.",
                            "{0} writes {what} as {layout}, which is how {1} wants it."};
const Rule kDefinitionToUse{"layout.definition-to-use", Rule::Yes,
                            "An array is read as it is written.",
                            "{0} reads {what} as {layout}, which is how {1} writes it."};
const Rule kReshapeIsFree{"layout.reshape-is-free", Rule::Yes,
                          "A reshape gets the layouts in which it moves nothing.",
                          "The reshape {0} moves no element if {what} is {layout}."};
const Rule kReshapeMovesData{
    "layout.reshape-moves-data", Rule::Trace,
    "No layout of a reshape's other side would leave the elements in place.",
    "Given that {what} is {layout}, no layout of its other side makes the reshape {0} free."};
const Rule kBroadcast{"layout.broadcast-follows-result", Rule::Yes,
                      "A broadcast's operand orders its dimensions as the result does.",
                      "The broadcast {0} reads in step with its writes, so {what} is {layout}."};
const Rule kReduceAlongRows{
    "layout.reduce-along-rows", Rule::Yes, "A reduction prefers its reduced dimensions minor.",
    "The reduction {0} is fastest over neighbours in memory, so {what} is {layout}."};
const Rule kConstantLiteral{
    "layout.constant-literal", Rule::Yes, "Nothing asks, so a constant keeps its layout.",
    "Nothing asks for a layout of the constant {0}, so {what} stays {layout}."};
const Rule kDefault{"layout.default", Rule::Yes, "Nothing asks, so the array is row-major.",
                    "Nothing asks for a layout of {0}, so {what} is row-major, {layout}."};

constexpr int64_t kWarpSize = 32;

Dims largerThanOne(Dims sizes) {
  std::erase(sizes, 1);
  return sizes;
}

Dims withoutOnes(Dims dims, const Dims& sizes) {
  std::erase_if(dims, [&](int64_t dim) { return sizes[dim] == 1; });
  return dims;
}

// The layout for `other` that a reshape of `known` reaches without moving an element.
std::optional<Layout> alignLayouts(const Dims& known, const Layout& layout, const Dims& other) {
  Layout aligned = rowMajor(std::ssize(other));
  if (layout == rowMajor(std::ssize(known)) || product(known) == 0) return aligned;
  const Dims memory = withoutOnes(layout, known);
  const Dims from = withoutOnes(rowMajor(std::ssize(known)), known);
  const Dims to = withoutOnes(aligned, other);
  // Pairs off the shortest runs of equal size, from the last dimension to the first, and notes
  // where in memory each run starts.
  Dims place(other.size(), std::ssize(memory));
  for (size_t i = 0, j = 0; i < from.size();) {
    const size_t start = i;
    const auto position = std::ranges::find(memory, from[i]) - memory.begin();
    for (int64_t left = known[from[i++]], right = 1; left != right;) {
      if (right < left) {
        place[to[j]] = position;
        right *= other[to[j++]];
      } else {
        const size_t next = position + (i - start);
        if (next >= memory.size() || memory[next] != from[i]) return std::nullopt;
        left *= known[from[i++]];
      }
    }
  }
  std::ranges::stable_sort(aligned, {}, [&](int64_t dim) { return place[dim]; });
  return aligned;
}

void spreadThroughReshape(Slots& slots, const Instruction& reshape, SlotId from, SlotId to) {
  if (to == kNoSlot) return;
  const Slot& known = slots[from];
  const Dims& operand = slots.module().operand(reshape, 0).shape.dims;
  if (auto layout = alignLayouts(known.shape->dims, known.layout, slots[to].shape->dims)) {
    const bool onlyOnes = largerThanOne(operand) == largerThanOne(reshape.shape.dims);
    // Offering it back to where it came from could only move dimensions of size 1.
    if (known.cause != to)
      slots.constrain(to, {kReshapeIsFree, std::move(*layout), false, onlyOnes, from});
  } else {
    slots.gate().note(
        no(kReshapeMovesData, {reshape.id},
           {{"what", slots.describe(from)}, {"layout", layoutToString(known.layout)}}));
  }
}

void spreadThroughReduce(Slots& slots, const Instruction& reduce, SlotId from) {
  const Shape& input = slots.module().operand(reduce, 0).shape;
  const Dims& reduced = reduce.attrs.dimensions;
  int64_t size = 1;
  for (const int64_t dim : reduced) size = saturatingMultiply(size, input.dims[dim]);
  if (reduce.shape.rank() < 2 || size == 0 || (size < kWarpSize && kWarpSize % size != 0)) return;
  const Dims kept = otherDims(input.rank(), reduced);
  Layout layout(reduced.rbegin(), reduced.rend());
  for (const int64_t dim : slots[from].layout) layout.push_back(kept[dim]);
  slots.constrain(slots.uses(reduce.id, 0)[0], {kReduceAlongRows, layout, false, false, from});
}

}  // namespace

void Target::spreadFromBuffer(Slots& slots, SlotId id) const {
  const Slot& buffer = slots[id];
  const Instruction& owner = slots.module()[buffer.owner];
  if (owner.op == Op::Reshape) spreadThroughReshape(slots, owner, id, slots.uses(owner.id, 0)[0]);
  if (owner.op == Op::Reduce) spreadThroughReduce(slots, owner, id);
  if (owner.op == Op::Broadcast)
    slots.constrain(slots.uses(owner.id, 0)[0],
                    {kBroadcast, broadcastOperandLayout(owner, buffer.layout), true, false, id});
  for (const SlotId use : buffer.uses) {
    if (slots[use].kind == Slot::Kind::Result) continue;
    const Instruction& user = slots.module()[slots[use].owner];
    // A send's data may be a tuple, and its other ends need to hear of it all the same.
    if (slots.module().operand(user, slots[use].operand).shape.isArray() || user.op == Op::Send)
      slots.constrain(use, {kDefinitionToUse, buffer.layout, false, true, id});
  }
}

void Target::spreadFromUse(Slots& slots, SlotId id) const {
  Target::spreadFromResult(slots, id);
  if (const Instruction& user = slots.module()[slots[id].owner]; user.op == Op::Reshape)
    spreadThroughReshape(slots, user, id, slots.buffers(user.id)[0]);
}

void Target::spreadFromResult(Slots& slots, SlotId id) const {
  slots.constrain(slots[id].buffer, {kUseToDefinition, slots[id].layout, false, true, id});
}

void spreadConstraints(Slots& slots, const Target& target) {
  while (const std::optional<SlotId> next = slots.takeWork()) {
    switch (slots[*next].kind) {
      case Slot::Kind::Buffer: target.spreadFromBuffer(slots, *next); break;
      case Slot::Kind::Use: target.spreadFromUse(slots, *next); break;
      case Slot::Kind::Result: target.spreadFromResult(slots, *next); break;
    }
  }
}

void addFallbacks(Slots& slots, const Target& target) {
  for (SlotId id = 0; id < slots.size(); ++id) {
    const Slot& slot = slots[id];
    if (slot.kind != Slot::Kind::Buffer || slot.filled()) continue;
    if (slots.module()[slot.owner].op == Op::Constant)
      slots.constrain(id, {kConstantLiteral, slot.shape->layout, false});
    else
      slots.constrain(id, {kDefault, rowMajor(slot.shape->rank()), false});
    spreadConstraints(slots, target);
  }
}

}  // namespace hloscope::layout
