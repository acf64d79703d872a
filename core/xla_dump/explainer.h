#pragma once

#include <memory>
#include <vector>

#include "core/timeline/explainer.h"
#include "core/xla_dump/compilation.h"

namespace hloscope::xla {

// Gives a step its decisions: what XLA logged during it, and the causes that can be inferred for
// the layouts that it changed. core/timeline/authority.h tells them apart. The step's `file` must
// be set. The logs are read only for the steps that they belong to.
void addReasons(Step& step, const Compilation& compilation);

// Answers from XLA's snapshots and records. `steps` are all those of makeStepSource().
std::unique_ptr<Explainer> makeExplainer(std::vector<StepPtr> steps, CompilationPtr compilation);

}  // namespace hloscope::xla
