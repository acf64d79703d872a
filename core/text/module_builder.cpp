#include "core/text/module_builder.h"

#include <algorithm>

#include "core/ir/call_nesting.h"
#include "core/ir/limits.h"
#include "core/ir/shape_inference.h"
#include "core/text/parser.h"
#include "core/text/suggestion.h"

namespace hloscope {
namespace {

std::string suggestInstruction(const Module& module, CompId computation, std::string_view word) {
  std::vector<std::string_view> names;
  for (const InstrId id : module[computation].instructions) names.emplace_back(module[id].name);
  return didYouMean(word, names);
}

std::string suggestComputation(const Module& module, std::string_view word) {
  std::vector<std::string_view> names;
  names.reserve(module.computationLimit());
  for (size_t index = 0; index < module.computationLimit(); ++index)
    names.emplace_back(module[static_cast<CompId>(index)].name);
  return didYouMean(word, names);
}

std::vector<InstrId> predecessors(const Instruction& instruction) {
  std::vector<InstrId> all = instruction.operands;
  all.insert(all.end(), instruction.controlPredecessors.begin(),
             instruction.controlPredecessors.end());
  return all;
}

// A depth-first order puts an instruction before something that it needs only around a cycle.
Status checkAcyclic(const Module& module, const std::vector<InstrId>& order) {
  std::unordered_map<InstrId, size_t> positions;
  for (const InstrId id : order) positions.emplace(id, positions.size());
  for (const InstrId last : order) {
    const auto isOpen = [&](InstrId id) { return positions[id] >= positions[last]; };
    const std::vector<InstrId> needed = predecessors(module[last]);
    const auto closing = std::ranges::find_if(needed, isOpen);
    if (closing == needed.end()) continue;
    const Instruction& first = module[*closing];
    if (first.id == last) return failAt(first.span, "'{}' depends on itself", first.name);
    // The walk came from `first` to `last` through its earliest predecessor that is unfinished.
    const std::vector<InstrId> onward = predecessors(first);
    return failAt(first.span, "'{}' is part of a cycle: it needs '{}', which depends on it",
                  first.name, module[*std::ranges::find_if(onward, isOpen)].name);
  }
  return {};
}

}  // namespace

Result<CompId> ModuleBuilder::beginComputation(std::string_view name) {
  if (std::ssize(scopes_) == kMaxNesting)
    return failAt(in_.here(), "computations nest deeper than the limit of {}", kMaxNesting);
  const auto id = static_cast<CompId>(module_.computationLimit());
  if (!name.empty() && !computationNames_.emplace(name, id).second)
    return failAt(in_.spanOf(name), "there is already a computation called {}", quoted(name));
  module_.setComputation(id, Computation{.name = std::string(name)});
  scopes_.push_back({.id = id});
  return id;
}

Status ModuleBuilder::endComputation(SourceSpan where) {
  const Scope scope = std::move(scopes_.back());
  scopes_.pop_back();
  Computation& computation = module_.mutableComputation(scope.id);
  if (computation.instructions.empty())
    return failAt(where, "a computation needs at least one instruction");
  if (computation.root == InstrId::None) computation.root = computation.instructions.back();
  for (const InstrId id : computation.instructions)
    if (module_[id].op == Op::Parameter) computation.parameters.push_back(id);
  std::ranges::sort(computation.parameters, {},
                    [&](InstrId id) { return std::pair(module_[id].attrs.number, id); });
  if (scope.forwardUses.empty()) return {};
  HLO_CHECK(resolveForwardUses(scope));
  computation.instructions = listedOrder(module_, scope.id);
  return checkAcyclic(module_, computation.instructions);
}

Result<Instruction*> ModuleBuilder::addInstruction(std::string_view name, SourceSpan where,
                                                   bool isRoot) {
  if (module_.instructionCount() == kMaxInstructions)
    return failAt(where, "the module has more instructions than the limit of {}", kMaxInstructions);
  Scope& scope = scopes_.back();
  Computation& computation = module_.mutableComputation(scope.id);
  const auto id = static_cast<InstrId>(module_.idLimit());
  if (const InstrId holder = name.empty() ? id : scope.names.insert(name, id); holder != id)
    return failAt(where, "{} is already defined on line {}", quoted(name),
                  module_[holder].span.line);
  if (isRoot && computation.root != InstrId::None)
    return failAt(where, "the computation already has a ROOT, on line {}",
                  module_[computation.root].span.line);
  if (isRoot) computation.root = id;
  computation.instructions.push_back(id);

  const auto record = std::make_shared<Instruction>();
  record->id = id;
  record->parent = scope.id;
  record->name = name;
  record->span = where;
  module_.setInstruction(id, record);
  return record.get();
}

Status ModuleBuilder::addOperand(Instruction& user, std::string_view name,
                                 std::optional<Shape> writtenShape) {
  return addUse({&user, &user.operands, user.operands.size(), name, std::move(writtenShape)});
}

Status ModuleBuilder::addControlPredecessor(Instruction& user, std::string_view name) {
  return addUse({&user, &user.controlPredecessors, user.controlPredecessors.size(), name});
}

Status ModuleBuilder::addUse(Use use) {
  use.list->push_back(InstrId::None);
  Scope& scope = scopes_.back();
  const InstrId found = scope.names.find(use.name);
  if (found != InstrId::None && found != use.user->id) return bind(use, found);
  scope.forwardUses.push_back(std::move(use));
  return {};
}

Status ModuleBuilder::bind(const Use& use, InstrId id) {
  const Instruction& definition = module_[id];
  if (use.writtenShape && hasShape(id) && !compatible(*use.writtenShape, definition.shape))
    return failAt(in_.spanOf(use.name), "{} is given the shape {} here, but is {} on line {}",
                  quoted(use.name), toString(*use.writtenShape, false),
                  toString(definition.shape, false), definition.span.line);
  (*use.list)[use.position] = id;
  return {};
}

Status ModuleBuilder::resolveForwardUses(const Scope& scope) {
  for (const Use& use : scope.forwardUses) {
    const InstrId found = scope.names.find(use.name);
    if (found == InstrId::None)
      return failAt(in_.spanOf(use.name), "{} is not defined in this computation{}",
                    quoted(use.name), suggestInstruction(module_, scope.id, use.name));
    HLO_CHECK(bind(use, found));
  }
  return {};
}

void ModuleBuilder::setCallee(Instruction& caller, size_t position, std::string_view name) {
  setCallee(caller, position, CompId::None);
  calls_.push_back({&caller, position, name});
}

void ModuleBuilder::setCallee(Instruction& caller, size_t position, CompId callee) {
  if (position >= caller.callees.size()) caller.callees.resize(position + 1, CompId::None);
  caller.callees[position] = callee;
}

Status ModuleBuilder::resolveCalls() {
  for (const Call& call : calls_) {
    const auto found = computationNames_.find(call.name);
    if (found == computationNames_.end())
      return failAt(in_.spanOf(call.name), "there is no computation called {}{}", quoted(call.name),
                    suggestComputation(module_, call.name));
    call.caller->callees[call.position] = found->second;
  }
  return {};
}

void ModuleBuilder::nameAnonymousComputations() {
  int64_t serial = 0;
  for (size_t index = 0; index < module_.computationLimit(); ++index) {
    std::string& name = module_.mutableComputation(static_cast<CompId>(index)).name;
    if (!name.empty()) continue;
    do {
      name = fmt::format("computation.{}", ++serial);
    } while (computationNames_.contains(name));
  }
}

Status ModuleBuilder::inferShapeLater(Instruction& instruction) {
  if (!canInferShape(instruction.op))
    return failAt(instruction.span, "'{}' needs a shape, such as f32[2,3], in front of {}",
                  instruction.name, quoted(instruction.opcode()));
  shapeless_.emplace(instruction.id, &instruction);
  return {};
}

Status ModuleBuilder::inferShapes() {
  // Each line can double the size of a tuple, so the shapes' text is kept within a budget.
  int64_t budget = int64_t{16} << 20;
  const auto spellOut = [&](const Shape& shape, SourceSpan where) -> Result<std::string> {
    std::string text = toString(shape);
    budget -= std::ssize(text);
    if (budget < 0) return failAt(where, "the shapes left out exceed the limit of 16 MiB of text");
    return text;
  };
  for (const CompId computation : module_.computations())
    for (const InstrId id : module_[computation].instructions) {
      if (hasShape(id)) continue;
      Instruction& instruction = *shapeless_[id];
      for (const InstrId operand : instruction.operands)
        HLO_CHECK(spellOut(module_[operand].shape, instruction.span));
      const Shape inferred = HLO_TRY(inferShape(module_, instruction));
      // Reading it back holds it to the limits of a written shape.
      Result<Shape> shape = parseShape(HLO_TRY(spellOut(inferred, instruction.span)));
      if (!shape) return failAt(instruction.span, "{}", shape.error().message);
      instruction.shape = std::move(*shape);
    }
  return {};
}

Result<Module> ModuleBuilder::finish() {
  HLO_CHECK(resolveCalls());
  nameAnonymousComputations();
  HLO_CHECK(checkCallNesting(module_));
  if (!shapeless_.empty()) HLO_CHECK(inferShapes());
  return std::move(module_);
}

}  // namespace hloscope
