#pragma once

#include "app/commands/input.h"

// Session files as the input of a command, which works on the branch that was in view.

namespace hloscope {

// As openStep(). Without a step, the module that the branch starts from; of a dump, the final one.
std::optional<Input> openSession(const InputArguments& input,
                                 const std::optional<std::string>& step,
                                 const PassArguments& pipeline, Accept accept);
// The steps of that branch, unless flags steer the passes in its place.
Result<std::unique_ptr<StepSource>> savedStepsOf(const Input& input, const PassArguments& pipeline);
// For a command that runs the passes itself: the flags that say what the branch does, unless some
// are given.
Result<PipelineOptions> pipelineOptions(const PassArguments& arguments, const Input& input);
Result<Device> deviceOf(const Input& input, const PassArguments& pipeline);
// Null unless the branch is XLA's.
const xla::Dump* savedDumpOf(const Input& input);

// Reads every part, and tests the claims of a lesson. It has no modules if there is an error.
Loaded checkSession(const std::string& path);

}  // namespace hloscope
