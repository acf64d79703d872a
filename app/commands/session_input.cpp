#include "app/commands/session_input.h"

#include <algorithm>

#include "app/document/claims.h"
#include "app/document/names.h"
#include "app/document/saved_branch.h"
#include "app/document/session_file.h"
#include "app/document/what_if_steps.h"
#include "core/xla_dump/snapshots.h"

namespace hloscope {
namespace {

using document::Document;
using document::OpenedBranch;

Result<Document> readDocumentAt(const std::string& path, std::vector<Diagnostic>& warnings) {
  return document::readDocument(HLO_TRY(document::readSessionFile(path)), warnings);
}

bool steers(const PassArguments& pipeline) { return !refusePassFlags(pipeline); }

views::WhatIf whatIfOf(const Input& input, const PassArguments& pipeline) {
  views::WhatIf whatIf = steers(pipeline) ? views::WhatIf() : input.saved->whatIf;
  whatIf.device =
      pipeline.device != PassArguments().device ? pipeline.device : input.saved->whatIf.device;
  return whatIf;
}

Result<ModulePtr> readSnapshot(const xla::Compilation& compilation, const std::string& step) {
  const xla::Snapshot& snapshot = *HLO_TRY(xla::chooseSnapshot(compilation, step));
  const Loaded loaded = xla::loadSnapshot(compilation, snapshot);
  if (loaded.modules.empty()) return fail("{} cannot be read", snapshot.file().path);
  return loaded.modules.front();
}

Result<Input> open(const InputArguments& arguments, const std::optional<std::string>& step,
                   const PassArguments& pipeline, std::vector<Diagnostic>& warnings) {
  Document document = HLO_TRY(readDocumentAt(arguments.path, warnings));
  if (arguments.module) document.work.module = arguments.module;
  const auto saved = std::make_shared<const OpenedBranch>(HLO_TRY(
      openBranch(document, arguments.module ? document::SavedBranch() : document.branchInView(),
                 arguments.path)));
  warnings.insert(warnings.end(), saved->warnings.begin(), saved->warnings.end());
  Input input{.compilation = saved->isXla() ? saved->compilation() : nullptr,
              .path = fmt::format("{}({})", arguments.path, saved->part),
              .saved = saved};
  input.module = HLO_TRY(saved->start());
  if (!step) return input;
  if (input.compilation) {
    HLO_CHECK(refusePassFlags(pipeline));
    return Input{HLO_TRY(readSnapshot(*input.compilation, *step)), input.compilation, input.path};
  }
  Timeline timeline(HLO_TRY(stepSourceOf(input, pipeline)));
  const StepPtr found = timeline.step(HLO_TRY(document::findStepName(timeline, *step)));
  if (found->failure) return tl::unexpected(*found->failure);
  return Input{.module = found->module, .path = input.path};
}

Status checkBranches(Document document, const std::string& path, Loaded& loaded) {
  const OpenedBranch shown = HLO_TRY(openBranch(document, document.branchInView(), path));
  loaded.diagnostics.insert(loaded.diagnostics.end(), shown.warnings.begin(), shown.warnings.end());
  loaded.modules = {HLO_TRY(shown.start())};
  std::vector<document::ModuleWork> all = std::move(document.otherModules);
  all.push_back(std::move(document.work));
  for (document::ModuleWork& work : all) {
    document.work = std::move(work);
    const OpenedBranch first = HLO_TRY(openBranch(document, document.work.branches.front(), path));
    for (const document::SavedBranch& branch : document.work.branches)
      HLO_CHECK(branch.ownPart().empty() ? first.forked(branch.from, branch.whatIf, document)
                                         : openBranch(document, branch, path));
  }
  if (document.lesson)
    for (Diagnostic& error : document::checkLesson(document, path))
      loaded.diagnostics.push_back(std::move(error));
  return {};
}

}  // namespace

std::optional<Input> openSession(const InputArguments& input,
                                 const std::optional<std::string>& step,
                                 const PassArguments& pipeline, Accept accept) {
  std::vector<Diagnostic> warnings;
  Result<Input> opened = open(input, step, pipeline, warnings);
  for (const Diagnostic& warning : warnings) printDiagnostic(input.path, warning);
  const Status usable = !opened                 ? tl::unexpected(opened.error())
                        : accept == Accept::Any ? Status()
                                                : requireVerified(*opened->module);
  if (usable) return std::move(*opened);
  reportError(opened ? opened->path : input.path, usable.error());
  return std::nullopt;
}

Result<std::unique_ptr<StepSource>> savedStepsOf(const Input& input,
                                                 const PassArguments& pipeline) {
  const views::WhatIf whatIf = whatIfOf(input, pipeline);
  HLO_CHECK(findDevice(whatIf.device));
  if (!steers(pipeline)) return makeWhatIfSteps([module = input.module] { return module; }, whatIf);
  HLO_CHECK(requireVerified(*input.module));
  return makePipeline(input.module, HLO_TRY(pipelineOptions(pipeline, input)));
}

Result<PipelineOptions> pipelineOptions(const PassArguments& arguments, const Input& input) {
  PipelineOptions options = HLO_TRY(pipelineOptions(arguments));
  if (!input.saved) return options;
  const views::WhatIf whatIf = whatIfOf(input, arguments);
  // A list for --passes would not repeat the simplifications, as the session's does.
  if (whatIf.passes)
    return fail("this session has a pipeline of its own; '--step last' starts from where it ends");
  options.device = HLO_TRY(findDevice(whatIf.device));
  for (const views::PairOverride& wish : whatIf.overrides)
    options.overrides.push_back(
        {wish.kind == views::PairOverride::Veto ? Override::Veto : Override::Force, wish.first,
         wish.second});
  return options;
}

Result<Device> deviceOf(const Input& input, const PassArguments& pipeline) {
  return findDevice(input.saved ? whatIfOf(input, pipeline).device : pipeline.device);
}

const xla::Dump* savedDumpOf(const Input& input) {
  return input.saved && input.saved->isXla() ? input.saved->contents.dump.get() : nullptr;
}

Loaded checkSession(const std::string& path) {
  Loaded loaded;
  const Status sound = readDocumentAt(path, loaded.diagnostics).and_then([&](Document document) {
    return checkBranches(std::move(document), path, loaded);
  });
  if (!sound)
    loaded.diagnostics.push_back({Severity::Error, sound.error().where, sound.error().message});
  if (std::ranges::count(loaded.diagnostics, Severity::Error, &Diagnostic::severity) > 0)
    loaded.modules.clear();
  return loaded;
}

}  // namespace hloscope
