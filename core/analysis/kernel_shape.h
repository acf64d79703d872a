#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/ir/module.h"

// What kind of kernel an instruction becomes. The fusion passes and the code generator both ask
// here, so that they agree. Everything works under an Editor too.

namespace hloscope {

// Each result element depends only on the operands' elements at its index. A fusion qualifies if
// its body holds only parameters, constants and such instructions.
bool isElementwise(const Module& module, const Instruction& instruction);

// Whether the instruction keeps every element at its position in memory: a bitcast, a free
// reshape or transpose, or an elementwise operation whose operands are in the result's order.
bool keepsPositions(const Module& module, const Instruction& instruction);

// Whether the kernel reads this operand only at the position in memory that it is writing.
bool readsOnlyInPlace(const Module& module, const Instruction& instruction, InstrId operand);

// A reduce seen in memory order, with neighbouring dimensions of one kind merged.
struct ReductionForm {
  // A row reduction is [outer: reduced, kept, reduced]. A column one is [outer: kept, reduced,
  // kept]. A missing run has size 1.
  bool isRow = true;
  int64_t outer = 1, kept = 1, reduced = 1;

  int64_t results() const { return isRow ? kept : outer * kept; }
  bool isParallel() const;       // worth spreading over a warp
  bool finishesInBlock() const;  // small enough for one thread block
  bool operator==(const ReductionForm&) const = default;
};

// Empty if it is not a reduce, or has more than three runs.
std::optional<ReductionForm> reductionForm(const Module& module, const Instruction& instruction);
// The layout in which a reduce's results follow the memory order of its input.
Layout keptLayout(const Module& module, const Instruction& reduce);
bool isParallelReduction(const Module& module, const Instruction& instruction);
// Whether, even inside a fusion, each of its elements is computed once however often it is read.
bool isComputedOnce(const Module& module, const Instruction& instruction);
bool isTiledTranspose(const Module& module, const Instruction& instruction);

// The instructions that give a kernel's results: the operands of a fusion's root tuple, its root,
// or a bare instruction itself.
std::vector<InstrId> kernelOutputs(const Module& module, const Instruction& instruction);

// The instruction that dictates the kernel's loop, as multi-output fusion defines it.
const Instruction& findHero(const Module& module, const Instruction& instruction);

enum class KernelKind {
  None,  // not a launch
  Loop,
  RowReduction,
  ColumnReduction,
  Library,  // a bare matrix product, convolution, FFT or custom call
};

std::string_view spelling(KernelKind kind);  // "loop", "row-reduction", ...

struct KernelShape {
  KernelKind kind = KernelKind::None;
  ReductionForm form;               // of a reduction kernel
  std::vector<InstrId> reductions;  // the parallel reductions that share its loop
};

// A kernel is a reduction kernel if its parallel reductions all have one form, none feeds
// another, each reaches the outputs only through operations that keep positions, and every other
// output is as large as their input or their result. Any other fusion is a loop, before which
// its parallel reductions need launches of their own.
KernelShape classifyKernel(const Module& module, const Instruction& instruction);

}  // namespace hloscope
