#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// What the name of a file in a dump says. Names are never split at dots, since `sm_9.0a`, `main.7`
// and the names of modules and kernels have dots of their own.

namespace hloscope::xla {

// A file that holds a whole module.
struct SnapshotName {
  enum class Role : uint8_t { Input, Numbered, Final };
  Role role = Role::Numbered;
  std::string stem;  // "folder/module_0001.jit_f"
  bool proto = false;
  int64_t number = 0;
  std::string pipeline, after, before;  // of a numbered one
  std::string backend;                  // of a final one
};

std::optional<SnapshotName> parseSnapshotName(std::string_view path);

struct ModuleName {
  int64_t number = 0;
  std::string name;
};

// Of a stem, or of any file name that starts with one. Only for a stem does `name` mean anything.
std::optional<ModuleName> parseModuleName(std::string_view fileName);

// Whether it is one of the other things that XLA is known to write for a module.
bool isKnownReport(std::string_view path);

}  // namespace hloscope::xla
