#include "core/load/load.h"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <utility>

#include "core/ir/verifier.h"
#include "core/load/foreign.h"
#include "core/load/unpack.h"
#include "core/proto/reader.h"
#include "core/stablehlo/import.h"
#include "core/support/files.h"
#include "core/text/characters.h"
#include "core/text/cleaner.h"
#include "core/text/paste/statements.h"
#include "core/text/reader.h"
#include "core/text/suggestion.h"

namespace hloscope {
namespace {

Diagnostic asDiagnostic(Severity severity, Error error) {
  return {severity, error.where, std::move(error.message)};
}

Result<std::vector<Module>> alone(Result<Module> module) {
  std::vector<Module> modules;
  modules.push_back(HLO_TRY(std::move(module)));
  return modules;
}

Result<std::vector<Module>> readBinary(std::string_view bytes, Loaded& loaded) {
  ProtoModule proto = HLO_TRY(readProto(bytes, &loaded.diagnostics));
  loaded.text = std::move(proto.text);
  return alone(std::move(proto.module));
}

// Prose also says "HloModule", and a message may quote only the first line of one.
bool holdsHloModule(std::string_view text) {
  constexpr std::string_view kKeyword = "HloModule ";
  for (size_t at = text.find(kKeyword); at != text.npos; at = text.find(kKeyword, at + 1))
    if (const std::string_view rest = text.substr(at); !paste::moduleHead(rest).empty())
      return contains(rest, "ENTRY ") || contains(rest, "ROOT ");
  return false;
}

// HLO comes first, because its strings can hold MLIR or anything else. But a few lines of another
// format can pass for a fragment of HLO.
Result<std::vector<Module>> readText(Loaded& loaded) {
  Result<std::vector<Module>> modules = readModules(loaded.text, &loaded.diagnostics);
  const auto isWhole = [](const Module& module) { return module.header.verified; };
  if ((modules && std::ranges::any_of(*modules, isWhole)) || holdsHloModule(loaded.text))
    return modules;
  if (const std::optional<std::string> proto = protoFromBytesRepr(loaded.text)) {
    loaded = {};
    return readBinary(*proto, loaded);
  }
  std::vector<Diagnostic> warnings;
  auto imported = importPastedMlir(loaded.text, importStableHlo, &warnings);
  const Status known = refuseForeignText(loaded.text);
  if (!imported && known) return modules;
  if (imported && modules && contains(loaded.text, "ROOT "))
    warnings.push_back({Severity::Warning,
                        modules->front().root(modules->front().header.entry).span,
                        "only the StableHLO is read; to open this fragment of HLO, give it alone"});
  loaded.diagnostics = std::move(warnings);
  return alone(imported ? std::move(*imported) : tl::unexpected(known.error()));
}

// It starts well, but may still have a prompt or the rest of a bug report after it.
Result<std::vector<Module>> readMlir(Loaded& loaded) {
  Result<Module> module = importStableHlo(loaded.text, &loaded.diagnostics);
  if (module) return alone(std::move(module));
  loaded.diagnostics.clear();
  if (holdsHloModule(loaded.text)) return readText(loaded);
  return alone(importPastedMlir(loaded.text, importStableHlo, &loaded.diagnostics)
                   .value_or(std::move(module)));
}

// Leaves in `loaded` the warnings, and the text that they refer to.
Result<std::vector<Module>> read(std::string bytes, Loaded& loaded) {
  bytes = HLO_TRY(unpack(std::move(bytes)));
  if (looksLikeProto(bytes)) return readBinary(bytes, loaded);
  HLO_CHECK(refuseForeignBinary(bytes));
  loaded.text = std::move(bytes);
  return looksLikeMlir(loaded.text) ? readMlir(loaded) : readText(loaded);
}

// A fragment is not checked: what is wrong with it is what was left out.
ModulePtr verified(Module module, std::vector<Diagnostic>& warnings) {
  if (module.header.verified)
    for (Error& fault : verify(module)) {
      module.header.verified = false;
      warnings.push_back(asDiagnostic(Severity::Warning, std::move(fault)));
    }
  return std::make_shared<const Module>(std::move(module));
}

const Instruction* firstStandIn(const Module& module) {
  for (size_t index = 0; index < module.idLimit(); ++index)
    if (const auto id = static_cast<InstrId>(index); module.contains(id) && module[id].isStandIn())
      return &module[id];
  return nullptr;
}

}  // namespace

Loaded load(std::string bytes) {
  Loaded loaded;
  if (Result<std::vector<Module>> modules = read(std::move(bytes), loaded))
    for (Module& module : *modules)
      loaded.modules.push_back(verified(std::move(module), loaded.diagnostics));
  else
    loaded.diagnostics.push_back(asDiagnostic(Severity::Error, std::move(modules.error())));
  std::ranges::stable_sort(loaded.diagnostics, {}, [](const Diagnostic& item) {
    return std::pair(item.where.line, item.where.column);
  });
  return loaded;
}

Loaded loadFile(const std::string& path) {
  std::error_code unreadable;
  Result<std::string> bytes =
      path != "-" && std::filesystem::is_directory(path, unreadable)
          ? fail("this is a directory, and only one module is taken here; name a file in it")
          : readFile(path);
  if (bytes) return load(std::move(*bytes));
  return {.diagnostics = {asDiagnostic(Severity::Error, std::move(bytes.error()))}};
}

Result<size_t> findModule(std::span<const ModulePtr> modules, std::string_view choice) {
  std::vector<std::string_view> names;
  std::vector<std::string> listed;
  std::vector<size_t> matches;
  for (const ModulePtr& module : modules) {
    names.push_back(module->header.name);
    listed.push_back(fmt::format("{} '{}'", names.size(), names.back()));
    if (names.back() == choice) matches.push_back(names.size());
  }
  if (matches.size() == 1) return matches.front() - 1;
  if (matches.size() > 1)
    return fail("the modules {} are all named '{}'; give the number of one",
                fmt::join(matches, ", "), choice);

  size_t number = 0;
  const char* end = choice.data() + choice.size();
  if (std::from_chars(choice.data(), end, number).ptr == end && number >= 1 &&
      number <= modules.size())
    return number - 1;
  constexpr size_t kMaxListed = 20;
  if (listed.size() > kMaxListed) {
    listed.resize(kMaxListed);
    listed.push_back(fmt::format("and {} more", modules.size() - kMaxListed));
  }
  return fail("there is no module '{}', only {}{}", choice, fmt::join(listed, ", "),
              didYouMean(choice, names));
}

bool isFragment(const Module& module) {
  return !module.header.verified && (firstStandIn(module) != nullptr || verify(module).empty());
}

Status requireVerified(const Module& module) {
  if (module.header.verified) return {};
  constexpr std::string_view kOutcome = "can be shown and printed, but not optimised or run";
  if (const Instruction* standIn = firstStandIn(module))
    return failAt(standIn->span, "'{}' is not defined; a fragment {}", standIn->name, kOutcome);
  if (isFragment(module)) return fail("part of the module is left out; a fragment {}", kOutcome);
  const Error fault = verify(module).front();
  return failAt(fault.where, "{}; an ill-typed module {}", fault.message, kOutcome);
}

std::string formatDiagnostic(std::string_view path, const Diagnostic& diagnostic) {
  const SourceSpan& where = diagnostic.where;
  return fmt::format(
      "{}{}: {}: {}", path, where.known() ? fmt::format(":{}:{}", where.line, where.column) : "",
      diagnostic.severity == Severity::Error ? "error" : "warning", diagnostic.message);
}

}  // namespace hloscope
