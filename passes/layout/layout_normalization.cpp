// Rewrites operations to work on row-major arrays whose dimensions are in memory order, with
// bitcasts on the outside. Neighbours' bitcasts cancel, so afterwards an index says where an
// element is, and only a transpose moves data to another order.

#include <algorithm>
#include <map>
#include <tuple>

#include "core/analysis/kernel_shape.h"
#include "core/ir/other_dims.h"
#include "passes/computations.h"
#include "passes/passes.h"
#include "passes/rewriting.h"

namespace hloscope {
namespace {

const Rule kFree{"normalize.moves-nothing", Rule::Yes,
                 "A free reshape, transpose or copy becomes a `bitcast`, or nothing.",
                 "The {opcode} {0} from {from} to {to} leaves every element where it is, so it "
                 "needs no kernel."};
const Rule kMoves{
    "normalize.moves-data", Rule::Yes,
    "A reshape, transpose or copy that reorders memory becomes a `transpose` of row-major arrays.",
    "The {opcode} {0} from {from} to {to} reorders elements in memory, so it is "
    "spelt as a transpose of row-major arrays."};
const Rule kRowMajor{"normalize.row-major", Rule::Yes,
                     "An operation is rewritten to work on row-major arrays, in the same memory.",
                     "{0} now writes {from} as the row-major {to}, which is the same memory."};
const Rule kInPlace{"normalize.reduces-in-place", Rule::Yes,
                    "A reduction that is parallel in the layout that its input already has does "
                    "without the copy that layout assignment gave it.",
                    "{0} reads {1} where it lies, as {from}, since that is as fast as reading a "
                    "copy and saves making it."};
const Rule kKept{"normalize.kept", Rule::Trace,
                 "Products, calls and other operations keep their assigned layouts.",
                 "The {opcode} {0} keeps its layouts, and its result is {to}."};

// Dimensions from major to minor.
using Order = Dims;

Order memoryOrder(const Shape& shape) { return {shape.layout.rbegin(), shape.layout.rend()}; }

Order logicalOrder(const Shape& shape) { return memoryOrder(Shape::array(shape.type, shape.dims)); }

template <typename T>
std::vector<T> permuted(const std::vector<T>& values, const Order& order) {
  std::vector<T> result;
  if (!values.empty())
    for (const int64_t dim : order) result.push_back(values[dim]);
  return result;
}

int64_t positionIn(const Order& order, int64_t dim) {
  return std::ranges::find(order, dim) - order.begin();
}

Dims positionsIn(const Order& order, Dims dims) {
  for (int64_t& dim : dims) dim = positionIn(order, dim);
  return dims;
}

Dims sorted(Dims dims) {
  std::ranges::sort(dims);
  return dims;
}

Shape physicalShape(const Shape& shape) { return Shape::array(shape.type, shape.physicalDims()); }

bool onlyMovesData(const Instruction& instruction) {
  return instruction.op == Op::Reshape || instruction.op == Op::Transpose ||
         instruction.op == Op::Copy;
}

bool canNormalize(const Module& module, const Instruction& instruction) {
  switch (instruction.op) {
    case Op::Iota:
    case Op::Broadcast:
    case Op::Reshape:
    case Op::Transpose:
    case Op::Reverse:
    case Op::Slice:
    case Op::Pad:
    case Op::Concatenate:
    case Op::Reduce: return instruction.shape.isArray();
    case Op::DynamicSlice:
    case Op::DynamicUpdateSlice:
      // Old modules have one vector of start indices, which could not be reordered.
      return module[instruction.operands.back()].shape.isScalar();
    case Op::Fusion:
    case Op::Map: return false;
    default: return instruction.shape.isArray() && isElementwise(module, instruction);
  }
}

// The result keeps its layout, so at worst it is the far smaller array that gets transposed.
void skipCopy(Gate& gate, const Instruction& reduce) {
  Editor& editor = gate.editor();
  if (reduce.op != Op::Reduce || !reduce.shape.isArray() || !isPlain(editor, reduce.id)) return;
  const Instruction& copy = editor[reduce.operands[0]];
  if (copy.op != Op::Copy || !isPlain(editor, copy.id) || keepsPositions(gate.module(), copy))
    return;
  const Instruction& source = editor[copy.operands[0]];
  Instruction direct = reduce;
  direct.operands[0] = source.id;
  if (!isParallelReduction(gate.module(), direct)) return;
  gate.rewrite(yes(kInPlace, {reduce.id, source.id}, {shapeFact(source.shape, "from")}), [&] {
    editor.replaceOperand(reduce.id, copy.id, source.id);
    editor.removeIfUnused(copy.id);
  });
}

class Normalizer {
 public:
  explicit Normalizer(Gate& gate) : gate_(gate), editor_(gate.editor()) {}

  void visit(const Instruction& instruction) {
    if (!needsWork(instruction)) return;
    at_ = &instruction;
    gate_.rewrite(decide(instruction), [&] {
      if (onlyMovesData(instruction))
        replace(editor_, instruction.id, bitcast(movedData(instruction), instruction.shape));
      else
        normalizeInPlace(instruction);
      for (const InstrId id : std::exchange(bypassed_, {})) editor_.removeIfUnused(id);
    });
  }

 private:
  bool needsWork(const Instruction& instruction) const {
    const OpKind kind = facts(instruction.op).kind;
    if (kind == OpKind::Tuple || instruction.op == Op::Parameter ||
        instruction.op == Op::Constant || instruction.op == Op::Bitcast ||
        editor_.isUnused(instruction.id))
      return false;
    // In a scheduled module, a copy that changes nothing is there to make a second buffer.
    if (onlyMovesData(instruction) && keepsPositions(editor_.module(), instruction))
      return instruction.op != Op::Copy || !editor_.module().header.scheduled;
    return !instruction.shape.isRowMajor() ||
           std::ranges::any_of(instruction.operands,
                               [&](InstrId id) { return !editor_[id].shape.isRowMajor(); });
  }

  Decision decide(const Instruction& instruction) const {
    const Module& module = editor_.module();
    const Shape& shape = instruction.shape;
    if (!canNormalize(module, instruction) || !isPlain(editor_, instruction.id))
      return no(kKept, {instruction.id}, {opcodeFact(instruction), shapeFact(shape, "to")});
    if (!onlyMovesData(instruction))
      return yes(kRowMajor, {instruction.id},
                 {shapeFact(shape, "from"), shapeFact(physicalShape(shape), "to")});
    return yes(keepsPositions(module, instruction) ? kFree : kMoves, {instruction.id},
               {opcodeFact(instruction), shapeFact(module.operand(instruction, 0).shape, "from"),
                shapeFact(shape, "to")});
  }

  // Adds the instruction, unless this pass has already added its like.
  InstrId addOnce(Op op, Shape shape, InstrId operand, Dims dimensions = {}) {
    const auto [entry, isNew] = added_.try_emplace({operand, shape.dims, shape.layout, dimensions});
    if (isNew || !editor_.module().contains(entry->second))
      entry->second = editor_.add(
          at_->parent,
          makeOp(op, std::move(shape), {operand}, {.dimensions = std::move(dimensions)}), at_->id);
    return entry->second;
  }

  InstrId bitcast(InstrId value, const Shape& shape) {
    const InstrId given = value;
    while (editor_[value].op == Op::Bitcast && isPlain(editor_, value) &&
           editor_[editor_[value].operands[0]].shape.type == shape.type)
      value = editor_[value].operands[0];
    if (editor_[value].shape != shape)
      value = editor_[given].shape == shape ? given : addOnce(Op::Bitcast, shape, value);
    if (value != given) bypassed_.push_back(given);
    return value;
  }

  // A row-major array whose dimension i is dimension order[i] of `value`.
  InstrId view(InstrId value, const Order& order) {
    const Shape& shape = editor_[value].shape;
    const Shape result = Shape::array(shape.type, permuted(shape.dims, order));
    if (transposeIsFree(shape, result, order)) return bitcast(value, result);
    return addOnce(Op::Transpose, result, bitcast(value, physicalShape(shape)),
                   positionsIn(memoryOrder(shape), order));
  }

  // An array that has in its memory what the reshape, transpose or copy has in its own.
  InstrId movedData(const Instruction& instruction) {
    const InstrId source = instruction.operands[0];
    const Shape& shape = instruction.shape;
    if (keepsPositions(editor_.module(), instruction)) return source;
    if (instruction.op == Op::Copy) return view(source, memoryOrder(shape));
    if (instruction.op == Op::Transpose)
      return view(source, permuted(instruction.attrs.dimensions, memoryOrder(shape)));
    const InstrId flat = view(source, logicalOrder(editor_[source].shape));
    return view(bitcast(flat, Shape::array(shape.type, shape.dims)), memoryOrder(shape));
  }

  void normalizeInPlace(const Instruction& instruction) {
    Instruction next = instruction;
    Order order = memoryOrder(instruction.shape);
    if (instruction.op == Op::Reduce)
      order = normalizeReduce(next);
    else if (instruction.op == Op::Broadcast)
      normalizeBroadcast(next, order);
    else
      normalizeSameRank(next, order);
    next.shape = Shape::array(next.shape.type, permuted(next.shape.dims, order));
    const bool sameShape = next.shape == instruction.shape;
    const std::vector<InstrId> users(editor_.users(next.id).begin(), editor_.users(next.id).end());
    editor_.update(instruction.id, [&](Instruction& changed) { changed = std::move(next); });
    if (sameShape && std::ranges::is_sorted(order)) return;
    redirect(instruction.id, users,
             bitcast(view(instruction.id, positionsIn(order, memoryOrder(instruction.shape))),
                     instruction.shape));
  }

  // Like Editor::replaceUses, but spares the instructions that lead from `old` to `value`.
  void redirect(InstrId old, const std::vector<InstrId>& users, InstrId value) {
    for (const InstrId user : users) editor_.replaceOperand(user, old, value);
    if (editor_.isRoot(old)) editor_.setRoot(at_->parent, value);
  }

  // Returns the order in which the new reduce has the old one's result dimensions.
  Order normalizeReduce(Instruction& reduce) {
    const Shape& input = editor_[reduce.operands[0]].shape;
    const Dims kept = otherDims(input.rank(), reduce.attrs.dimensions);
    Order order = positionsIn(kept, memoryOrder(input));
    std::erase(order, std::ssize(kept));
    reduce.operands[0] = view(reduce.operands[0], memoryOrder(input));
    reduce.attrs.dimensions = sorted(positionsIn(memoryOrder(input), reduce.attrs.dimensions));
    return order;
  }

  void normalizeBroadcast(Instruction& broadcast, const Order& order) {
    const Dims placed = positionsIn(order, broadcast.attrs.dimensions);
    broadcast.attrs.dimensions = sorted(placed);
    broadcast.operands[0] = view(broadcast.operands[0], positionsIn(placed, sorted(placed)));
  }

  void normalizeSameRank(Instruction& next, const Order& order) {
    for (InstrId& operand : next.operands)
      if (editor_[operand].shape.rank() == next.shape.rank()) operand = view(operand, order);
    if (next.op == Op::DynamicSlice || next.op == Op::DynamicUpdateSlice) {
      const auto starts = next.operands.begin() + (next.op == Op::DynamicSlice ? 1 : 2);
      std::ranges::copy(permuted(std::vector(starts, next.operands.end()), order), starts);
    }
    Attributes& attrs = next.attrs;
    if (next.op == Op::Iota) attrs.number = positionIn(order, attrs.number);
    attrs.dimensions = sorted(positionsIn(order, attrs.dimensions));
    attrs.sliceSizes = permuted(attrs.sliceSizes, order);
    attrs.slice = permuted(attrs.slice, order);
    attrs.padding = permuted(attrs.padding, order);
  }

  Gate& gate_;
  Editor& editor_;
  const Instruction* at_ = nullptr;
  std::map<std::tuple<InstrId, Dims, Layout, Dims>, InstrId> added_;
  std::vector<InstrId> bypassed_;  // by the rewrite at hand, and so perhaps unused
};

}  // namespace

void normalizeLayouts(Gate& gate) {
  Normalizer normalizer(gate);
  for (const CompId computation : launchingComputations(gate.module())) {
    for (const InstrId id : postOrder(gate.module(), computation))
      if (gate.module().contains(id)) skipCopy(gate, gate.module()[id]);
    for (const InstrId id : postOrder(gate.module(), computation))
      normalizer.visit(gate.module()[id]);
  }
}

}  // namespace hloscope
