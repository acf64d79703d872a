#pragma once

#include <span>

#include "core/ir/editor.h"

// The edits that make and grow fusions. They refuse nothing.

namespace hloscope {

// Puts a new fusion in the place of the last of `members`, which lists operands before their users.
// A member moves into the body, and keeps its id, unless something outside still needs it; then
// the body gets a copy.
InstrId buildFusion(Editor& editor, std::span<const InstrId> members, FusionKind kind);

// Moves `other`, or its whole body, into the fusion. Those of its results that are still needed
// outside become further elements of the fusion's result. The two must have no path between them,
// except that `other` may be an operand of the fusion.
void absorb(Editor& editor, InstrId fusion, InstrId other);

}  // namespace hloscope
