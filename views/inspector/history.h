#pragma once

#include <span>
#include <vector>

#include "core/timeline/module_diff.h"
#include "core/timeline/step.h"

namespace hloscope::views {

struct HistoryEvent {
  enum class Kind : uint8_t { Given, Made, Changed, Removed };
  Kind kind;
  size_t step = 0;
  InstrId subject = InstrId::None;  // the instruction, or one of its ancestors
  InstrId other = InstrId::None;    // what it was made from, or what took its place, if anything
  std::vector<ChangeKind> changes;
};

// What each step did to an instruction, and before that to those that it was made from. In order.
std::vector<HistoryEvent> traceHistory(std::span<const StepPtr> steps, InstrId id);

}  // namespace hloscope::views
