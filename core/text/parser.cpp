#include "core/text/parser.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "core/support/units.h"
#include "core/text/attribute_syntax.h"
#include "core/text/constant_reader.h"
#include "core/text/header_reader.h"
#include "core/text/module_builder.h"
#include "core/text/shape_reader.h"
#include "core/text/suggestion.h"

namespace hloscope {
namespace {

// An opcode as written. `custom-call-start` is short for an async-start whose computation holds
// the `wrapped` custom-call.
struct Opcode {
  Op op;
  std::optional<Op> wrapped;
};

std::optional<Opcode> findOpcode(std::string_view word) {
  if (const auto op = opFromSpelling(word)) return Opcode{*op};
  const size_t dash = word.rfind('-');
  const auto inner = dash == word.npos ? std::nullopt : opFromSpelling(word.substr(0, dash));
  if (!inner || facts(*inner).kind == OpKind::Source) return std::nullopt;
  if (word.ends_with("-start")) return Opcode{Op::AsyncStart, inner};
  if (word.ends_with("-update")) return Opcode{Op::AsyncUpdate};
  if (word.ends_with("-done")) return Opcode{Op::AsyncDone};
  return std::nullopt;
}

// What any instruction may carry, and so what stays on the outside of a wrapped one.
bool isGeneralAttribute(std::string_view key) {
  constexpr std::string_view kKeys[] = {"sharding",       "frontend_attributes",
                                        "backend_config", "statistics",
                                        "origin",         "async_execution_thread"};
  return std::ranges::count(kKeys, key) > 0;
}

Status checkOperandCount(const Instruction& instruction) {
  const int wanted = facts(instruction.op).operands;
  if (wanted == kAnyOperandCount || wanted == std::ssize(instruction.operands)) return {};
  return failAt(instruction.span, "{} takes {}, but '{}' has {}", instruction.opcode(),
                countOf(wanted, "operand"), instruction.name, instruction.operands.size());
}

Status checkAttributesPresent(const Instruction& instruction,
                              const std::unordered_set<std::string_view>& keys) {
  const auto missing = [&](std::string_view key) {
    return failAt(instruction.span, "{} '{}' needs the attribute {}=", instruction.opcode(),
                  instruction.name, key);
  };
  for (const AttributeSyntax& syntax : typedAttributes(instruction.op))
    if (syntax.required && !keys.contains(syntax.key)) return missing(syntax.key);
  // A second callee without the first would leave a hole in the list.
  const auto callees = calleeKeys(instruction.op, true);
  if (callees.size() == 2 && keys.contains(callees[1]) && !keys.contains(callees[0]))
    return missing(callees[0]);
  return {};
}

class Parser {
 public:
  Parser(std::string_view text, std::vector<Diagnostic>* warnings)
      : in_(text), builder_(in_), warnings_(warnings) {}

  Result<Module> run();

 private:
  Status checkLooksLikeHlo();
  Result<CompId> parseComputation();
  Result<std::optional<Shape>> parseSignature();
  Result<CompId> parseBody(std::string_view name);
  Status parseInstruction();
  Result<Opcode> parseOpcode(Instruction& instruction);
  Status parseArguments(Instruction& instruction);
  Status parseOperand(Instruction& user);
  Result<Instruction*> wrapAsync(Instruction& start, Op wrapped);
  Status parseAttributes(Instruction& outer, Instruction& inner);
  Status parseAttribute(std::string_view key, Instruction& outer, Instruction& inner);
  Status parseMetadata(Instruction& instruction);
  Status parseCallees(Instruction& caller, const CalleeSyntax& syntax);

  Scanner in_;
  ModuleBuilder builder_;
  std::vector<Diagnostic>* warnings_;
  std::unordered_set<std::string_view> unknownOpcodes_;
  // The instructions made from one line of source have the same metadata, and share it.
  std::unordered_map<std::string_view, std::shared_ptr<const std::string>> metadata_;
};

Result<Module> Parser::run() {
  HLO_CHECK(checkLooksLikeHlo());
  ModuleHeader& header = builder_.module().header;
  header = HLO_TRY(readHeader(in_));
  CompId last = CompId::None;
  do {
    if (in_.peekWord() == "HloModule")
      return failAt(in_.here(), "a second module starts here; a file can hold only one");
    if (in_.peekWord() == "ENTRY" && header.entry != CompId::None)
      return failAt(in_.here(), "the module already has an ENTRY computation");
    const bool isEntry = in_.acceptWord("ENTRY");
    last = HLO_TRY(parseComputation());
    if (isEntry) header.entry = last;
  } while (!in_.atEnd());
  if (header.entry == CompId::None) header.entry = last;
  Module module = HLO_TRY(builder_.finish());
  if (module.header.name.empty()) module.header.name = "module_" + module.entry().name;
  return module;
}

// A module starts with its header, or else with a computation's name and signature or brace.
Status Parser::checkLooksLikeHlo() {
  if (in_.atEnd()) return failAt({1, 1, 0}, "the input is empty: it holds no HLO");
  const std::string_view start = in_.rest();
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF"))
    return failAt({1, 1, 0}, "the input is UTF-16; save the HLO as UTF-8");
  if (start.starts_with("module @") || start.starts_with("module {") || start.starts_with("#loc"))
    return failAt(in_.here(),
                  "this is MLIR, not HLO text; in JAX, ask for as_text(dialect=\"hlo\")");
  const bool plausible = in_.acceptWord("HloModule") || in_.acceptWord("ENTRY") ||
                         (in_.name("") && (in_.peek() == '{' || in_.peek() == '('));
  in_.rewind(start);
  if (plausible) return {};
  return in_.expected("HLO text, which starts with 'HloModule' or a computation");
}

Result<CompId> Parser::parseComputation() {
  const std::string_view name = in_.peek() == '{' ? "" : HLO_TRY(in_.name("a computation"));
  const std::optional<Shape> result = HLO_TRY(parseSignature());
  const CompId id = HLO_TRY(parseBody(name));
  Module& module = builder_.module();
  if (const Instruction& root = module.root(id);
      result && builder_.hasShape(root.id) && !compatible(*result, root.shape))
    return failAt(root.span, "the root '{}' has the shape {}, but the signature of '{}' says {}",
                  root.name, toString(root.shape, false), name, toString(*result, false));
  while (in_.accept(',')) {
    const std::string_view key = HLO_TRY(readAttributeKey(in_));
    module.mutableComputation(id).other.push_back(HLO_TRY(readRawAttribute(in_, key)));
  }
  return id;
}

// Gives the result's shape. Like XLA, this believes the parameter instructions over the signature.
Result<std::optional<Shape>> Parser::parseSignature() {
  if (!in_.accept('(')) return std::nullopt;
  HLO_CHECK(in_.listUntil(')', [&]() -> Status {
    HLO_CHECK(in_.name("a parameter's name"));
    HLO_CHECK(in_.expect(':', "after the parameter's name"));
    HLO_CHECK(readShape(in_));
    return {};
  }));
  if (!in_.accept("->")) return in_.expected("'->' and the result's shape");
  return HLO_TRY(readShape(in_));
}

Result<CompId> Parser::parseBody(std::string_view name) {
  const SourceSpan open = in_.here();
  HLO_CHECK(in_.expect('{', "to open the computation"));
  const CompId id = HLO_TRY(builder_.beginComputation(name));
  while (!in_.accept('}')) HLO_CHECK(parseInstruction());
  HLO_CHECK(builder_.endComputation(open));
  return id;
}

Status Parser::parseInstruction() {
  const bool isRoot = in_.acceptWord("ROOT");
  const std::string_view name = HLO_TRY(in_.name("an instruction or '}'"));
  Instruction& instruction = *HLO_TRY(builder_.addInstruction(name, in_.spanOf(name), isRoot));
  if (!in_.accept('=')) return in_.expected(fmt::format("'=' after {}", quoted(name)));
  const std::string_view afterEquals = in_.rest();
  const bool hasShape = in_.takeWord().empty() || in_.peek() != '(';
  in_.rewind(afterEquals);
  if (hasShape) instruction.shape = HLO_TRY(readShape(in_));
  const Opcode opcode = HLO_TRY(parseOpcode(instruction));
  instruction.op = opcode.op;
  if (!hasShape) HLO_CHECK(builder_.inferShapeLater(instruction));
  HLO_CHECK(parseArguments(instruction));
  HLO_CHECK(checkOperandCount(instruction));
  if (!opcode.wrapped) return parseAttributes(instruction, instruction);
  return parseAttributes(instruction, *HLO_TRY(wrapAsync(instruction, *opcode.wrapped)));
}

Result<Opcode> Parser::parseOpcode(Instruction& instruction) {
  const std::string_view word = in_.takeWord();
  if (word.empty()) return in_.expected("an opcode");
  if (const auto opcode = findOpcode(word)) return *opcode;
  instruction.attrs.verbatim = word;
  if (warnings_ != nullptr && in_.peek() == '(' && unknownOpcodes_.insert(word).second) {
    std::vector<std::string_view> known;
    for (const OpFacts& row : allOps()) known.push_back(row.spelling);
    warnings_->push_back(
        {Severity::Warning, in_.spanOf(word),
         fmt::format("unknown opcode {} is kept as an opaque op, which cannot run{}", quoted(word),
                     didYouMean(word, known))});
  }
  return Opcode{Op::Opaque};
}

Status Parser::parseArguments(Instruction& instruction) {
  HLO_CHECK(in_.expect('(', "after the opcode"));
  if (instruction.op == Op::Parameter) {
    instruction.attrs.number = HLO_TRY(in_.integer("the parameter's number"));
    return in_.expect(')', "after the parameter's number");
  }
  if (instruction.op == Op::Constant) {
    HLO_CHECK(readConstant(in_, instruction));
    return in_.expect(')', "after the constant's value");
  }
  return in_.listUntil(')', [&] { return parseOperand(instruction); });
}

Status Parser::parseOperand(Instruction& user) {
  std::optional<Shape> shape;
  if (atShape(in_)) shape = HLO_TRY(readShape(in_));
  const std::string_view name = HLO_TRY(in_.name("an operand's name"));
  return builder_.addOperand(user, name, std::move(shape));
}

// Builds the computation that the short form leaves out, and returns its root.
Result<Instruction*> Parser::wrapAsync(Instruction& start, Op wrapped) {
  const std::vector<Shape>& parts = start.shape.elements;
  if (parts.size() < 2 || !parts[0].isTuple())
    return failAt(start.span, "the shape of '{}' must be ((operands), result, ...)", start.name);
  const CompId body = HLO_TRY(builder_.beginComputation(""));
  ModuleBuilder::setCallee(start, 0, body);
  std::vector<InstrId> parameters;
  for (const Shape& shape : parts[0].elements) {
    Instruction& parameter = *HLO_TRY(builder_.addInstruction("", start.span, false));
    parameter.op = Op::Parameter;
    parameter.attrs.number = std::ssize(parameters);
    parameter.name = fmt::format("{}.operand{}", start.name, parameters.size());
    parameter.shape = shape;
    parameters.push_back(parameter.id);
  }
  Instruction& root = *HLO_TRY(builder_.addInstruction("", start.span, true));
  root.op = wrapped;
  root.name = start.name + ".wrapped";
  root.shape = parts[1];
  root.operands = std::move(parameters);
  HLO_CHECK(checkOperandCount(root));
  HLO_CHECK(builder_.endComputation(start.span));
  return &root;
}

// `inner` is the op that an async-start wraps, and otherwise the same as `outer`.
Status Parser::parseAttributes(Instruction& outer, Instruction& inner) {
  std::unordered_set<std::string_view> keys;
  while (in_.accept(',')) {
    const std::string_view key = HLO_TRY(readAttributeKey(in_));
    if (!keys.insert(key).second)
      return failAt(in_.spanOf(key), "the attribute {} is given twice", quoted(key));
    HLO_CHECK(parseAttribute(key, outer, inner));
  }
  return checkAttributesPresent(inner, keys);
}

Status Parser::parseAttribute(std::string_view key, Instruction& outer, Instruction& inner) {
  if (key == "metadata") return parseMetadata(outer);
  for (const AttributeSyntax& syntax : typedAttributes(inner.op))
    if (syntax.key == key) return syntax.read(in_, inner.attrs);
  if (const CalleeSyntax* syntax = findCalleeSyntax(key)) return parseCallees(inner, *syntax);
  if (key == "control-predecessors") {
    HLO_CHECK(in_.expect('{', "to open a list of instructions"));
    return in_.listUntil('}', [&]() -> Status {
      return builder_.addControlPredecessor(outer, HLO_TRY(in_.name("an instruction's name")));
    });
  }
  (isGeneralAttribute(key) ? outer : inner)
      .attrs.other.push_back(HLO_TRY(readRawAttribute(in_, key)));
  return {};
}

Status Parser::parseMetadata(Instruction& instruction) {
  if (in_.peek() != '{') return in_.expected("'{' to open the metadata");
  const std::string braced = HLO_TRY(in_.rawValue());
  if (!braced.ends_with('}')) return failAt(instruction.span, "there is text after the metadata");
  const std::string_view text = std::string_view(braced).substr(1, braced.size() - 2);
  if (text.empty()) return {};
  auto found = metadata_.find(text);
  if (found == metadata_.end()) {
    const auto shared = std::make_shared<const std::string>(text);
    found = metadata_.emplace(*shared, shared).first;
  }
  instruction.metadata = found->second;
  return {};
}

Status Parser::parseCallees(Instruction& caller, const CalleeSyntax& syntax) {
  size_t position = syntax.position;
  if (caller.op == Op::Opaque) {
    // Nothing says which key an unknown op uses, so an attribute without text keeps its place.
    position = caller.callees.size();
    caller.attrs.other.push_back({std::string(syntax.key), ""});
  } else if (!acceptsCalleeKey(caller.op, syntax.key)) {
    return failAt(in_.here(), "{} has no attribute {}=", caller.opcode(), syntax.key);
  }
  const auto parseCallee = [&]() -> Status {
    if (in_.peek() == '{')
      ModuleBuilder::setCallee(caller, position++, HLO_TRY(parseBody("")));
    else
      builder_.setCallee(caller, position++, HLO_TRY(in_.name("a computation's name")));
    return {};
  };
  if (!syntax.isList) return parseCallee();
  HLO_CHECK(in_.expect('{', "to open a list of computations"));
  return in_.listUntil('}', parseCallee);
}

}  // namespace

Result<Module> parseModule(std::string_view text, std::vector<Diagnostic>* warnings) {
  return Parser(text, warnings).run();
}

}  // namespace hloscope
