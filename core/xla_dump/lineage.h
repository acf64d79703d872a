#pragma once

#include <string>
#include <string_view>

#include "core/timeline/step.h"

// Follows instructions from one of XLA's snapshots to the next. XLA records nothing of the kind, so
// they are matched by name, by metadata and by what they compute. docs/lineage.md tells how.

namespace hloscope::xla {

// The step that leads from `before` to a freshly read snapshot. Its module is the snapshot,
// renumbered: an instruction keeps its id for as long as it keeps its name, and hands it on to the
// one that takes its place with the same opcode. Records that did not change are shared, and if
// none did, the module is `before` itself. Fills `pass`, `before`, `module`, `lineage` and
// `guessed`. Neither module needs to be verified.
Step followSnapshot(const ModulePtr& before, const Module& snapshot, std::string pass);

// Whether the pass gives instructions new names and does nothing else. After any other pass, a new
// name is a new instruction, even if it has taken over an id.
bool onlyRenames(std::string_view pass);

}  // namespace hloscope::xla
