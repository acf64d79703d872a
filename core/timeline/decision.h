#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/ir/instruction.h"

namespace hloscope {

// One reason for a yes or a no. Rules are constants that outlive every decision.
struct Rule {
  std::string_view id;  // "pass.what-happened"; stable, because tests, docs and scripts cite it
  // The sentence. {0}, {1}, ... stand for the names of the decision's instructions, {*} for all
  // of them, {evidence} for its evidence as a chain of names, and {name} for the fact so named.
  std::string_view text;
};

struct Bytes {
  int64_t count;
};
struct EstimatedMicros {
  double value;
};

// A named number, or a piece of text such as a layout, that a decision rests on.
struct Fact {
  std::string_view name;  // a string literal
  std::variant<int64_t, Bytes, EstimatedMicros, std::string> value;
};

struct Decision {
  const Rule* rule = nullptr;
  bool accepted = false;
  std::vector<InstrId> instructions;
  std::vector<Fact> facts;
  std::vector<InstrId> evidence;  // a cycle's path, or a chain of constraints
  int64_t rewritesBefore = 0;     // in its step
};

std::string toString(const Fact& fact);  // its value, with its unit

// The rule's sentence, filled in.
std::string describe(const Decision& decision,
                     const std::function<std::string_view(InstrId)>& nameOf);

}  // namespace hloscope
