#include <algorithm>
#include <cctype>
#include <optional>

#include "tests/gpu/doubles/ptx/program.h"

namespace doubles::ptx {
namespace {

using Kind = Statement::Kind;
using Space = Variable::Space;

bool isWordCharacter(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
         std::string_view("_.%$-").find(c) != std::string_view::npos;
}

std::vector<std::string> tokensOf(const std::string& text) {
  std::vector<std::string> tokens;
  for (size_t at = 0; at < text.size();) {
    size_t end = at + 1;
    const bool isComment = text.compare(at, 2, "//") == 0;
    if (isComment) end = std::min(text.find('\n', at), text.size());
    while (isWordCharacter(text[at]) && end < text.size() && isWordCharacter(text[end])) ++end;
    if (!isComment && std::isspace(static_cast<unsigned char>(text[at])) == 0)
      tokens.push_back(text.substr(at, end - at));
    at = end;
  }
  return tokens;
}

std::optional<Type> typeOf(const std::string& word) {
  if (word == "pred") return Type{Type::Kind::Predicate, 1};
  const size_t digits = word.find_first_of("123456789");
  const std::map<std::string, Type::Kind> kinds{{"b", Type::Kind::Bits},
                                                {"u", Type::Kind::Bits},
                                                {"s", Type::Kind::Signed},
                                                {"f", Type::Kind::Float},
                                                {"bf", Type::Kind::Brain}};
  const auto kind = kinds.find(word.substr(0, digits));
  if (digits == word.npos || kind == kinds.end()) return std::nullopt;
  return Type{kind->second, std::stoi(word.substr(digits)), word.ends_with("x2")};
}

uint64_t constantOf(const std::string& word) {
  const bool isFloat = word.size() > 2 && word[0] == '0' && (word[1] == 'f' || word[1] == 'd');
  return isFloat ? std::stoull(word.substr(2), nullptr, 16) : std::stoull(word, nullptr, 0);
}

Kind kindOf(const std::string& opcode) {
  const std::map<std::string, Kind> kinds{
      {"mov", Kind::Move},    {"cvta", Kind::Move},   {"ld", Kind::Load},
      {"st", Kind::Store},    {"atom", Kind::Atomic}, {"shfl", Kind::Shuffle},
      {"bar", Kind::Barrier}, {"bra", Kind::Branch},  {"call", Kind::Call},
      {"ret", Kind::Return},  {"trap", Kind::Trap}};
  const auto found = kinds.find(opcode);
  return found == kinds.end() ? Kind::Compute : found->second;
}

class Parser {
 public:
  explicit Parser(const std::string& text) : tokens_(tokensOf(text)) {}

  Program run() {
    registerOf("%tid.x");
    registerOf("%ctaid.x");
    while (at_ < tokens_.size()) item();
    return std::move(program_);
  }

 private:
  const std::string& peek() const { return tokens_.at(at_); }
  const std::string& next() { return tokens_.at(at_++); }
  bool take(std::string_view token) {
    if (peek() != token) return false;
    ++at_;
    return true;
  }
  void skipPast(std::string_view token) {
    while (next() != token) {
    }
  }

  void item() {
    const std::string& word = next();
    if (word == "{" || word == "}" || word == ";" || word == ".visible" || word == ".noreturn")
      return;
    if (word == ".version" || word == ".address_size" || word == ".minnctapersm")
      return void(next());
    if (word == ".target") return void(program_.target = next());
    if (word == ".reg" || word == ".pragma") return skipPast(";");
    if (word == ".entry" || word == ".func") return function(word == ".entry");
    if (word == ".global" || word == ".const") return void(variable(Space::Global));
    if (word == ".shared") return void(variable(Space::Shared));
    if (word == ".local" || word == ".param") return void(variable(Space::Thread));
    if (word == ".maxntid") {
      program_.mostThreads = std::stoll(next());
      while (take(",")) program_.mostThreads *= std::stoll(next());
    } else if (take(":")) {
      program_.labels[word] = program_.statements.size();
    } else {
      --at_;
      statement();
    }
  }

  // Nothing recurses, so one set of registers and variables for each function will do.
  void function(bool isEntry) {
    scope_ = std::to_string(at_) + ":";
    Function function{.start = program_.statements.size()};
    const auto list = [&](std::vector<Variable>& variables) {
      if (!take("(")) return;
      while (!take(")"))
        if (next() == ".param") variables.push_back(variable(Space::Thread));
    };
    list(function.results);
    const std::string name = next();
    list(function.parameters);
    program_.functions[name] = function;
    if (isEntry) program_.entry = name;
  }

  Variable variable(Space space) {
    size_t alignment = take(".align") ? std::stoul(next()) : 1;
    const size_t width = typeOf(next().substr(1)).value().bits / 8;
    alignment = std::max(alignment, width);
    const std::string name = (space == Space::Thread ? scope_ : "") + next();
    size_t count = 1;
    if (take("[")) {
      count = std::stoul(next());
      skipPast("]");
    }
    // What nothing has written is all ones, which is a NaN in every floating-point type.
    std::vector<char>& bytes = program_.spaces[static_cast<size_t>(space)];
    const size_t offset = (bytes.size() + alignment - 1) / alignment * alignment;
    bytes.resize(offset + count * width, space == Space::Global ? 0 : -1);
    if (take("="))
      for (size_t at = offset; next() != "}"; at += width) {
        const uint64_t value = constantOf(next());
        std::copy_n(reinterpret_cast<const char*>(&value), width, &bytes.at(at));
      }
    return program_.variables.emplace_back(
        Variable{space, addRegister(name, 0), offset, count * width});
  }

  int addRegister(const std::string& name, uint64_t value) {
    program_.registers.push_back(value);
    return names_[name] = static_cast<int>(program_.registers.size()) - 1;
  }

  int registerOf(const std::string& word) {
    for (const std::string& name : {scope_ + word, word})
      if (const auto found = names_.find(name); found != names_.end()) return found->second;
    if (std::isdigit(static_cast<unsigned char>(word[0])) != 0 || word[0] == '-')
      return addRegister(word, constantOf(word));
    if (!scope_.empty() && word.find('.') != word.npos) throw Fault("unknown register " + word);
    return addRegister(scope_ + word, 0xdeadbeefdeadbeef);
  }

  Operand operand() {
    Operand operand;
    if (take("[")) {
      operand.registers.push_back(registerOf(next()));
      if (take("+")) operand.offset = std::stoll(next());
      skipPast("]");
    } else if (take("{") || take("(")) {
      while (!take("}") && !take(")"))
        if (!take(",")) operand.registers.push_back(registerOf(next()));
    } else {
      operand.registers.push_back(registerOf(next()));
    }
    return operand;
  }

  void statement() {
    Statement& made = program_.statements.emplace_back();
    const size_t first = at_;
    if (take("@")) {
      made.guardIsNegated = take("!");
      made.guard = registerOf(next());
    }
    made.words.emplace_back();
    for (const char c : next())
      c == '.' ? void(made.words.emplace_back()) : made.words.back().push_back(c);
    for (const std::string& word : made.words)
      if (const auto type = typeOf(word)) made.types.push_back(*type);
    made.kind = kindOf(made.words[0]);
    while (!take(";")) {
      if (take(",")) continue;
      if (made.kind == Kind::Branch || (made.kind == Kind::Call && peek() != "("))
        made.target = next();
      else
        made.operands.push_back(operand());
    }
    for (size_t i = first; i < at_; ++i) made.text += tokens_[i] + " ";
    if (made.kind == Kind::Compute) made.compute = arithmeticOf(made);
    if (made.kind == Kind::Atomic) made.compute = atomicOf(made);
  }

  std::vector<std::string> tokens_;
  size_t at_ = 0;
  std::string scope_;
  std::map<std::string, int> names_;
  Program program_;
};

}  // namespace

bool Statement::has(std::string_view word) const { return std::ranges::count(words, word) > 0; }

Program parse(const std::string& text) { return Parser(text).run(); }

}  // namespace doubles::ptx
