#include "core/text/parser.h"
#include "passes/layout/constraints.h"

namespace hloscope::layout {
namespace {

constexpr Rule kCall{"layout.call-matches-callee",
                     "The call {0} passes arrays without conversion, so {what} is {layout}."};
constexpr Rule kWhile{
    "layout.while-carried",
    "The loop {0} carries its state in one piece of memory, so {what} is {layout}."};
constexpr Rule kBranches{"layout.branches-agree",
                         "The conditional {0} must match each branch, so {what} is {layout}."};
constexpr Rule kFeed{"layout.infeed-outfeed",
                     "{0} exchanges raw bytes with the host, so {what} is {layout}, as declared."};
constexpr Rule kChannelFixed{
    "layout.channel-fixed",
    "The other end of the channel of {0} is settled, so {what} is {layout}."};
constexpr Rule kDeclared{"layout.custom-call-declared",
                         "The custom call {0} declares that {what} is {layout}."};
constexpr Rule kUndeclared{
    "layout.custom-call-row-major",
    "The custom call {0} declares no layouts, so by convention {what} is row-major, {layout}."};
constexpr Rule kKeptAsWritten{
    "layout.kept-as-written",
    "Nothing is known about the layouts that {0} can work with, so {what} stays {layout}."};
constexpr Rule kBadDeclaration{"layout.invalid-constraint",
                               "The {attribute} of {0} does not give one shape for each operand."};

void matchCallees(Slots& slots, const Instruction& caller) {
  const Module& module = slots.module();
  const Rule& rule = caller.op == Op::Call ? kCall : caller.op == Op::While ? kWhile : kBranches;
  for (size_t i = 0; i < caller.callees.size(); ++i) {
    const Computation& callee = module[caller.callees[i]];
    const size_t firstOperand = caller.op == Op::Conditional ? i + 1 : 0;
    for (size_t number = 0; number < callee.parameters.size(); ++number)
      slots.require(slots.uses(caller.id, firstOperand + number), rule,
                    module[callee.parameters[number]].shape);
    const bool isCondition = caller.op == Op::While && i == 0;
    if (!isCondition) slots.require(slots.buffers(caller.id), rule, module[callee.root].shape);
  }
}

void constrainOutfeed(Slots& slots, const Instruction& outfeed) {
  const auto text = outfeed.attrs.find("outfeed_shape");
  const Result<Shape> declared =
      text ? parseShape(*text) : slots.module().operand(outfeed, 0).shape;
  if (!declared)
    return slots.gate().fail(no(kBadDeclaration, {outfeed.id}, {{"attribute", "outfeed_shape"}}));
  slots.require(slots.uses(outfeed.id, 0), kFeed, *declared);
}

void constrainCustomCall(Slots& slots, const Instruction& call) {
  constexpr const char* kAttribute = "operand_layout_constraints";
  const auto text = call.attrs.find(kAttribute);
  if (!text) {
    for (size_t i = 0; i < call.operands.size(); ++i)
      slots.requireRowMajor(slots.uses(call.id, i), kUndeclared);
    return slots.requireRowMajor(slots.buffers(call.id), kUndeclared);
  }
  const Result<std::vector<Shape>> declared = parseShapeList(*text);
  if (!declared || declared->size() != call.operands.size())
    return slots.gate().fail(no(kBadDeclaration, {call.id}, {{"attribute", kAttribute}}));
  for (size_t i = 0; i < call.operands.size(); ++i)
    slots.require(slots.uses(call.id, i), kDeclared, (*declared)[i]);
  slots.require(slots.buffers(call.id), kDeclared, call.shape);
}

void keepAsWritten(Slots& slots, const Instruction& instruction) {
  for (size_t i = 0; i < instruction.operands.size(); ++i)
    slots.require(slots.uses(instruction.id, i), kKeptAsWritten,
                  slots.module().operand(instruction, i).shape);
  slots.require(slots.buffers(instruction.id), kKeptAsWritten, instruction.shape);
}

void constrainInstruction(Slots& slots, const Instruction& instruction,
                          const ChannelTable& channels) {
  if (keepsWrittenLayouts(slots.gate().editor(), instruction))
    return keepAsWritten(slots, instruction);
  switch (instruction.op) {
    case Op::Call:
    case Op::While:
    case Op::Conditional: return matchCallees(slots, instruction);
    case Op::Infeed: return slots.require(slots.buffers(instruction.id), kFeed, instruction.shape);
    case Op::Outfeed: return constrainOutfeed(slots, instruction);
    case Op::CustomCall: return constrainCustomCall(slots, instruction);
    case Op::Send:
    case Op::Recv:
      if (const auto known = channels.find(instruction.attrs.find("channel_id").value_or(""));
          known != channels.end())
        slots.require(slots.channelEnd(instruction), kChannelFixed, known->second);
      return;
    default: return;
  }
}

}  // namespace

bool keepsWrittenLayouts(const Editor& editor, const Instruction& instruction) {
  if (instruction.op == Op::Fusion)
    return instruction.attrs.fusionKind == FusionKind::Custom ||
           editor.callSiteCount(instruction.callees[0]) > 1;
  if (facts(instruction.op).kind == OpKind::Transfer) return false;
  const std::string_view opcode = instruction.opcode();
  return instruction.op == Op::Opaque || instruction.op == Op::AsyncUpdate ||
         opcode.ends_with("-start") || opcode.ends_with("-done");
}

void addGeneralConstraints(Slots& slots, const Signature& signature, const Rule& parameterRule,
                           const Rule& resultRule, const ChannelTable& channels) {
  for (const InstrId id : slots.order()) {
    const Instruction& instruction = slots.module()[id];
    if (instruction.op == Op::Parameter)
      slots.require(slots.buffers(id), parameterRule,
                    signature.parameters[instruction.attrs.number]);
    else
      constrainInstruction(slots, instruction, channels);
  }
  slots.require(slots.results(), resultRule, signature.result);
}

}  // namespace hloscope::layout
