#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/device.h"
#include "core/load/load.h"
#include "core/timeline/timeline.h"
#include "core/xla_dump/storage.h"

// One module's part of a dump. What XLA wrote beside the snapshots is read by fusion_log.h,
// kernels.h, buffers.h and profile.h.

namespace hloscope::xla {

// The `pass` of a step whose change no dumped pass made, and of the two unnumbered files.
inline constexpr std::string_view kSchedulingStep = "scheduling";
inline constexpr std::string_view kUnlistedStep = "between-passes";
inline constexpr std::string_view kInputStep = "input";
inline constexpr std::string_view kFinalStep = "after-optimizations";

struct Snapshot {
  enum class Kind : uint8_t {
    Input,          // before_optimizations
    Pass,           // whatever changed, `after` changed it
    InsidePass,     // a stage of the pass that `pipeline` names, as copy-insertion writes them
    PipelineStart,  // whatever changed, no dumped pass changed it
    PipelineEnd,    // a nested pipeline, closing as a pass of its parent: the author of nothing
    AfterGap,       // passes that were not dumped ran since the snapshot before
    Final,          // after_optimizations, where it is not the last numbered snapshot again
    Missing,        // a number without a file
  };
  Kind kind = Kind::Missing;
  std::string pipeline, after, before;  // as in the file's name
  std::optional<File> text, proto;      // at least one, unless it is missing

  const File& file() const { return text ? *text : *proto; }
};

// Made from file names alone; everything else is read on demand. Immutable.
struct Compilation {
  std::string id;        // "module_0001.jit_f"; with its folder in front if the id alone repeats
  std::string name;      // "jit_f"
  std::string stem;      // what the paths of its files start with
  std::string backend;   // "gpu", "cpu", or empty if no file tells
  std::string dumpPath;  // as the user gave it
  int64_t number = 0;    // the 1 of that id

  // One for each step, so a numbered snapshot stands at its number. There is at least one. The
  // input is among them only if none is numbered.
  std::vector<Snapshot> snapshots;
  std::optional<Snapshot> input, final;
  std::vector<File> files;            // all of them, by path
  std::vector<std::string> problems;  // what is missing or mixed up, as sentences
  std::string hint;                   // the flag that would give more steps, if one would
  bool hasNamesakes = false;          // another module of its run has its name
  StoragePtr storage;

  // The newest file whose name ends so, as in ".thunk_sequence.txt"; or null.
  const File* find(std::string_view ending) const;
  Result<std::string> read(const File& file) const;  // with gzip taken off
  // Of the file that find() gives, whose path goes to `path`. Empty if there is none.
  Result<std::string> readReport(std::string_view ending, std::string& path) const;
  std::string pathOf(const File& file) const;  // for messages: the dump's path, then its own
};

using CompilationPtr = std::shared_ptr<const Compilation>;

// From the proto where there is one and the text leaves constants out. Ids are the parser's own.
Loaded loadSnapshot(const Compilation& compilation, const Snapshot& snapshot);

// The snapshots as a timeline. A step's `pass` is its snapshot's `after`, or one of the names
// above. A snapshot that cannot be read is a step without a change, with the cause in its notes.
// The source has no step at all only if no snapshot can be read.
std::unique_ptr<StepSource> makeStepSource(CompilationPtr compilation);

struct Option {
  std::string name, value;
  bool operator==(const Option&) const = default;
};

// The flags that differ from XLA's defaults, by name. Empty if the dump does not say.
Result<std::vector<Option>> readOptions(const Compilation& compilation);
std::vector<Option> parseOptions(std::string_view text);
// The GPU that it was compiled for, if the dump describes one.
std::optional<Device> readTargetDevice(const Compilation& compilation);

}  // namespace hloscope::xla
