#pragma once

#include <string>
#include <vector>

#include "core/ir/module.h"

namespace hloscope {

struct PrintOptions {
  bool metadata = true;  // with the stack-frame tables
  // A constant with more elements than this is written {...}. Negative: none is.
  int64_t maxConstantElements = -1;
};

// HLO text that XLA reads back, one instruction a line. If `lines` is given, it receives for
// each instruction id its line, counted from 1, or 0 where there is no such instruction.
std::string printModule(const Module& module, const PrintOptions& options = {},
                        std::vector<int>* lines = nullptr);

// "%name = shape opcode(%operands), attributes", without ROOT.
std::string printInstruction(const Module& module, const Instruction& instruction,
                             const PrintOptions& options = {});

// What stands between a constant's parentheses. It reads back as the same values.
std::string printLiteral(const Literal& literal);

}  // namespace hloscope
