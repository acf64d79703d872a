#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/ir/instruction.h"
#include "core/text/scanner.h"

namespace hloscope {

// How one typed member of Attributes is written.
struct AttributeSyntax {
  std::string_view key;
  bool required;
  Status (*read)(Scanner&, Attributes&);
  std::string (*write)(const Attributes&);  // empty if the value is the default
};

// The op's typed attributes, in the order in which XLA prints them.
std::span<const AttributeSyntax> typedAttributes(Op op);

// Where an attribute that names computations puts them in Instruction::callees.
struct CalleeSyntax {
  std::string_view key;
  size_t position;
  bool isList;
};

const CalleeSyntax* findCalleeSyntax(std::string_view key);

// The keys that the op's callees are printed with, in order. A list takes all that are left.
std::span<const std::string_view> calleeKeys(Op op, bool choosesByPred);
bool acceptsCalleeKey(Op op, std::string_view key);

}  // namespace hloscope
