#include "views/graph/labels.h"

#include <QStringList>
#include <algorithm>
#include <map>

#include "core/text/printer.h"
#include "views/common/fragment.h"
#include "views/common/wording.h"

namespace hloscope::views {
namespace {

using Role = SceneLine::Role;

constexpr int64_t kMaxStubs = 3;
constexpr qsizetype kMaxNameLength = 400;
constexpr int kMaxOpcodes = 2;  // that a group names

QString nameOf(const Instruction& instruction) { return shown(instruction.name, kMaxNameLength); }

QString valueOf(const Instruction& constant) {
  const auto& literal = constant.attrs.literal;
  if (!literal) return shown(constant.attrs.verbatim, 24);
  if (!literal->shape().isArray() || literal->shape().elementCount() > 8) return "{…}";
  return shown(printLiteral(*literal), 24);
}

QString inlinedText(const Module& module, const Instruction& instruction) {
  const QString name = nameOf(instruction);
  if (instruction.op == Op::Constant) return name + " = " + valueOf(instruction);
  if (instruction.operands.empty()) return name + " = " + operationText(instruction);
  const Instruction& source = module.operand(instruction, 0);
  if (instruction.op == Op::Broadcast)
    return name + " = " + valueOf(source) + " (" + nameOf(source) + ")";
  return name + " = " + nameOf(source) + QString("#%1").arg(instruction.attrs.number);
}

QString operationLine(const Module& module, const Instruction& instruction,
                      const Instruction* fusion) {
  QString text = operationText(instruction);
  if (instruction.op == Op::Constant) text += " " + valueOf(instruction);
  if (instruction.op == Op::Fusion && hasBody(module, instruction))
    text += ", " + counted(std::ssize(kernelMembers(module, instruction.id)), "op");
  if (facts(instruction.op).kind == OpKind::Control && hasBody(module, instruction)) {
    int64_t inside = 0;
    for (const CompId callee : instruction.callees)
      inside += std::ssize(module[callee].instructions);
    text += ", " + counted(inside, "instruction");
  }
  // An ill-typed fusion may have fewer operands than its body has parameters.
  if (const auto number = static_cast<size_t>(instruction.attrs.number);
      instruction.op == Op::Parameter && fusion != nullptr && number < fusion->operands.size())
    text += " ← " + shown(module.operand(*fusion, number).name, 28);
  const bool root = module[instruction.parent].root == instruction.id && !instruction.isStandIn();
  return root ? "ROOT " + text : text;
}

void addInlined(SceneNode& node, const Module& module, const Flow& flow, InstrId operand) {
  node.inlined.push_back(operand);
  for (const InstrId source : module[operand].operands)
    if (flow.isInlined(source)) node.inlined.push_back(source);
}

// How much an instruction says about what its group does; the least is the most.
int interestOf(const Instruction& instruction) {
  switch (facts(instruction.op).kind) {
    case OpKind::Control: return instruction.op == Op::Call ? 3 : 0;
    case OpKind::Contraction: return 1;
    case OpKind::Collective:
    case OpKind::Fusion: return 2;
    case OpKind::Reduction: return 3;
    case OpKind::Elementwise: return 4;
    default: return instruction.op == Op::CustomCall ? 1 : 5;
  }
}

// "6 dot, 5 reduce"
QString notableOpcodes(std::span<const Member> members) {
  std::map<std::pair<int, std::string_view>, int64_t> counts;
  for (const Member& member : members)
    ++counts[{interestOf(*member.instruction), member.instruction->opcode()}];
  std::vector<std::tuple<int, int64_t, std::string_view>> ranked;
  ranked.reserve(counts.size());
  for (const auto& [key, count] : counts) ranked.emplace_back(key.first, -count, key.second);
  std::ranges::sort(ranked);
  QStringList parts;
  for (const auto& [interest, fewness, opcode] : ranked)
    if (parts.size() < kMaxOpcodes) parts << numberText(-fewness) + " " + shown(opcode, 24);
  return parts.join(", ");
}

// "+12  −30  ~5"
QString changesIn(const Comparison& comparison, std::span<const Member> members) {
  std::map<Mark, int64_t> counts;
  for (const Member& member : members) ++counts[comparison.side(member.side).markOf(member.id())];
  counts.erase(Mark::None);
  QStringList parts;
  for (const auto& [mark, count] : counts) parts << glyphOf(mark) + numberText(count);
  return parts.join("  ");
}

}  // namespace

SceneNode instructionNode(const Comparison& comparison, const Flow& flow, int member,
                          const Instruction* fusion) {
  const Member& subject = flow.members()[member];
  const Instruction& instruction = *subject.instruction;
  const ComparedModule& side = comparison.side(subject.side);
  const Module& module = *side.module;
  SceneNode node{.id = instruction.id, .members = {subject}, .mark = side.markOf(instruction.id)};
  node.openable = !instruction.callees.empty() &&
                  (instruction.op == Op::Fusion || facts(instruction.op).kind == OpKind::Control);
  node.lines = {{Role::Name, nameOf(instruction)},
                {Role::Detail, operationLine(module, instruction, fusion)}};
  if (hasKnownShape(module, instruction))
    node.lines.push_back({Role::Detail, shapeText(instruction.shape, 36)});
  std::unordered_set<InstrId> named;
  for (const InstrId operand : instruction.operands) {
    if (!flow.isInlined(operand) || !named.insert(operand).second) continue;
    addInlined(node, module, flow, operand);
    node.lines.push_back(
        {Role::Inlined, inlinedText(module, module[operand]), operand, side.markOf(operand)});
  }
  return node;
}

SceneNode groupNode(const Comparison& comparison, const Flow& flow, const Group& group,
                    std::string key) {
  const auto first = flow.members().begin();
  SceneNode node{.group = std::move(key),
                 .members = {first + group.begin, first + group.end},
                 .openable = true,
                 .repeated = group.kind == Group::Kind::Repeat};
  for (const Member& member : node.members)
    for (const InstrId operand : member.instruction->operands)
      if (flow.isInlined(operand))
        addInlined(node, *comparison.side(member.side).module, flow, operand);
  QString title = shown(group.name, 48);
  if (node.repeated) title += " × " + numberText(group.count);
  QString size = counted(group.size(), "instruction");
  if (const QString changes = changesIn(comparison, node.members); !changes.isEmpty()) {
    node.mark = Mark::Changed;
    size += "  " + changes;
  }
  node.lines = {
      {Role::Name, title}, {Role::Detail, size}, {Role::Detail, notableOpcodes(node.members)}};
  return node;
}

void abridge(SceneNode& node, bool more, bool shape) {
  const Instruction& instruction = *node.members[0].instruction;
  std::vector<SceneLine>& lines = node.lines;
  const bool isPlain = !node.isGroup() && !shape;
  if (shape && !node.isGroup() && lines.size() > 2 && lines[2].role == Role::Detail)
    lines[1] = lines[2];
  lines.resize(more ? 2 : 1);
  if (more && isPlain && instruction.op == Op::Fusion) lines[1].text.remove("fusion ");
  // Its name is the longest in most graphs, and says the least.
  if (isPlain && instruction.op == Op::GetTupleElement)
    lines = {{Role::Name, QString("element %1").arg(instruction.attrs.number)}};
}

void addStubs(SceneNode& node, std::span<const Member> ends, bool incoming) {
  const QString arrow = incoming ? "↑ " : "↓ ";
  const int64_t named = std::min(std::ssize(ends), kMaxStubs);
  for (const Member& end : ends.first(named))
    node.lines.push_back({Role::Stub, arrow + shown(end.instruction->name, 36), end.id()});
  if (std::ssize(ends) > named)
    node.lines.push_back({Role::Detail, arrow + numberText(std::ssize(ends) - named) + " more"});
}

}  // namespace hloscope::views
