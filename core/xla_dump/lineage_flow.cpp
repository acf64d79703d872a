#include "core/xla_dump/lineage_flow.h"

#include <algorithm>

#include "core/ir/hashing.h"

namespace hloscope::xla {
namespace {

// Shared computations that call each other can multiply out to any size. Real programs stay far
// below this many times their text.
constexpr double kLargestGrowth = 32;
constexpr double kAlwaysAffordable = 100'000;

uint64_t hashWork(const Instruction& instruction) {
  const Attributes& attrs = instruction.attrs;
  if (instruction.op == Op::Constant && instruction.shape.isScalar())
    return hashOperation(instruction);
  uint64_t hash =
      mixHash(static_cast<uint64_t>(instruction.op), static_cast<uint64_t>(instruction.shape.type));
  if (instruction.op == Op::Parameter) return mixHash(hash, attrs.number);
  uint64_t offset = 0;
  for (const SliceDim& dim : attrs.slice) offset += dim.start;
  hash = mixHash(mixHash(hash, instruction.shape.elementCount()), offset);
  return mixHash(hash, static_cast<uint64_t>(attrs.direction));
}

}  // namespace

Flow::Flow(const Module& module, const std::vector<InstrId>& kept)
    : module_(module),
      kept_(kept),
      order_(module.computations()),
      callSites_(module.computationLimit()),
      first_(module.idLimit(), kNoNode),
      latest_(module.idLimit(), kNoNode),
      roots_(module.computationLimit(), kNoNode) {
  planOpening();
  std::vector<bool> standsAlone(module.computationLimit());
  for (const CompId computation : order_)
    for (const InstrId id : module[computation].instructions)
      if (!opens(module[id], false))
        for (const CompId callee : module[id].callees) standsAlone[indexOf(callee)] = true;
  nodes_.reserve(module.instructionCount());
  for (const CompId computation : order_)
    if (standsAlone[indexOf(computation)] || callSites_[indexOf(computation)] == 0 ||
        computation == module.header.entry)
      roots_[indexOf(computation)] = addBody(computation, nullptr, false);
  root_ = roots_[indexOf(module.header.entry)];
  markLive();
}

void Flow::planOpening() {
  std::vector<double> sizes(module_.computationLimit());
  double total = 0;
  for (const CompId computation : order_) {
    double& size = sizes[indexOf(computation)];
    for (const InstrId id : module_[computation].instructions) {
      size += 1;
      for (const CompId callee : module_[id].callees) {
        ++callSites_[indexOf(callee)];
        if (module_[id].op == Op::Fusion || module_[id].op == Op::Call)
          size += sizes[indexOf(callee)];
      }
    }
    total += size;
  }
  opensShared_ = total <= kAlwaysAffordable + kLargestGrowth * module_.instructionCount();
}

bool Flow::opens(const Instruction& caller, bool insideCall) const {
  if ((caller.op != Op::Fusion && caller.op != Op::Call) || caller.callees.size() != 1)
    return false;
  const CompId body = caller.callees[0];
  if (module_[body].parameters.size() != caller.operands.size()) return false;
  if (!opensShared_ && callSites_[indexOf(body)] > 1) return false;
  return caller.op == Op::Fusion || (insideCall && opensShared_) ||
         kept_[indexOf(caller.id)] == InstrId::None;
}

// This recurses on the nesting of calls, which the readers limit.
NodeId Flow::addBody(CompId computation, const Instruction* caller, bool insideCall) {
  for (const InstrId id : module_[computation].instructions)
    addInstruction(module_[id], caller, insideCall);
  return sourceOf(module_[computation].root);
}

void Flow::addInstruction(const Instruction& instruction, const Instruction* caller,
                          bool insideCall) {
  Node node{.instruction = &instruction, .source = passedOn(instruction, caller)};
  for (const InstrId operand : instruction.operands) nodes_[latest_[indexOf(operand)]].used = true;
  if (opens(instruction, insideCall)) {
    const CompId body = instruction.callees[0];
    node.source = addBody(body, &instruction, insideCall || instruction.op == Op::Call);
    for (const InstrId id : module_[body].instructions)
      nodes_[latest_[indexOf(id)]].holder = size();
  } else if (node.source == kNoNode) {
    node.source = size();
    node.firstInput = inputs_.size();
    for (const InstrId operand : instruction.operands) inputs_.push_back(sourceOf(operand));
    for (const CompId callee : instruction.callees) inputs_.push_back(roots_[indexOf(callee)]);
    node.inputCount = inputs_.size() - node.firstInput;
  }
  latest_[indexOf(instruction.id)] = size();
  if (first(instruction.id) == kNoNode) first_[indexOf(instruction.id)] = size();
  nodes_.push_back(node);
}

NodeId Flow::passedOn(const Instruction& instruction, const Instruction* caller) const {
  const auto number = static_cast<size_t>(instruction.attrs.number);
  if (instruction.op == Op::Parameter && caller != nullptr && number < caller->operands.size())
    return sourceOf(caller->operands[number]);
  if (instruction.op != Op::GetTupleElement) return kNoNode;
  const NodeId tuple = sourceOf(instruction.operands[0]);
  return nodes_[tuple].instruction->op == Op::Tuple && number < nodes_[tuple].inputCount
             ? inputs(tuple)[number]
             : kNoNode;
}

void Flow::markLive() {
  nodes_[root_].live = true;
  for (NodeId node = size(); node-- > 0;) {
    const Instruction& instruction = *nodes_[node].instruction;
    if (instruction.hasSideEffect() ||
        (instruction.op == Op::Parameter && instruction.parent == module_.header.entry))
      nodes_[node].live = true;
    if (nodes_[node].live)
      for (const NodeId input : inputs(node)) nodes_[input].live = true;
  }
}

bool Flow::onlyMoves(NodeId node) const {
  const Instruction& instruction = *nodes_[node].instruction;
  switch (instruction.op) {
    case Op::Bitcast:
    case Op::Copy:
    case Op::Reshape:
    case Op::Transpose: return nodes_[node].inputCount == 1;
    case Op::Broadcast:
      return instruction.shape.elementCount() ==
             module_.operand(instruction, 0).shape.elementCount();
    default: return false;
  }
}

void Flow::hash(NodeId node) {
  Node& at = nodes_[node];
  if (isPlumbing(node)) return takeHashes(node, nodes_[at.source]);
  const Instruction& instruction = *at.instruction;
  at.value = hashOperation(instruction);
  at.work = hashWork(instruction);
  if (instruction.op == Op::Parameter && instruction.parent == module_.header.entry) {
    at.value = mixHash(at.value, 1);
    at.work = mixHash(at.work, 1);
  }
  uint64_t unordered = 0;  // XLA swaps the operands of commutative operations at will
  for (const NodeId input : inputs(node)) {
    at.value = mixHash(at.value, nodes_[input].value);
    unordered += nodes_[input].work;
  }
  at.work = onlyMoves(node) ? unordered : mixHash(at.work, unordered);
}

void Flow::takeHashes(NodeId node, const Node& from) {
  nodes_[node].value = from.value;
  nodes_[node].work = from.work;
}

}  // namespace hloscope::xla
