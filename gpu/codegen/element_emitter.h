#pragma once

#include <map>

#include "gpu/codegen/reducer.h"

namespace hloscope::gpu {

// Generates "this instruction's element at this index", back to the kernel's inputs. Every kernel
// shape is a loop around it. An index may lie outside the array, and then gives a harmless value.
class ElementEmitter {
 public:
  explicit ElementEmitter(KernelBuilder& kernel);

  llvm::Value* element(ValueRef value, Indices index);
  Reducer reducerOf(const Instruction& reduce);

  // From now on this value is `result`, whatever the index: a reduction that the kernel finished.
  void pin(ValueRef value, llvm::Value* result) { pinned_[value] = result; }

  // Computes the outputs at these indices, and only then stores them, since one of them may
  // overwrite an input.
  void writeOutputs(std::span<const Binding* const> outputs, std::span<const Indices> indices);
  // The same, at one position in each output's memory.
  void writeOutputs(std::span<const Binding* const> outputs, const Index& position);

 private:
  using Request = KernelBuilder::ElementKey;
  // What one element is made from. Where there are conditions, it is the first operand whose
  // condition holds, or else the last.
  struct Recipe {
    std::vector<Request> operands;
    Values conditions;
  };

  const Shape& shapeOf(ValueRef value) const { return leafOf(module_, value); }
  llvm::Value* known(const Request& request) const;
  Recipe recipeFor(const Request& request);
  Recipe padRecipe(const Instruction& pad, const Indices& index);
  Recipe concatenateRecipe(const Instruction& concatenate, const Indices& index);
  Recipe updateRecipe(const Instruction& update, const Indices& index);
  Indices sourceIndex(const Instruction& instruction, const Indices& index);
  Indices clampedStarts(const Instruction& instruction, size_t firstStart, const Dims& sizes);
  llvm::Value* compute(const Request& request, const Recipe& recipe);
  llvm::Value* reduceInLoop(const Request& request);
  llvm::Value* dotInLoop(const Instruction& dot, const Indices& index);

  KernelBuilder& kernel_;
  const Module& module_;
  std::map<ValueRef, const Binding*> inputs_;
  std::map<ValueRef, llvm::Value*> pinned_;
};

}  // namespace hloscope::gpu
