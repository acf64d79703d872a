#include "app/commands/commands.h"
#include "app/commands/input.h"
#include "core/text/printer.h"

namespace hloscope {

int printCommand(const PrintArguments& arguments) {
  const std::optional<Input> input = openStep(arguments, arguments.step, {}, Accept::Any);
  if (!input) return kExitBadInput;
  const Status written = writeOutput(arguments.output, printModule(*input->module));
  return written ? kExitDone : reportError(arguments.path, written.error());
}

}  // namespace hloscope
