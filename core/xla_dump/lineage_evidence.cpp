#include "core/xla_dump/lineage_evidence.h"

#include <algorithm>
#include <array>

namespace hloscope::xla {
namespace {

bool reordersMemory(const Flow& flow, NodeId mover) {
  const Instruction& is = *flow[mover].instruction;
  const Shape& read = flow[flow.inputs(mover)[0]].instruction->shape;
  if (is.op == Op::Transpose && flow.verified())
    return !transposeIsFree(read, is.shape, is.attrs.dimensions);
  return is.op == Op::Copy || is.op == Op::Transpose;
}

// How many of its first operands the other reads too. Everything reads constants.
int countSharedInputs(const FlowMatch& match, NodeId old, NodeId node) {
  const Flow &a = match.before, &b = match.after;
  const auto firstTwo = [](std::span<const NodeId> all) {
    return all.first(std::min<size_t>(all.size(), 2));
  };
  return std::ranges::count_if(firstTwo(b.operands(node)), [&](NodeId now) {
    return !isCommonplace(b, now) &&
           std::ranges::any_of(firstTwo(a.operands(old)), [&](NodeId was) {
             return b.onlyMoves(node) ? a[was].value == b[now].value : a[was].work == b[now].work;
           });
  });
}

// What is known of how passes rewrite.
int weighHabits(const FlowMatch& match, const Candidate& candidate, NodeId node, Likeness like) {
  const Instruction &was = *match.before[candidate.node].instruction,
                    &is = *match.after[node].instruction;
  // A library call is the heir of its product, though it stands where the epilogue ended.
  if (is.op == Op::CustomCall && facts(was.op).kind == OpKind::Contraction)
    return 8 + 4 * countSharedInputs(match, candidate.node, node);
  // A rewrite makes the constants that it needs.
  if (isCommonplace(match.after, node) && !like.work)
    return candidate.lead == Lead::Rewrite ? 10 : 0;
  // A copy becomes a transpose, and what moves nothing a bitcast.
  if (match.after.onlyMoves(node) && like.work &&
      reordersMemory(match.before, candidate.node) == reordersMemory(match.after, node))
    return 4;
  return 0;
}

}  // namespace

bool isCommonplace(const Flow& flow, NodeId node) {
  if (flow[node].instruction->op == Op::Broadcast) node = flow.inputs(node)[0];
  return flow[node].instruction->op == Op::Constant || flow[node].instruction->op == Op::Iota;
}

Likeness compare(const FlowMatch& match, NodeId old, NodeId node) {
  const Flow &a = match.before, &b = match.after;
  const Instruction &was = *a[old].instruction, &is = *b[node].instruction;
  const std::string_view from = placeOf(was), to = placeOf(is);
  const bool opcode = was.opcode() == is.opcode(), moves = b.onlyMoves(node);
  return {.opcode = opcode,
          .value = opcode && a[old].value == b[node].value,
          .work = a[old].work == b[node].work && a.onlyMoves(old) == moves && (opcode || moves) &&
                  (was.shape.rank() == is.shape.rank() || !isCommonplace(b, node)),
          .place = !to.empty() && from == to,
          .otherPlace = !to.empty() && !from.empty() && from != to};
}

int weigh(const FlowMatch& match, const Candidate& candidate, NodeId node) {
  const NodeId old = candidate.node;
  const Instruction &was = *match.before[old].instruction, &is = *match.after[node].instruction;
  const Likeness like = compare(match, old, node);
  const bool placed = candidate.lead >= Lead::Behind, retired = match.retired[old];
  if ((was.op == Op::Parameter) != (is.op == Op::Parameter)) return 0;
  // What goes on being used can only have been cloned.
  if (!retired && !(like.value && (placed || like.place))) return 0;
  if (candidate.lead <= Lead::Nearby && isCommonplace(match.after, node) && match.after[node].live)
    return like.value ? 1 + like.place : 0;
  const int shared = countSharedInputs(match, old, node);
  if (candidate.lead <= Lead::Nearby && !like.work && !like.place && !like.opcode && shared == 0)
    return 0;
  constexpr std::array kForLead{8, 10, 14, 15, 16};
  return kForLead[static_cast<size_t>(candidate.lead)] + 6 * like.value + 10 * like.work +
         3 * like.opcode + 7 * like.place - 3 * like.otherPlace + 3 * shared + retired +
         (stemOf(was.name) == stemOf(is.name)) + (was.shape.dims == is.shape.dims) +
         weighHabits(match, candidate, node, like);
}

}  // namespace hloscope::xla
