#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/xla_dump/dump.h"

// Two compilations side by side. Their names mean different things, so none is relied on.

namespace hloscope::xla {

struct KernelPair {
  enum class Kind : uint8_t {
    Same,     // the same operations on the same shapes
    Changed,  // it gives the same results, or some of them, by other means
    Removed,
    Added,
    Recomputed,     // added, to compute again what the program has computed before
    NotRecomputed,  // removed, and was such a one
  };
  Kind kind;
  InstrId before = InstrId::None, after = InstrId::None;  // each in its own module
  InstrId repeats = InstrId::None;  // of those last two: the earlier kernel in its own module
};

std::string_view spelling(KernelPair::Kind kind);  // "recomputed"

// Every launch of two verified modules, paired by what it computes, then by structure and source.
// In the order of the module after, with the removed ones at the end.
std::vector<KernelPair> pairKernels(const Module& before, const Module& after);

// Whether the launch multiplies matrices, in a library or in a fusion. Convolutions do not count.
bool isMatrixProduct(const Module& module, InstrId launch);

// One dump may have the values of large constants, from its protos, where another has {...}. If
// either module leaves any out, this leaves them out of both, so that they are no difference.
void elideAlike(ModulePtr& a, ModulePtr& b);

// A pass on both sides, or on one.
struct StepPair {
  std::optional<size_t> before, after;
  // Whether both dumps show their module at this point. One may lack passes, or end early.
  bool comparable = true;
};

// The longest alignment by pipeline and pass. Every step of both is in it, in order.
std::vector<StepPair> alignSteps(std::span<const StepPtr> before, std::span<const StepPtr> after);

// The step of `to` that has got as far as step `index` of `from`.
size_t alignedStep(std::span<const StepPtr> from, size_t index, std::span<const StepPtr> to);

struct OptionChange {
  std::string name;
  std::optional<std::string> before, after;  // unset where it has its default
};

// What XLA itself reports of one compilation. A dump may lack any of it.
struct Totals {
  // Among its thunks. Library calls are launches, and a loop's body counts once.
  std::optional<int64_t> launches, copies;
  std::optional<int64_t> allocatedBytes;
};

// The module of another dump that has this one's name; of several, one with its signature.
std::optional<size_t> findCounterpart(const Dump& dump, const Compilation& compilation);

// One side of a comparison. Without a compilation, the steps are ours.
struct Course {
  std::span<const StepPtr> steps;
  const Compilation* compilation = nullptr;
};

struct CompilationDiff {
  std::vector<OptionChange> options;  // by name, without those that only steer the dump
  std::vector<std::string> problems;  // why options could not be compared
  std::vector<std::string> damage;    // why totals are left out
  std::vector<StepPair> steps;
  // The first of `steps` after which the graphs differ in more than names, order and metadata.
  std::optional<size_t> parting;
  bool partsExactly = true;  // else they may have parted earlier, where the two cannot be compared
  Totals before, after;

  bool whollyComparable() const;
};

CompilationDiff compareCompilations(const Course& before, const Course& after);

}  // namespace hloscope::xla
