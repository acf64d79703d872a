#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

// An interpreter for the PTX that our kernels become, written from NVIDIA's description of the
// instruction set. simt runs kernels before LLVM optimises them; this runs what a GPU would get.
// Approximate instructions are exact here, and a block's threads take turns.

namespace doubles::ptx {

// PTX that the interpreter does not know, or a kernel that would fault on a GPU.
struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Type {
  enum class Kind : uint8_t { Bits, Signed, Float, Brain, Predicate };
  Kind kind = Kind::Bits;
  int bits = 0;
  bool paired = false;  // two in a register

  bool isFloat() const { return kind == Kind::Float || kind == Kind::Brain; }
};

// Every operand is a register: constants and addresses get one that is filled beforehand.
struct Operand {
  std::vector<int> registers;  // several in braces or parentheses
  int64_t offset = 0;          // in an address
};

struct Statement {
  // The values that an arithmetic instruction reads, and the carry flag.
  using Inputs = std::array<uint64_t, 4>;
  using Compute = std::function<uint64_t(const Inputs&, bool& carry)>;
  enum class Kind : uint8_t {
    Compute,
    Move,
    Load,
    Store,
    Atomic,
    Shuffle,
    Barrier,
    Branch,
    Call,
    Return,
    Trap
  };

  std::string text;
  std::vector<std::string> words;  // "add", "rn", "f32"
  std::vector<Type> types;
  std::vector<Operand> operands;
  Kind kind = Kind::Compute;
  Compute compute;
  int guard = -1;
  bool guardIsNegated = false;
  std::string target;  // a label or a function

  bool has(std::string_view word) const;
};

// Throws for an instruction that it does not know.
Statement::Compute arithmeticOf(const Statement& statement);
Statement::Compute atomicOf(const Statement& statement);  // of the old value and the operands
uint64_t extend(uint64_t value, Type type);               // from its width to 64 bits

struct Variable {
  enum class Space : uint8_t { Global, Shared, Thread };
  Space space;
  int addressRegister;
  size_t offset, bytes;  // in its space
};

struct Function {
  size_t start = 0;
  std::vector<Variable> results, parameters;
};

struct Program {
  static constexpr int kThreadRegister = 0, kBlockRegister = 1;

  std::string target, entry;
  int64_t mostThreads = 0;
  std::vector<Statement> statements;
  std::map<std::string, size_t> labels;
  std::map<std::string, Function> functions;
  std::vector<uint64_t> registers;  // as a thread starts with them
  std::vector<Variable> variables;
  std::array<std::vector<char>, 3> spaces;  // as they start, by Variable::Space
};

Program parse(const std::string& text);

// `memory` is all that the kernel may touch, besides its own variables.
void launch(const Program& program, int64_t blocks, int64_t threads,
            std::span<const uint64_t> arguments, std::span<char> memory);

}  // namespace doubles::ptx
