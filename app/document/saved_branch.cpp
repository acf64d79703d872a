#include "app/document/saved_branch.h"

#include "app/document/what_if_steps.h"
#include "core/xla_dump/snapshots.h"

namespace hloscope::document {

xla::CompilationPtr OpenedBranch::compilation() const {
  return contents.dump ? contents.dump->modules[module] : nullptr;
}

Result<OpenedBranch> OpenedBranch::forked(std::optional<int64_t> from, const views::WhatIf& whatIf,
                                          const Document& document) const {
  HLO_CHECK(checkStart(from, whatIf, compilation().get()));
  OpenedBranch fork = *this;
  fork.from = from;
  fork.whatIf = HLO_TRY(devices->usable(whatIf, document));
  return fork;
}

Result<ModulePtr> OpenedBranch::start() const {
  if (!contents.dump) return contents.loaded.modules[module];
  if (!from) return HLO_TRY(xla::loadLast(*compilation())).module;
  const StepPtr snapshot = Timeline(xla::makeStepSource(compilation())).step(*from);
  if (!snapshot) return fail("none of the dump's snapshots can be read");
  return snapshot->module;
}

std::unique_ptr<StepSource> OpenedBranch::steps() const {
  if (isXla()) return xla::makeStepSource(compilation());
  return makeWhatIfSteps([branch = *this] { return branch.start().value_or(nullptr); }, whatIf);
}

Result<OpenedBranch> openBranch(const Document& document, const SavedBranch& branch,
                                const std::string& path) {
  const bool own = !branch.ownPart().empty();
  const Part& part = *document.findPart(own ? branch.ownPart() : document.input);
  OpenedBranch opened{.part = part.name,
                      .contents = HLO_TRY(readContents(part, path)),
                      .devices = std::make_shared<DeviceFiles>()};
  opened.contents.loaded.text = {};
  opened.warnings = std::move(opened.contents.loaded.diagnostics);
  for (Diagnostic& warning : opened.warnings) warning.where = placeInFile(part, warning.where);
  opened.module = HLO_TRY(opened.contents.findModule(own ? branch.module : document.work.module));
  return opened.forked(branch.from, branch.whatIf, document);
}

}  // namespace hloscope::document
