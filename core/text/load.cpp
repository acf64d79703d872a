#include <algorithm>
#include <utility>

#include "core/ir/verifier.h"
#include "core/text/parser.h"

namespace hloscope {

LoadedModule loadModule(std::string_view text) {
  LoadedModule loaded;
  Result<Module> parsed = parseModule(text, &loaded.diagnostics);
  std::vector<Error> faults = parsed ? verify(*parsed) : std::vector{parsed.error()};
  if (faults.empty()) loaded.module = std::make_shared<const Module>(std::move(*parsed));

  for (Error& fault : faults)
    loaded.diagnostics.push_back({Severity::Error, fault.where, std::move(fault.message)});
  std::ranges::sort(loaded.diagnostics, {}, [](const Diagnostic& item) {
    return std::pair(item.where.line, item.where.column);
  });
  return loaded;
}

std::string formatDiagnostic(std::string_view path, const Diagnostic& diagnostic) {
  const SourceSpan& where = diagnostic.where;
  return fmt::format(
      "{}{}: {}: {}", path, where.known() ? fmt::format(":{}:{}", where.line, where.column) : "",
      diagnostic.severity == Severity::Error ? "error" : "warning", diagnostic.message);
}

}  // namespace hloscope
