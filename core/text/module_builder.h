#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/ir/module.h"
#include "core/ir/name_table.h"
#include "core/text/scanner.h"

namespace hloscope {

// Turns what the parser reads into a Module: gives out ids, and resolves names, which may be used
// before they are defined. Every name is a part of the scanner's text, and so has a position.
class ModuleBuilder {
 public:
  explicit ModuleBuilder(Scanner& in) : in_(in) {}

  // Computations nest where one is written inline. One without a name is given one at the end.
  Result<CompId> beginComputation(std::string_view name);
  Status endComputation(SourceSpan where);
  Module& module() { return module_; }

  // Adds to the innermost open computation. The caller fills in the rest.
  Result<Instruction*> addInstruction(std::string_view name, SourceSpan where, bool isRoot);

  // `writtenShape` is the shape written in front of the name, if any.
  Status addOperand(Instruction& user, std::string_view name, std::optional<Shape> writtenShape);
  Status addControlPredecessor(Instruction& user, std::string_view name);
  void setCallee(Instruction& caller, size_t position, std::string_view name);
  static void setCallee(Instruction& caller, size_t position, CompId callee);

  // For an instruction that is written without a shape.
  Status inferShapeLater(Instruction& instruction);
  bool hasShape(InstrId id) const { return !shapeless_.contains(id); }

  Result<Module> finish();

 private:
  // A use of a name, and the place that its id belongs in.
  struct Use {
    Instruction* user;
    std::vector<InstrId>* list;
    size_t position;
    std::string_view name;
    std::optional<Shape> writtenShape;
  };
  struct Call {
    Instruction* caller;
    size_t position;
    std::string_view name;
  };
  struct Scope {
    CompId id;
    NameTable names;
    std::vector<Use> forwardUses;
  };

  Status addUse(Use use);
  Status bind(const Use& use, InstrId id);
  Status resolveForwardUses(const Scope& scope);
  Status resolveCalls();
  void nameAnonymousComputations();
  Status inferShapes();

  Scanner& in_;
  Module module_;
  std::vector<Scope> scopes_;
  std::unordered_map<std::string_view, CompId> computationNames_;
  std::vector<Call> calls_;
  std::unordered_map<InstrId, Instruction*> shapeless_;
};

}  // namespace hloscope
