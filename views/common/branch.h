#pragma once

#include <QString>
#include <memory>
#include <vector>

#include "core/analysis/device.h"
#include "core/timeline/timeline.h"
#include "views/common/what_if.h"

namespace hloscope {
class Explainer;
namespace xla {
struct Compilation;
}
}  // namespace hloscope

namespace hloscope::views {

// One timeline, as far as it had been computed at some moment. Never changed, so any thread may
// read it; when more steps arrive there is a new record with the same id.
struct Branch {
  int id = 0;
  QString name;  // "Default passes", "Veto exp, sum"
  Origin origin = Origin::Hloscope;
  std::vector<StepPtr> steps;  // from the input on
  bool complete = false;       // whether the last step is among them
  // Null until it is complete, and for a module that no pass can take.
  std::shared_ptr<const Explainer> explainer;
  Device device = h100();  // what the estimates are for
  WhatIf whatIf;
  std::shared_ptr<const xla::Compilation> compilation;  // null unless the steps are XLA's
};

using BranchPtr = std::shared_ptr<const Branch>;

}  // namespace hloscope::views
