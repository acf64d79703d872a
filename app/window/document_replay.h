#pragma once

#include <map>

#include "app/document/saved_view.h"
#include "views/annotations/annotation.h"

// A session file without a window: what one would show of it.

namespace hloscope {

struct OpenedInput;

struct Replay {
  document::SavedView view;         // with its tab, page and sides
  views::ComparisonPtr comparison;  // its branches are complete
  views::SceneOptions scene;
  std::vector<InstrId> selection, evidence;
  views::Annotations annotations;
  std::map<ModulePtr, std::shared_ptr<const Timings>> timings;  // of those branches' steps
  std::vector<std::string> warnings;
  std::shared_ptr<const OpenedInput> input;

  std::shared_ptr<const Timings> timingsOf(const ModulePtr& module) const;  // or null
};

// Runs the passes, but no kernel. `step` replaces the saved one; the saved scene then holds as far
// as that step has its instructions.
Result<Replay> replaySession(const std::string& path, const std::optional<std::string>& step = {});

}  // namespace hloscope
