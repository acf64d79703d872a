#pragma once

#include "app/document/contents.h"

// One branch of a session file, for the commands and for checking a lesson.

namespace hloscope::document {

struct OpenedBranch {
  std::string part;
  std::vector<Diagnostic> warnings;  // of that part, with their places in the file
  Contents contents;
  size_t module = 0;
  std::optional<int64_t> from;
  views::WhatIf whatIf;
  std::shared_ptr<DeviceFiles> devices;

  // Null unless it starts from a dump.
  xla::CompilationPtr compilation() const;
  bool isXla() const { return contents.dump && !from; }
  // The same input with another recipe.
  Result<OpenedBranch> forked(std::optional<int64_t> from, const views::WhatIf& whatIf,
                              const Document& document) const;
  Result<ModulePtr> start() const;  // what our passes start from; if they are XLA's, its last
  std::unique_ptr<StepSource> steps() const;
};

// `branch` is one of the module in view, and `path` that of the file.
Result<OpenedBranch> openBranch(const Document& document, const SavedBranch& branch,
                                const std::string& path);

}  // namespace hloscope::document
