#include <algorithm>
#include <utility>

#include "core/ir/verifier.h"
#include "core/text/parser.h"

namespace hloscope {
namespace {

// One wrong habit in generated text can fault every line.
constexpr size_t kMaxReportedFaults = 50;

}  // namespace

LoadedModule loadModule(std::string_view text) {
  LoadedModule loaded;
  Result<Module> parsed = parseModule(text, &loaded.diagnostics);
  std::vector<Error> faults = parsed ? verify(*parsed) : std::vector{parsed.error()};
  if (faults.empty()) loaded.module = std::make_shared<const Module>(std::move(*parsed));

  const auto position = [](const auto& item) {
    return std::pair(item.where.line, item.where.column);
  };
  std::ranges::sort(faults, {}, position);
  if (faults.size() > kMaxReportedFaults + 1) {
    faults[kMaxReportedFaults].message = fmt::format("{} more errors from here on are not shown",
                                                     faults.size() - kMaxReportedFaults);
    faults.resize(kMaxReportedFaults + 1);
  }
  for (Error& fault : faults)
    loaded.diagnostics.push_back({Severity::Error, fault.where, std::move(fault.message)});
  std::ranges::sort(loaded.diagnostics, {}, position);
  return loaded;
}

std::string formatDiagnostic(std::string_view path, const Diagnostic& diagnostic) {
  const SourceSpan& where = diagnostic.where;
  return fmt::format(
      "{}{}: {}: {}", path, where.known() ? fmt::format(":{}:{}", where.line, where.column) : "",
      diagnostic.severity == Severity::Error ? "error" : "warning", diagnostic.message);
}

}  // namespace hloscope
