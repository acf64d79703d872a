#include "app/commands/input.h"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <system_error>

#include "app/commands/session_input.h"
#include "app/document/session_file.h"
#include "core/support/files.h"
#include "core/text/suggestion.h"
#include "core/xla_dump/snapshots.h"

namespace hloscope {
namespace {

std::vector<std::string> splitPassList(std::string_view list) {
  std::vector<std::string> names;
  constexpr std::string_view kSeparators = ", ";
  for (size_t at = list.find_first_not_of(kSeparators); at != list.npos;) {
    const size_t end = list.find_first_of(kSeparators, at);
    names.emplace_back(list.substr(at, end - at));
    at = list.find_first_not_of(kSeparators, end);
  }
  return names;
}

Status addFuel(PipelineOptions& options, std::string_view text) {
  const size_t equals = text.find('=');
  const std::string_view pass = equals == text.npos ? "" : text.substr(0, equals);
  const std::string_view digits = equals == text.npos ? text : text.substr(equals + 1);
  int64_t count = -1;
  const char* end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, count).ptr != end || count < 0)
    return fail("--fuel takes N or PASS=N, where N is 0 or more, not '{}'", text);
  const std::vector<std::string_view> names = passNames();
  if (equals != text.npos && std::ranges::count(names, pass) == 0)
    return fail("--fuel names the pass '{}', which is not one of {}{}", pass,
                fmt::join(names, ", "), didYouMean(pass, names));
  options.fuel[std::string(pass)] = count;
  return {};
}

Result<ModulePtr> choose(const Loaded& loaded, const InputArguments& input, Accept accept) {
  const std::vector<ModulePtr>& modules = loaded.modules;
  ModulePtr module = modules[input.module ? HLO_TRY(findModule(modules, *input.module)) : 0];
  if (!input.module && modules.size() > 1)
    printWarning(input.path, fmt::format("taking '{}', the first of {} modules; --module picks "
                                         "another, and 'hloscope check' lists them",
                                         module->header.name, modules.size()));
  if (accept == Accept::Verified) HLO_CHECK(requireVerified(*module));
  return module;
}

std::optional<Input> openFile(const InputArguments& input, Accept accept) {
  const Loaded loaded = loadFile(input.path);
  const Result<ModulePtr> module = loaded.modules.empty() ? nullptr : choose(loaded, input, accept);
  // The fault that a module is refused for is not also a warning.
  for (const Diagnostic& diagnostic : loaded.diagnostics)
    if (module || !module.error().message.starts_with(diagnostic.message))
      printDiagnostic(input.path, diagnostic);
  if (!module) reportError(input.path, module.error());
  if (!module || !*module) return std::nullopt;
  return Input{.module = *module, .path = input.path};
}

Result<xla::CompilationPtr> choose(const xla::Dump& dump, const InputArguments& input) {
  xla::CompilationPtr compilation = dump.modules[HLO_TRY(xla::findModule(dump, input.module))];
  if (!input.module && dump.modules.size() > 1)
    printWarning(input.path, fmt::format("taking {}, the largest of {} modules; --module picks "
                                         "another, and 'hloscope steps' lists them",
                                         compilation->id, dump.modules.size()));
  for (const std::string& problem : compilation->problems)
    printWarning(input.path, fmt::format("{}: {}", compilation->id, problem));
  return compilation;
}

Result<Input> readSnapshot(const xla::CompilationPtr& compilation, const std::string& step) {
  const xla::Snapshot& snapshot = *HLO_TRY(xla::chooseSnapshot(*compilation, step));
  const Loaded loaded = xla::loadSnapshot(*compilation, snapshot);
  const std::string path = compilation->pathOf(snapshot.file());
  for (const Diagnostic& diagnostic : loaded.diagnostics) printDiagnostic(path, diagnostic);
  return Input{loaded.modules.empty() ? nullptr : loaded.modules.front(), compilation, path};
}

Result<Input> readLast(const xla::CompilationPtr& compilation) {
  const xla::LastSnapshot last = HLO_TRY(xla::loadLast(*compilation));
  const std::string path = compilation->pathOf(compilation->snapshots[last.index].file());
  if (const xla::Snapshot& end = compilation->snapshots.back();
      last.index + 1 < compilation->snapshots.size())
    printWarning(compilation->pathOf(end.file()),
                 fmt::format("this cannot be read, so step {} is taken as the last", last.index));
  return Input{last.module, compilation, path};
}

std::optional<Input> openSnapshot(const InputArguments& input,
                                  const std::optional<std::string>& step, Accept accept) {
  const std::optional<xla::Dump> dump = openDump(input.path);
  if (!dump) return std::nullopt;
  Result<Input> opened = choose(*dump, input).and_then([&](const xla::CompilationPtr& chosen) {
    return step ? readSnapshot(chosen, *step) : readLast(chosen);
  });
  if (!opened) reportError(input.path, opened.error());
  if (!opened || !opened->module) return std::nullopt;
  if (const Status usable = accept == Accept::Any ? Status() : requireVerified(*opened->module);
      !usable) {
    reportError(opened->path, usable.error());
    return std::nullopt;
  }
  return std::move(*opened);
}

}  // namespace

void printDiagnostic(std::string_view path, const Diagnostic& diagnostic) {
  std::fputs((formatDiagnostic(path, diagnostic) + '\n').c_str(), stderr);
}

void printWarning(std::string_view path, std::string message) {
  printDiagnostic(path, {.severity = Severity::Warning, .message = std::move(message)});
}

std::optional<xla::Dump> openDump(const std::string& path) {
  Result<xla::Dump> dump = xla::openDump(path);
  if (!dump) {
    reportError(path, dump.error());
    return std::nullopt;
  }
  for (const std::string& problem : dump->problems) printWarning(path, problem);
  return std::move(*dump);
}

std::optional<Input> openInput(const InputArguments& input, Accept accept) {
  std::optional<Input> opened = openStep(input, input.start, {}, accept);
  if (opened && input.start) opened->compilation = nullptr;
  return opened;
}

ModulePtr openModule(const InputArguments& input, Accept accept) {
  const std::optional<Input> opened = openInput(input, accept);
  return opened ? opened->module : nullptr;
}

std::optional<Input> openStep(const InputArguments& input, const std::optional<std::string>& step,
                              const PassArguments& pipeline, Accept accept) {
  if (document::isSessionFile(input.path)) return openSession(input, step, pipeline, accept);
  if (xla::isDump(input.path)) {
    const Status unsteered = refusePassFlags(pipeline);
    if (unsteered) return openSnapshot(input, step, accept);
    reportError(input.path, unsteered.error());
    return std::nullopt;
  }
  std::optional<Input> opened = openFile(input, step ? Accept::Verified : accept);
  if (!opened || !step) return opened;
  const Result<StepPtr> found = stepOf(opened->module, step, pipeline);
  if (found) return Input{.module = (*found)->module, .path = input.path};
  reportError(input.path, found.error());
  return std::nullopt;
}

Status refusePassFlags(const PassArguments& pipeline) {
  if (!pipeline.passes && pipeline.fuel.empty() && pipeline.vetoes.empty() &&
      pipeline.forces.empty() && !pipeline.verify)
    return {};
  return fail(
      "a dump's steps are XLA's, so --passes, --fuel, --veto, --force and --verify do not apply. "
      "To "
      "go on from one with hloscope's passes, give --step to 'opt' or 'steps'");
}

Result<std::unique_ptr<StepSource>> stepSourceOf(const Input& input,
                                                 const PassArguments& pipeline) {
  if (input.saved && !input.compilation) return savedStepsOf(input, pipeline);
  if (!input.compilation) return makePipeline(input.module, HLO_TRY(pipelineOptions(pipeline)));
  HLO_CHECK(refusePassFlags(pipeline));
  if (!input.compilation->hint.empty())
    printWarning(input.compilation->dumpPath, input.compilation->hint);
  return xla::makeStepSource(input.compilation);
}

int reportError(std::string_view path, const Error& error) {
  printDiagnostic(path, {Severity::Error, error.where, error.message});
  return kExitBadInput;
}

Result<PipelineOptions> pipelineOptions(const PassArguments& arguments) {
  PipelineOptions options;
  if (arguments.passes)
    options.passes = splitPassList(*arguments.passes == "none" ? "" : *arguments.passes);
  options.device = HLO_TRY(findDevice(arguments.device));
  for (const std::string& fuel : arguments.fuel) HLO_CHECK(addFuel(options, fuel));
  for (const std::string& pair : arguments.vetoes)
    options.overrides.push_back(HLO_TRY(parseOverride(Override::Veto, pair)));
  for (const std::string& pair : arguments.forces)
    options.overrides.push_back(HLO_TRY(parseOverride(Override::Force, pair)));
  options.verify = arguments.verify;
  options.warn = [](const std::string& message) { printWarning("hloscope", message); };
  return options;
}

Result<StepPtr> stepOf(ModulePtr module, const std::optional<std::string>& step,
                       const PassArguments& pipeline) {
  if (!step) return inputStep(std::move(module));
  PipelineOptions options = HLO_TRY(pipelineOptions(pipeline));
  Timeline timeline(HLO_TRY(makePipeline(std::move(module), std::move(options))));
  StepPtr found = timeline.step(HLO_TRY(timeline.findStep(*step)));
  if (found->failure) return tl::unexpected(*found->failure);
  return found;
}

Status writeOutput(const std::string& path, std::string_view contents) {
  if (!path.empty() && path != "-") return writeFile(path, contents);
  if (std::fwrite(contents.data(), 1, contents.size(), stdout) == contents.size() &&
      std::fflush(stdout) == 0)
    return {};
  return fail("cannot write to standard output: {}", std::generic_category().message(errno));
}

}  // namespace hloscope
