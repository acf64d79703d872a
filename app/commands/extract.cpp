#include "app/commands/commands.h"
#include "app/commands/input.h"
#include "core/analysis/extraction.h"
#include "core/text/printer.h"
#include "core/timeline/lookup.h"

namespace hloscope {
namespace {

Status extract(const Input& input, const ExtractArguments& arguments) {
  const ModulePtr& module = input.module;
  const Result<InstrId> id = findByName(*module, arguments.name);
  if (!id)
    return fail("{}{}", id.error().message,
                arguments.step      ? ""
                : input.compilation ? ". For one of an earlier snapshot, add --step"
                                    : ". For one that the passes make, add --step last");
  return writeOutput(arguments.output, printModule(extractInstruction(*module, *id)));
}

}  // namespace

int extractCommand(const ExtractArguments& arguments) {
  const std::optional<Input> input = openStep(arguments, arguments.step, arguments.pipeline);
  if (!input) return kExitBadInput;
  const Status done = extract(*input, arguments);
  return done ? kExitDone : reportError(input->path, done.error());
}

}  // namespace hloscope
