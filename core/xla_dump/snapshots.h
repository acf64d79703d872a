#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/xla_dump/compilation.h"

// A module's snapshots one after another, for those who need no lineage between them.

namespace hloscope::xla {

struct Reading {
  size_t index = 0;
  std::string pass;      // what made its change, as a Step has it
  bool changed = false;  // its bytes differ from those before; for the first, from the input's
  ModulePtr module;      // the one before, unless it changed
  std::optional<Error> failure;  // it is missing or cannot be read, and so has not changed
  std::vector<Diagnostic> warnings;
  std::vector<std::string> notes;
};

// Parses a snapshot only if it differs from the one before, and keeps only that one.
class SnapshotWalk {
 public:
  explicit SnapshotWalk(const Compilation& compilation) : compilation_(compilation) {}

  // What comes before the first snapshot: the input, or failing that the first that can be read.
  // Null if none can; there is then nothing to walk.
  ModulePtr start();
  std::optional<Reading> next();

 private:
  Status read(const Snapshot& snapshot, Reading& reading);
  void attribute(const Snapshot& snapshot, bool scheduled, Reading& reading) const;

  const Compilation& compilation_;
  size_t index_ = 0;
  ModulePtr start_, module_;
  std::vector<Diagnostic> startWarnings_;
  std::string bytes_;                // of `module_`
  std::string protoText_;            // the same as text, if those are a proto
  std::optional<size_t> firstLost_;  // of the snapshots since `module_` that could not be read
};

// Whether the step stands for a snapshot that is missing or cannot be read. It has the module
// before it, which does not mean that its pass changed nothing.
bool isLost(const Step& step);

// From its file's name alone.
StepHeading headingOf(const Compilation& compilation, size_t index);

// For --step: a number, "input", "last", or a pass, which means its last run to change anything,
// or else its first. Only a pass makes it read any file. The snapshot is not a missing one.
Result<const Snapshot*> chooseSnapshot(const Compilation& compilation, std::string_view step);

struct LastSnapshot {
  size_t index;
  ModulePtr module;
};
// The last that can be read. The error is that of the very last.
Result<LastSnapshot> loadLast(const Compilation& compilation);

}  // namespace hloscope::xla
