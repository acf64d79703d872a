#include "passes/layout/check.h"
#include "app/commands/commands.h"
#include "app/commands/dump_listing.h"
#include "app/commands/input.h"
#include "app/commands/json_reports.h"
#include "app/commands/session_input.h"
#include "app/document/session_file.h"
#include "core/support/units.h"

namespace hloscope {
namespace {

std::string describe(const Module& module) {
  return fmt::format("{}, {}, {}", module.header.name,
                     countOf(std::ssize(module.computations()), "computation"),
                     countOf(module.instructionCount(), "instruction"));
}

std::string summary(std::string_view path, const Loaded& loaded, bool ok) {
  if (!ok) return fmt::format("{}: failed", path);
  if (loaded.modules.size() == 1)
    return fmt::format("{}: ok: {}", path, describe(*loaded.modules.front()));
  std::string line = fmt::format("{}: ok: {} modules", path, loaded.modules.size());
  for (size_t i = 0; i < loaded.modules.size(); ++i)
    line += fmt::format("; {}: {}", i + 1, describe(*loaded.modules[i]));
  return line;
}

// Adds an error for each module whose layouts disagree, or cannot be checked.
bool checkAllLayouts(Loaded& loaded) {
  const size_t known = loaded.diagnostics.size();
  for (const ModulePtr& module : loaded.modules) {
    if (const Status verified = requireVerified(*module); !verified) {
      loaded.diagnostics.push_back(
          {Severity::Error, verified.error().where, verified.error().message});
    } else if (const std::optional<LayoutFault> fault = checkLayouts(*module)) {
      const Instruction& at = (*module)[fault->instruction];
      loaded.diagnostics.push_back(
          {Severity::Error, at.span, fmt::format("{} {}", at.name, fault->problem)});
    }
  }
  return loaded.diagnostics.size() == known;
}

Loaded loadAny(const std::string& path, const CheckArguments& arguments) {
  if (document::isSessionFile(path)) {
    if (!arguments.module && !arguments.step) return checkSession(path);
    return {.diagnostics = {{.message = "a session is checked whole, without --module or --step"}}};
  }
  if (xla::isDump(path)) return checkDump(path, arguments.module, arguments.step);
  Loaded loaded = loadFile(path);
  if (loaded.modules.empty() || (!arguments.module && !arguments.step)) return loaded;
  const auto chosen = [&]() -> Result<ModulePtr> {
    const ModulePtr& module =
        loaded.modules[HLO_TRY(findModule(loaded.modules, arguments.module.value_or("1")))];
    if (arguments.step) HLO_CHECK(requireVerified(*module));
    return HLO_TRY(stepOf(module, arguments.step))->module;
  }();
  loaded.modules.clear();
  if (chosen)
    loaded.modules.push_back(*chosen);
  else
    loaded.diagnostics.push_back({Severity::Error, chosen.error().where, chosen.error().message});
  return loaded;
}

}  // namespace

int checkCommand(const CheckArguments& arguments) {
  // The last is never freed, which for a large module would take a tenth of the whole time.
  static Loaded& loaded = *new Loaded;
  int status = kExitDone;
  for (const std::string& path : arguments.paths) {
    loaded = Loaded();
    loaded = loadAny(path, arguments);
    const bool layoutsAgree = !arguments.layouts || checkAllLayouts(loaded);
    for (const Diagnostic& diagnostic : loaded.diagnostics) printDiagnostic(path, diagnostic);
    const bool ok = layoutsAgree && !loaded.modules.empty() &&
                    (!arguments.strict || loaded.diagnostics.empty());
    if (!ok) status = kExitBadInput;
    const std::string line =
        arguments.json ? checkToJson(path, loaded, ok) : summary(path, loaded, ok);
    if (const Status written = writeOutput("", line + '\n'); !written)
      return reportError(path, written.error());
  }
  return status;
}

}  // namespace hloscope
