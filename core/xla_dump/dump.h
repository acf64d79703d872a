#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "core/xla_dump/compilation.h"

// What XLA writes with --xla_dump_to, as a folder or an archive of one. Nothing in it is executed
// or changed.

namespace hloscope::xla {

struct Dump {
  std::string path;
  std::vector<CompilationPtr> modules;  // in the order compiled; at least one
  std::vector<std::string> unknown;     // the paths of files that we have no name for
  std::vector<std::string> problems;    // of the whole; each module has its own
};

// Whether the path is a folder or an archive, and so for openDump() and not for loadFile().
bool isDump(const std::string& path);

// For a folder this reads little more than the names of its files.
Result<Dump> openDump(const std::string& path, const std::stop_token& stop = {});

// The position of the module with that id ("module_0004.jit_f", "module_0004" or "0004"), that
// name, or that number counting from 1. Without a choice, of the largest.
Result<size_t> findModule(const Dump& dump, const std::optional<std::string>& choice);

// What tells a module from the others in a list. It reads the final module and XLA's reports.
struct Overview {
  std::string signature;                  // "(f32[8,32], f32[32]) -> f32[8]"
  std::optional<int64_t> instructions;    // of the last snapshot that can be read
  std::optional<int64_t> kernels;         // launches in XLA's thunks; without them, our count
  std::optional<int64_t> allocatedBytes;  // by XLA's buffer assignment
};
Overview readOverview(const Compilation& compilation);

}  // namespace hloscope::xla
