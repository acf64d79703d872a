#include "core/text/body_reader.h"

#include "core/support/units.h"
#include "core/text/constant_reader.h"
#include "core/text/paste/statements.h"
#include "core/text/shape_reader.h"
#include "core/text/suggestion.h"

namespace hloscope {
namespace {

constexpr size_t kUsualOperandCount = 3;

// Whether a word and a parenthesis come next, which is an opcode unless it is the `b(` of a shape.
bool startsWithOpcode(std::string_view text) {
  const std::string_view word = leadingWord(text);
  return !word.empty() && word != "b" &&
         withoutLeadingSpace(text.substr(word.size())).starts_with('(');
}

bool isPrintedStandIn(const Instruction& instruction) {
  return instruction.op == Op::CustomCall && instruction.operands.empty() &&
         instruction.callees.empty() && instruction.controlPredecessors.empty() &&
         instruction.attrs.find("custom_call_target") == kStandInTarget;
}

// Whatever is wrong with an instruction in which the text stops, the stop is the likely cause.
tl::unexpected<Error> withCause(Error error, const Scanner& in) {
  if (trimmed(in.rest()).find_first_of("}\n") == std::string_view::npos &&
      !contains(error.message, "end of the file"))
    error.message = "the computation is still open at the end of the file: " + error.message;
  return tl::unexpected(std::move(error));
}

}  // namespace

Result<CompId> BodyReader::read(std::string_view name) {
  const SourceSpan open = in_.here();
  HLO_CHECK(in_.expect('{', "to open the computation"));
  const CompId id = HLO_TRY(builder_.beginComputation(name));
  while (!in_.accept('}'))
    if (Status read = readInstruction(); !read) return withCause(std::move(read.error()), in_);
  HLO_CHECK(builder_.endComputation(open));
  return id;
}

Status BodyReader::readInstruction() {
  const std::string_view start = in_.rest();
  const bool isRoot = in_.acceptWord("ROOT");
  const std::string_view name = HLO_TRY(in_.name("an instruction or '}'"));
  if (!in_.accept('=')) {
    if (const auto next = paste::computationHead(start); next && next->isUnmistakable)
      return failAt(in_.spanOf(name), "a '}}' is missing before this computation");
    constexpr std::string_view kKeywords[] = {"ROOT"};
    return withSuggestion(in_.expected(fmt::format("'=' after {}", quoted(name))), name, kKeywords);
  }
  Instruction& instruction = *HLO_TRY(builder_.beginInstruction(name, in_.spanOf(name), isRoot));
  const bool hasShape = !startsWithOpcode(in_.rest());
  if (hasShape) instruction.shape = HLO_TRY(readShape(in_));
  const Opcode opcode = HLO_TRY(readOperation(instruction, hasShape, 0));
  const bool wraps = instruction.op == Op::AsyncStart && opcode.wrapped;
  Instruction& inner = wraps ? *HLO_TRY(wrapAsync(instruction, *opcode.wrapped)) : instruction;
  HLO_CHECK(readAttributes({instruction, inner, opcode}));
  if (isPrintedStandIn(instruction)) builder_.makeStandIn(instruction);
  builder_.endInstruction(instruction);
  return {};
}

// `depth` counts the instructions that this one is written inside, as an operand.
Result<Opcode> BodyReader::readOperation(Instruction& instruction, bool hasShape, int depth) {
  const Opcode opcode = HLO_TRY(readOpcode(instruction));
  instruction.op = opcode.op;
  if (opcode.direction) instruction.attrs.direction = *opcode.direction;
  if (!hasShape) HLO_CHECK(builder_.inferShapeLater(instruction));
  HLO_CHECK(readArguments(instruction, depth));
  HLO_CHECK(checkOperandCount(instruction));
  return opcode;
}

Result<Opcode> BodyReader::readOpcode(Instruction& instruction) {
  const std::string_view word = in_.takeWord();
  if (word.empty()) return in_.expected("an opcode");
  if (const auto opcode = findOpcode(word)) return *opcode;
  if (word == kStandInOpcode) return failAt(in_.spanOf(word), "{} is not an opcode", quoted(word));
  instruction.attrs.verbatim = word;
  if (reading_.wantsWarnings() && in_.peek() == '(' && unknownOpcodes_.insert(word).second) {
    std::vector<std::string_view> known;
    for (const OpFacts& row : allOps()) known.push_back(row.spelling);
    reading_.warn(in_.spanOf(word),
                  fmt::format("unknown opcode {} is kept as an opaque op, which cannot run{}",
                              quoted(word), didYouMean(word, known)));
  }
  return Opcode{};
}

Status BodyReader::readArguments(Instruction& instruction, int depth) {
  HLO_CHECK(in_.expect('(', "after the opcode"));
  if (instruction.op == Op::Parameter) {
    instruction.attrs.number = HLO_TRY(in_.integer("the parameter's number"));
    return in_.expect(')', "after the parameter's number");
  }
  if (instruction.op == Op::Constant) {
    HLO_CHECK(readConstant(in_, reading_, instruction));
    return in_.expect(')', "after the constant's value");
  }
  return in_.listUntil(')', [&] {
    instruction.operands.reserve(kUsualOperandCount);
    return readOperand(instruction, depth);
  });
}

Status BodyReader::readOperand(Instruction& user, int depth) {
  std::optional<Shape> shape;
  if (in_.peek() != '%') {
    if (startsWithShape(in_.rest())) shape = HLO_TRY(readShape(in_));
    if (startsWithOpcode(in_.rest())) return readNestedOperand(user, std::move(shape), depth + 1);
    // Error messages print an instruction with only the shapes of its operands.
    if (shape && builder_.isFragment() && (in_.peek() == ',' || in_.peek() == ')'))
      return builder_.addNamelessOperand(user, std::move(*shape));
  }
  const std::string_view name = HLO_TRY(in_.name("an operand's name"));
  if (in_.peek() == '#') return readElementOperand(user, name);
  return builder_.addOperand(user, name, shape);
}

// Newer versions leave a get-tuple-element out, and write tuple#1 or tuple#1#0 where it is used.
Status BodyReader::readElementOperand(Instruction& user, std::string_view tuple) {
  const Instruction* whole = nullptr;
  std::string name(tuple);
  for (int depth = 0; in_.accept('#'); ++depth) {
    if (depth == kMaxNesting)
      return failAt(in_.here(), "tuples nest deeper than the limit of {}", kMaxNesting);
    const int64_t index = HLO_TRY(in_.integer("the element's number after '#'"));
    name += fmt::format(".element{}", index);
    const Instruction*& known = elements_[{user.parent, name}];
    if (known == nullptr) {
      Instruction& element = *HLO_TRY(builder_.beginInstruction("", in_.spanOf(tuple), false));
      element.op = Op::GetTupleElement;
      element.name = name;
      element.attrs.number = index;
      if (whole != nullptr)
        element.operands.push_back(whole->id);
      else
        HLO_CHECK(builder_.addOperand(element, tuple, std::nullopt));
      HLO_CHECK(giveElementItsShape(element));
      builder_.endInstruction(element);
      known = &element;
    }
    whole = known;
  }
  user.operands.push_back(whole->id);
  return {};
}

// At once if possible: a loop's state can be too long to spell out again for each of its elements.
Status BodyReader::giveElementItsShape(Instruction& element) {
  const Module& module = builder_.module();
  const InstrId tuple = element.operands[0];
  if (!module.contains(tuple) || !builder_.hasShape(tuple) ||
      static_cast<size_t>(element.attrs.number) >= module[tuple].shape.elements.size())
    return builder_.inferShapeLater(element);
  element.shape = module[tuple].shape.elements[element.attrs.number];
  return {};
}

// reshape(f32[8] parameter(0)). It has no attributes, since a comma ends it.
Status BodyReader::readNestedOperand(Instruction& user, std::optional<Shape> shape, int depth) {
  if (depth > kMaxNesting)
    return failAt(in_.here(), "operands nest deeper than the limit of {}", kMaxNesting);
  Instruction& nested = *HLO_TRY(builder_.beginInstruction("", in_.here(), false));
  nested.name = in_.peekWord();
  if (shape) nested.shape = std::move(*shape);
  const Opcode opcode = HLO_TRY(readOperation(nested, shape.has_value(), depth));
  const bool wraps = nested.op == Op::AsyncStart && opcode.wrapped;
  Instruction& inner = wraps ? *HLO_TRY(wrapAsync(nested, *opcode.wrapped)) : nested;
  HLO_CHECK(checkAttributesPresent({nested, inner, opcode, keys_.size()}, false));
  builder_.endInstruction(nested);
  user.operands.push_back(nested.id);
  return {};
}

Status BodyReader::checkOperandCount(Instruction& instruction) {
  const int wanted = facts(instruction.op).operands;
  if (wanted == kAnyOperandCount || wanted == std::ssize(instruction.operands)) return {};
  if (hadOtherOperands(instruction, in_.rest())) {
    instruction.attrs.verbatim = instruction.opcode();
    instruction.op = Op::Opaque;
    reading_.warn(
        instruction.span,
        fmt::format("{} with {} is kept as an opaque op, which cannot run", instruction.opcode(),
                    countOf(std::ssize(instruction.operands), "operand")));
    return {};
  }
  // The cleaner follows a list that was cut short with `, ...`.
  const bool isCut = builder_.isFragment() && in_.rest().starts_with(", ...");
  if (!isCut || wanted < std::ssize(instruction.operands))
    return failAt(instruction.span, "{} takes {}, but '{}' has {}", instruction.opcode(),
                  countOf(wanted, "operand"), instruction.name, instruction.operands.size());
  while (std::ssize(instruction.operands) < wanted)
    HLO_CHECK(builder_.addNamelessOperand(instruction, unknownShape()));
  return {};
}

// Builds the computation that the short form leaves out, and returns its root.
Result<Instruction*> BodyReader::wrapAsync(Instruction& start, Op wrapped) {
  const std::vector<Shape>& parts = start.shape.elements;
  if (parts.size() < 2)
    return failAt(start.span, "the shape of '{}' must be ((operands), result, ...)", start.name);
  ModuleBuilder::setCallee(start, 0, HLO_TRY(builder_.beginComputation("")));
  // Older versions left a lone operand out of its tuple.
  const auto operands = parts[0].isTuple() ? std::span(parts[0].elements) : std::span(&parts[0], 1);
  std::vector<InstrId> parameters;
  for (const Shape& shape : operands) {
    Instruction& parameter = *HLO_TRY(builder_.beginInstruction("", start.span, false));
    parameter.op = Op::Parameter;
    parameter.attrs.number = std::ssize(parameters);
    parameter.name = fmt::format("{}.operand{}", start.name, parameters.size());
    parameter.shape = shape;
    parameters.push_back(parameter.id);
    builder_.endInstruction(parameter);
  }
  Instruction& root = *HLO_TRY(builder_.beginInstruction("", start.span, true));
  root.op = wrapped;
  root.name = start.name + ".wrapped";
  root.shape = parts[1];
  root.operands = std::move(parameters);
  HLO_CHECK(checkOperandCount(root));
  builder_.endInstruction(root);
  HLO_CHECK(builder_.endComputation(start.span));
  return &root;
}

}  // namespace hloscope
