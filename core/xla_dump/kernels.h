#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/xla_dump/compilation.h"

// What XLA runs: its thunks, their launch sizes, and the code that it generated.

namespace hloscope::xla {

struct Launch {
  std::array<int64_t, 3> grid{}, threads{};
  int64_t sharedBytes = 0;
};

std::string toString(const std::array<int64_t, 3>& sizes);  // "128", "16 × 8"

struct Thunk {
  int64_t id = 0;
  int depth = 0;            // a thunk's children follow it, one deeper
  std::string branch;       // "condition", "body", ...: the part of its parent that it is in
  std::string kind;         // "kCustomKernel", "kCopy", "kWhile", ...
  std::string detail;       // the rest of its line
  std::string instruction;  // in the final module; empty for a wrapper, or if no file tells
  std::string kernel;       // equal fusions share one; empty unless it launches a kernel
  std::optional<Launch> launch;
  int line = 0;
};

// The files with one kernel's code. One file may hold several kernels.
struct KernelCode {
  std::string kernel;
  std::optional<File> llvm, optimizedLlvm, ptx;
};

struct Kernels {
  std::string file;           // of the thunks; empty for a CPU, which writes none
  std::vector<Thunk> thunks;  // in order; a loop's body is listed once
  std::vector<std::string> problems;

  int64_t launches() const;
  const std::string* damage() const;  // the problem for which thunks may be missing, or null
  // The kernel that an instruction of the final module runs, for findCode().
  std::string kernelOf(std::string_view instruction) const;
};

Kernels readKernels(const Compilation& compilation);
// In place of thunks that XLA did not write: the instructions of a verified module that do work,
// in its order. Their kind is their opcode.
std::vector<Thunk> inferThunks(const Module& module);

// How a GPU kernel is named after an instruction: "fusion.5" becomes "fusion_5".
std::string kernelSpelling(std::string_view instruction);

// By kernel. This reads every code file, since only their contents say which kernel they hold.
std::vector<KernelCode> indexCode(const Compilation& compilation);
const KernelCode* findCode(const std::vector<KernelCode>& index, std::string_view kernel);

Kernels parseThunks(std::string_view sequence, std::string_view metadata);
std::vector<std::string> kernelsDefinedIn(std::string_view code);  // LLVM IR or PTX

}  // namespace hloscope::xla
