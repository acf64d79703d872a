#include <algorithm>
#include <cstring>

#include "tests/gpu/doubles/ptx/program.h"

namespace doubles::ptx {
namespace {

using Kind = Statement::Kind;

constexpr size_t kWarp = 32;

// Room that is aligned for any access.
class Memory {
 public:
  explicit Memory(const std::vector<char>& initial)
      : size_(initial.size()), pieces_(size_ / sizeof(Piece) + 1) {
    std::ranges::copy(initial, bytes().data());
  }
  std::span<char> bytes() { return {reinterpret_cast<char*>(pieces_.data()), size_}; }

 private:
  struct alignas(128) Piece {
    std::array<char, 128> bytes;
  };
  size_t size_;
  std::vector<Piece> pieces_;
};

struct Thread {
  std::vector<uint64_t> registers;
  Memory own;
  size_t next = 0;
  std::vector<size_t> calls;
  bool carry = false, ended = false;

  uint64_t& operator[](const Operand& operand) { return registers[operand.registers[0]]; }
};

class Block {
 public:
  Block(const Program& program, std::span<char> memory)
      : program_(program),
        memory_(memory),
        globals_(program.spaces[0]),
        shared_(program.spaces[1]) {}

  void run(int64_t block, int64_t count, std::span<const uint64_t> arguments) {
    for (int64_t number = 0; number < count; ++number) start(block, number, arguments);
    while (true) {
      for (Thread& thread : threads_) advance(thread);
      bool shuffled = false;
      for (size_t first = 0; first < threads_.size(); first += kWarp)
        shuffled |=
            shuffle(std::span(threads_).subspan(first, std::min(kWarp, threads_.size() - first)));
      if (shuffled) continue;
      if (std::ranges::all_of(threads_, &Thread::ended)) return;
      if (!std::ranges::all_of(threads_,
                               [&](const Thread& own) { return waits(own, Kind::Barrier); }))
        throw Fault("the threads of a block wait for different things");
      for (Thread& thread : threads_) ++thread.next;
    }
  }

 private:
  void start(int64_t block, int64_t number, std::span<const uint64_t> arguments) {
    const Function& entry = program_.functions.at(program_.entry);
    Thread& thread =
        threads_.emplace_back(Thread{program_.registers, Memory(program_.spaces[2]), entry.start});
    thread.registers[Program::kThreadRegister] = number;
    thread.registers[Program::kBlockRegister] = block;
    const std::array spaces{&globals_, &shared_, &thread.own};
    for (const Variable& variable : program_.variables)
      thread.registers[variable.addressRegister] = reinterpret_cast<uintptr_t>(
          spaces[static_cast<size_t>(variable.space)]->bytes().data() + variable.offset);
    for (size_t i = 0; i < arguments.size(); ++i)
      std::memcpy(&thread.own.bytes()[entry.parameters[i].offset], &arguments[i], sizeof(uint64_t));
  }

  bool waits(const Thread& thread, Kind kind) const {
    return !thread.ended && program_.statements[thread.next].kind == kind;
  }

  // Until it ends, or must wait for other threads.
  void advance(Thread& thread) {
    while (!thread.ended) {
      const Statement& statement = program_.statements[thread.next++];
      if (statement.guard >= 0 &&
          ((thread.registers[statement.guard] & 1) != 0) == statement.guardIsNegated)
        continue;
      switch (statement.kind) {
        case Kind::Compute:
          thread[statement.operands[0]] =
              statement.compute(inputsOf(thread, statement), thread.carry);
          break;
        case Kind::Move: move(thread, statement); break;
        case Kind::Load:
        case Kind::Store: transfer(thread, statement); break;
        case Kind::Atomic: update(thread, statement); break;
        case Kind::Branch: thread.next = program_.labels.at(statement.target); break;
        case Kind::Call: call(thread, statement); break;
        case Kind::Return: leave(thread); break;
        case Kind::Trap: throw Fault("a trap");
        case Kind::Shuffle:
        case Kind::Barrier: --thread.next; return;
      }
    }
  }

  static Statement::Inputs inputsOf(Thread& thread, const Statement& statement) {
    Statement::Inputs inputs{};
    for (size_t i = 1; i < statement.operands.size(); ++i)
      inputs.at(i - 1) = thread[statement.operands[i]];
    return inputs;
  }

  // Either side may be a list of narrower registers, the lowest first.
  static void move(Thread& thread, const Statement& statement) {
    const std::vector<int>&to = statement.operands[0].registers,
          &from = statement.operands[1].registers;
    const int bits = statement.types.back().bits;
    const int given = bits / static_cast<int>(from.size()),
              taken = bits / static_cast<int>(to.size());
    uint64_t value = 0;
    for (size_t i = 0; i < from.size(); ++i)
      value |= extend(thread.registers[from[i]], {.bits = given}) << i * given;
    for (size_t i = 0; i < to.size(); ++i) thread.registers[to[i]] = value >> i * taken;
  }

  char* locate(Thread& thread, const Statement& statement, const Operand& place, size_t bytes) {
    const uint64_t address = thread[place] + place.offset;
    if (address % bytes != 0) throw Fault("a misaligned address in " + statement.text);
    const std::string& space = statement.words[statement.words[1] == "volatile" ? 2 : 1];
    const bool isOwn = space == "local" || space == "param", isShared = space == "shared";
    const bool isGlobal = space == "global" || space == "const",
               isAny = !isOwn && !isShared && !isGlobal;
    for (const auto& [allowed, room] : {std::pair(isGlobal, memory_),
                                        {isGlobal, globals_.bytes()},
                                        {isShared, shared_.bytes()},
                                        {isOwn, thread.own.bytes()}}) {
      const uint64_t offset = address - reinterpret_cast<uintptr_t>(room.data());
      if ((allowed || isAny) && offset < room.size() && offset + bytes <= room.size())
        return &room[offset];
    }
    throw Fault("an illegal address in " + statement.text);
  }

  void transfer(Thread& thread, const Statement& statement) {
    const bool loads = statement.kind == Kind::Load;
    const std::vector<int>& values = statement.operands[loads ? 0 : 1].registers;
    const Type type = statement.types.back();
    const size_t width = type.bits / 8;
    char* place =
        locate(thread, statement, statement.operands[loads ? 1 : 0], width * values.size());
    for (size_t i = 0; i < values.size(); ++i, place += width) {
      uint64_t& value = thread.registers[values[i]];
      if (loads) {
        std::memcpy(&value, place, width);
        value = extend(value, type);
      } else {
        std::memcpy(place, &value, width);
      }
    }
  }

  void update(Thread& thread, const Statement& statement) {
    const size_t width = statement.types.back().bits / 8;
    char* place = locate(thread, statement, statement.operands[1], width);
    Statement::Inputs inputs = inputsOf(thread, statement);
    std::memcpy(inputs.data(), place, width);
    const uint64_t updated = statement.compute(inputs, thread.carry);
    std::memcpy(place, &updated, width);
    thread[statement.operands[0]] = inputs[0];
  }

  // Between a function's own variables and the ones that a call lists for them.
  static void pass(Thread& thread, const std::vector<Variable>& variables, const Operand& listed,
                   bool inwards) {
    const std::span<char> own = thread.own.bytes();
    for (size_t i = 0; i < variables.size(); ++i) {
      char* inner = &own[variables[i].offset];
      char* outer =
          &own[thread.registers[listed.registers.at(i)] - reinterpret_cast<uintptr_t>(own.data())];
      std::memcpy(inwards ? inner : outer, inwards ? outer : inner, variables[i].bytes);
    }
  }

  void call(Thread& thread, const Statement& statement) {
    const Function& callee = program_.functions.at(statement.target);
    pass(thread, callee.parameters, statement.operands.back(), true);
    thread.calls.push_back(thread.next);
    thread.next = callee.start;
  }

  void leave(Thread& thread) {
    thread.ended = thread.calls.empty();
    if (thread.ended) return;
    thread.next = thread.calls.back();
    thread.calls.pop_back();
    const Statement& statement = program_.statements[thread.next - 1];
    pass(thread, program_.functions.at(statement.target).results, statement.operands[0], false);
  }

  // False unless the whole warp has come to a shuffle.
  bool shuffle(std::span<Thread> warp) {
    if (!std::ranges::all_of(warp, [&](const Thread& own) { return waits(own, Kind::Shuffle); }))
      return false;
    const auto operandsOf = [&](const Thread& own) -> auto& {
      return program_.statements[own.next].operands;
    };
    std::array<uint64_t, kWarp> offered{};
    for (size_t lane = 0; lane < warp.size(); ++lane)
      offered[lane] = warp[lane][operandsOf(warp[lane])[1]];
    for (size_t lane = 0; lane < warp.size(); ++lane) {
      Thread& own = warp[lane];
      const Statement& statement = program_.statements[own.next++];
      const Statement::Inputs in = inputsOf(own, statement);
      if (!statement.has("bfly") || warp.size() != kWarp || in[2] != kWarp - 1 ||
          static_cast<uint32_t>(in[3]) != UINT32_MAX)
        throw Fault("a shuffle that is no butterfly of a whole warp: " + statement.text);
      own[statement.operands[0]] = offered[(lane ^ in[1]) % kWarp];
    }
    return true;
  }

  const Program& program_;
  std::span<char> memory_;
  Memory globals_, shared_;
  std::vector<Thread> threads_;
};

}  // namespace

void launch(const Program& program, int64_t blocks, int64_t threads,
            std::span<const uint64_t> arguments, std::span<char> memory) {
  // Backwards, since a GPU promises no order and simple mistakes favour the other.
  for (int64_t block = blocks; block-- > 0;) Block(program, memory).run(block, threads, arguments);
}

}  // namespace doubles::ptx
