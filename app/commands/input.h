#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "app/commands/commands.h"
#include "core/ir/module.h"
#include "core/load/load.h"
#include "core/support/result.h"
#include "core/timeline/step.h"
#include "core/xla_dump/dump.h"
#include "passes/pipeline.h"

// What the commands share: opening their input, reading their flags and writing their output.

namespace hloscope {

namespace document {
struct OpenedBranch;
}

void printDiagnostic(std::string_view path, const Diagnostic& diagnostic);  // to stderr

// A command that only shows a module takes any. One that runs passes on it or evaluates it cannot
// take an ill-typed module or a fragment.
enum class Accept { Verified, Any };

struct Input {
  ModulePtr module;                 // as given; of a dump, the final one
  xla::CompilationPtr compilation;  // null unless the steps are to be XLA's
  std::string path;                 // of the file that the module's positions refer to
  std::shared_ptr<const document::OpenedBranch> saved;  // of a session file
};

// Loads a file, a dump or a session, prints its diagnostics and picks the module. With
// `input.start`, the module is that step's, and there is no compilation.
std::optional<Input> openInput(const InputArguments& input, Accept accept = Accept::Verified);
// The same, for one who wants only the module. Null on failure.
ModulePtr openModule(const InputArguments& input, Accept accept = Accept::Verified);
// The module at a step: a snapshot of a dump, or else the outcome of `pipeline` so far.
std::optional<Input> openStep(const InputArguments& input, const std::optional<std::string>& step,
                              const PassArguments& pipeline, Accept accept = Accept::Verified);

// XLA's snapshots for a dump, and otherwise our passes.
Result<std::unique_ptr<StepSource>> stepSourceOf(const Input& input, const PassArguments& pipeline);
// What XLA did cannot be steered.
Status refusePassFlags(const PassArguments& pipeline);

// Prints what is wrong with it as warnings, but not yet what is wrong with each module.
std::optional<xla::Dump> openDump(const std::string& path);
void printWarning(std::string_view path, std::string message);

// Prints "path:line:column: error: message" and returns kExitBadInput.
int reportError(std::string_view path, const Error& error);

// Alarms that a pass raises go to stderr.
Result<PipelineOptions> pipelineOptions(const PassArguments& arguments);

// The step of the pipeline that --step names; without one, the module as given.
Result<StepPtr> stepOf(ModulePtr module, const std::optional<std::string>& step,
                       const PassArguments& pipeline = {});

// To stdout if the path is empty or "-".
Status writeOutput(const std::string& path, std::string_view contents);

}  // namespace hloscope
