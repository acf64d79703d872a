#pragma once

#include <vector>

#include "core/ir/editor.h"
#include "core/xla_dump/lineage_names.h"

namespace hloscope::xla {

// How a snapshot's instructions descend from those before, while each still has its own ids.
struct Descent {
  std::vector<InstrId> selves;     // by id after: the instruction whose id it takes, or None
  std::vector<InstrId> guessed;    // ids after, whose entry in `selves` is a guess
  std::vector<LineageLink> links;  // from an id before to an id after
};

Descent findDescent(const Module& before, const Module& after, const Namesakes& namesakes);

}  // namespace hloscope::xla
