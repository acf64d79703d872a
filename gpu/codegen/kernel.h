#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/analysis/device.h"
#include "core/analysis/kernel_shape.h"
#include "gpu/codegen/value_ref.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace hloscope::gpu {

// GPU code serves the cuda and simt targets.
enum class Flavor { Gpu, Host };

// A value that lies in one of the kernel's arguments, in the layout of `shape`.
struct Binding {
  ValueRef value;
  Shape shape;
  int argument = 0;
};

// A reduction with few results is split, to give every core work. The first launch leaves partial
// results and a second one finishes them.
enum class Phase { Whole, Partial, Finish };

// Everything that decides one kernel's code. An input and an output share an argument where the
// kernel works in place; distinct arguments never overlap.
struct KernelSpec {
  const Module* module = nullptr;
  std::string symbol;
  KernelShape shape;
  std::vector<Binding> inputs;
  std::vector<Binding> outputs;  // of a loop: all with the same number of elements, above 0
  int argumentCount = 0;
  Phase phase = Phase::Whole;
  int64_t splits = 1;
  std::vector<int> partials;  // for each array that is reduced, the argument for [results, splits]
};

// A kernel as LLVM IR that is not yet optimised.
struct KernelCode {
  std::string symbol;
  int64_t blocks = 1, threads = 1;
  bool synchronises = false;  // it has shuffles or barriers
  std::unique_ptr<llvm::LLVMContext> context;
  std::unique_ptr<llvm::Module> module;

  KernelCode();
  KernelCode(KernelCode&&) noexcept;
  KernelCode& operator=(KernelCode&&) = delete;  // would end a context before its module
  ~KernelCode();
};

// A constant that is written into the code, and so needs no argument.
bool isImmediate(const Instruction& instruction);

ElementType computeType(ElementType type);  // f32 for the 16-bit floats
// For each array of a reduce, the type of its running totals and partial results.
std::vector<ElementType> totalTypes(const Module& module, const Instruction& reduce);

int64_t chooseSplits(const ReductionForm& form, Flavor flavor, const Device& device);

// A GPU kernel takes its arguments as parameters. A host kernel also takes a range of tasks.
KernelCode emitKernel(const KernelSpec& spec, Flavor flavor);

}  // namespace hloscope::gpu
