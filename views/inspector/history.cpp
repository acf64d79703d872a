#include "views/inspector/history.h"

#include <algorithm>

namespace hloscope::views {
namespace {

using Kind = HistoryEvent::Kind;

// Follows replacements until one survives the step.
InstrId heirOf(const Step& step, InstrId id) {
  for (const LineageLink& link : step.lineage)
    if (link.from == id && link.kind == LineageLink::Kind::Replaced && !step.module->contains(id))
      id = link.to;
  return step.module->contains(id) ? id : InstrId::None;
}

}  // namespace

std::vector<HistoryEvent> traceHistory(std::span<const StepPtr> steps, InstrId id) {
  std::vector<HistoryEvent> events;
  for (size_t index = steps.size(); index-- > 1 && id != InstrId::None;) {
    const Step& step = *steps[index];
    const bool was = step.before->contains(id);
    const bool is = step.module->contains(id);
    if (was && !is) events.push_back({Kind::Removed, index, id, heirOf(step, id)});
    if (!is || (was && step.before->record(id) == step.module->record(id))) continue;

    const ModuleDiff diff = diffModules(*step.before, *step.module, step.lineage);
    if (!was) {
      events.push_back({Kind::Made, index, id, diff.originOf(id)});
      id = diff.originOf(id);
    } else if (const auto change = std::ranges::find(diff.changed, id, &InstructionChange::after);
               change != diff.changed.end()) {
      events.push_back({Kind::Changed, index, id, InstrId::None, change->kinds});
    }
  }
  if (!steps.empty() && steps.front()->module->contains(id)) events.push_back({Kind::Given, 0, id});
  std::ranges::reverse(events);
  return events;
}

}  // namespace hloscope::views
