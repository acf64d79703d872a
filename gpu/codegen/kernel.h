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
  // Unless this is empty, `shape` is a padded or cropped copy, in which the value's first element
  // has this index. What only one of the two holds is zero in the other.
  Dims origin;
};

// A reduction with few results is split, to give every core work, and on a GPU so is a scan or a
// sort of few long rows. The first launch leaves partial results and the last one finishes them.
// Between the two, a sort has a launch for each doubling of its sorted runs.
enum class Phase { Whole, Partial, Merge, Finish };

// Work of one shape. A kernel's parts are independent, and each has its own blocks or tasks.
struct KernelPart {
  KernelShape shape;
  std::vector<Binding> outputs;  // none is empty
  Phase phase = Phase::Whole;
  int64_t splits = 1;
  int64_t merge = 0;  // which one, from 0
  // Arguments, one for each array that is reduced or sorted: [results, splits] partial results, or
  // the room that sortRoom() asks for.
  std::vector<int> scratch;
};

// Everything that decides one kernel's code. An input and an output share an argument where the
// kernel works in place; distinct arguments never overlap.
struct KernelSpec {
  const Module* module = nullptr;
  std::string symbol;
  std::vector<Binding> inputs;
  std::vector<KernelPart> parts;
  int argumentCount = 0;
};

// A kernel as LLVM IR that is not yet optimised.
struct KernelCode {
  std::string symbol;
  int64_t blocks = 0, threads = 1;
  int64_t sharedBytes = 0;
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
int64_t chooseScanSplits(const Module& module, const Instruction& scan, Flavor flavor,
                         const Device& device);
int64_t chooseSortSplits(const Module& module, const Instruction& sort, Flavor flavor,
                         const Device& device);

// The bytes that a sort or top-k needs in memory for each of its arrays. Empty if its rows are
// short enough for shared memory or the stack.
std::vector<int64_t> sortRoom(const Module& module, const Instruction& sort, Flavor flavor);

// A GPU kernel takes its arguments as parameters. A host kernel also takes a range of tasks.
KernelCode emitKernel(const KernelSpec& spec, Flavor flavor);

}  // namespace hloscope::gpu
