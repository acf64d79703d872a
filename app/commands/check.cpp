#include "app/commands/commands.h"
#include "app/commands/input.h"
#include "app/commands/json_reports.h"
#include "core/support/units.h"

namespace hloscope {
namespace {

std::string summary(std::string_view path, const ModulePtr& module) {
  if (!module) return fmt::format("{}: failed", path);
  return fmt::format("{}: ok: {}, {}, {}", path, module->header.name,
                     countOf(std::ssize(module->computations()), "computation"),
                     countOf(module->instructionCount(), "instruction"));
}

}  // namespace

int checkCommand(const CheckArguments& arguments) {
  int status = kExitDone;
  for (const std::string& path : arguments.paths) {
    const LoadedModule loaded = loadFile(path);
    for (const Diagnostic& diagnostic : loaded.diagnostics) printDiagnostic(path, diagnostic);
    if (!loaded.module) status = kExitBadInput;
    const std::string line =
        arguments.json ? checkToJson(path, loaded) : summary(path, loaded.module);
    if (const Status written = writeOutput("", line + '\n'); !written)
      return reportError(path, written.error());
  }
  return status;
}

}  // namespace hloscope
