#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "core/text/attribute_syntax.h"
#include "core/text/module_builder.h"
#include "core/text/opcode_syntax.h"

namespace hloscope {

// Reads the instructions between a computation's braces. body_reader.cpp takes each as far as its
// operands, and body_attributes.cpp takes the rest.
class BodyReader {
 public:
  BodyReader(Scanner& in, Reading& reading, ModuleBuilder& builder)
      : in_(in), reading_(reading), builder_(builder) {}

  Result<CompId> read(std::string_view name);

 private:
  // The instructions that one line describes. They differ in the short form of an async op.
  struct Described {
    Instruction& outer;
    Instruction& inner;  // takes the attributes that belong to the opcode
    Opcode opcode;
    size_t firstKey = 0;  // in keys_
  };

  Status readInstruction();
  Result<Opcode> readOperation(Instruction& instruction, bool hasShape, int depth);
  Result<Opcode> readOpcode(Instruction& instruction);
  Status readArguments(Instruction& instruction, int depth);
  Status readOperand(Instruction& user, int depth);
  Status readElementOperand(Instruction& user, std::string_view tuple);
  Status giveElementItsShape(Instruction& element);
  Status readNestedOperand(Instruction& user, std::optional<Shape> shape, int depth);
  Status checkOperandCount(Instruction& instruction);
  Result<Instruction*> wrapAsync(Instruction& start, Op wrapped);

  Status readAttributes(Described line);
  Status readAttribute(std::string_view key, const Described& line);
  Status readKeptAttribute(std::string_view key, Instruction& instruction);
  void keepAsCut(Instruction& instruction, std::string_view key);
  Status readMetadata(Instruction& instruction);
  Status readCallees(Instruction& caller, const CalleeSyntax& syntax);
  Status checkAttributesPresent(const Described& line, bool isCut);
  bool wasGiven(const Described& line, std::string_view key) const;

  Scanner& in_;
  Reading& reading_;
  ModuleBuilder& builder_;
  std::unordered_set<std::string_view> unknownOpcodes_;
  std::map<std::pair<CompId, std::string>, const Instruction*> elements_;  // written as tuple#1
  // Those of the instruction being read, after those of any that it is written inside.
  std::vector<std::string_view> keys_;
  // The instructions made from one line of source have the same metadata, and share it.
  std::unordered_map<std::string_view, std::shared_ptr<const std::string>, NameHash> metadata_;
  std::shared_ptr<const std::string> lastMetadata_;
};

}  // namespace hloscope
