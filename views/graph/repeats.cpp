#include "views/graph/repeats.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

namespace hloscope::views {
namespace {

// Below these many instructions a fold hides less than it costs to read.
constexpr int kLeastBlockWeight = 8, kLeastWeight = 64;

// SplitMix64's finaliser, so that sums of different tokens do not meet.
uint64_t scatter(uint64_t value) {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

class RepeatFinder {
 public:
  RepeatFinder(std::span<const Token> tokens, const CutCosts& cutCosts)
      : tokens_(tokens), size_(static_cast<int>(tokens.size())), cutCosts_(cutCosts) {
    for (const Token& token : tokens) {
      sums_.push_back(sums_.back() + scatter(token.kind + 1));
      weights_.push_back(weights_.back() + token.weight);
    }
  }

  std::vector<Repeat> run() const {
    std::map<int, Repeat> chosen;
    for (const Repeat& candidate : candidates()) {
      const int middle = candidate.start + candidate.count / 2 * candidate.length;
      const auto next = chosen.upper_bound(middle);
      const int low = next == chosen.begin() ? 0 : std::prev(next)->second.end();
      const int high = next == chosen.end() ? size_ : next->first;
      if (middle < low || middle + candidate.length > high) continue;
      const Repeat room = extend(middle, candidate.length, low, high);
      if (!isWorthFolding(room)) continue;
      const Repeat turned = turn(room, low, high);
      chosen.emplace(turned.start, turned);
    }
    std::vector<Repeat> repeats;
    repeats.reserve(chosen.size());
    for (const auto& [start, repeat] : chosen) repeats.push_back(repeat);
    return repeats;
  }

 private:
  uint64_t sumOf(int start, int length) const { return sums_[start + length] - sums_[start]; }
  int weightOf(const Repeat& repeat) const {
    return weights_[repeat.end()] - weights_[repeat.start];
  }
  bool isWorthFolding(const Repeat& repeat) const {
    // Two scopes of one name, such as Dense_0 and Dense_1, are clearer side by side.
    return repeat.count >= (repeat.length == 1 ? 3 : 2) && weightOf(repeat) >= kLeastWeight &&
           weightOf(repeat) >= kLeastBlockWeight * repeat.count;
  }

  Repeat extend(int start, int length, int low, int high) const {
    const uint64_t sum = sumOf(start, length);
    Repeat repeat{start, length, 1};
    for (; repeat.start - length >= low && sumOf(repeat.start - length, length) == sum;
         ++repeat.count)
      repeat.start -= length;
    while (repeat.end() + length <= high && sumOf(repeat.end(), length) == sum) ++repeat.count;
    return repeat;
  }

  // A token that comes once in each block gives its length away. Heaviest first.
  std::vector<Repeat> candidates() const {
    struct Seen {
      int at = 0;
      int coveredTo = 0;  // by a repeat that is known already
    };
    std::unordered_map<uint64_t, Seen> seen;
    std::vector<Repeat> found;
    for (int at = 0; at < size_; ++at) {
      const auto [entry, first] = seen.try_emplace(tokens_[at].kind);
      const int last = std::exchange(entry->second.at, at);
      if (first || at <= entry->second.coveredTo) continue;
      const Repeat repeat = extend(last, at - last, entry->second.coveredTo, size_);
      if (repeat.count > 1) entry->second.coveredTo = repeat.end();
      if (isWorthFolding(repeat)) found.push_back(repeat);
    }
    std::ranges::stable_sort(found, std::greater(), [&](const Repeat& repeat) {
      // Without its first block, which favours many short blocks over a few long ones.
      return weightOf(repeat) - weightOf(repeat) / repeat.count;
    });
    return found;
  }

  Repeat turn(const Repeat& repeat, int low, int high) const {
    const int first = repeat.start + (repeat.count - 1) / 2 * repeat.length;
    const std::vector<int> costs = cutCosts_(first, first + repeat.length);
    Repeat best = repeat;
    int least = costs.back();
    for (int shift = 1; shift < repeat.length; ++shift) {
      const Repeat turned = extend(first + shift, repeat.length, low, high);
      if (std::pair(turned.count, -costs[shift]) <= std::pair(best.count, -least)) continue;
      best = turned;
      least = costs[shift];
    }
    return best;
  }

  std::span<const Token> tokens_;
  int size_;
  const CutCosts& cutCosts_;
  std::vector<uint64_t> sums_{0};
  std::vector<int> weights_{0};
};

}  // namespace

std::vector<Repeat> findRepeats(std::span<const Token> tokens, const CutCosts& cutCosts) {
  return RepeatFinder(tokens, cutCosts).run();
}

}  // namespace hloscope::views
