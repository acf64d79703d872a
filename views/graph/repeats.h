#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace hloscope::views {

// Blocks that follow one another in a sequence and hold the same tokens, in any order.
struct Repeat {
  int start = 0, length = 0, count = 0;

  int end() const { return start + length * count; }
};

struct Token {
  uint64_t kind = 0;
  int weight = 1;  // how many instructions it stands for
};

// For each boundary from `start` to `end`, how many edges cross it that are no longer than that.
using CutCosts = std::function<std::vector<int>(int start, int end)>;

// The repeats worth folding, apart and in order. A layer could be said to start at any of its
// instructions, so blocks start where they are most numerous, and then where the cut is cheapest.
std::vector<Repeat> findRepeats(std::span<const Token> tokens, const CutCosts& cutCosts);

}  // namespace hloscope::views
