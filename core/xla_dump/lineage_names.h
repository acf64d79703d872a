#pragma once

#include <string_view>
#include <vector>

#include "core/ir/module.h"

namespace hloscope::xla {

// Instructions of two snapshots that are one and the same, each table by id.
struct Namesakes {
  std::vector<InstrId> afters, befores;
  size_t count = 0;
};

// XLA never gives a name out twice, and never changes the opcode under one. A pass that only
// renames leaves everything where it stands, so with `renamed` position counts before name.
Namesakes findNamesakes(const Module& before, const Module& after, bool renamed);

// A name without what cloning and numbering add: "add" for "add.3.clone.1".
std::string_view stemOf(std::string_view name);

// The metadata without scheduling_name, which only repeats the name. Empty if nothing is left.
std::string_view placeOf(const Instruction& instruction);

}  // namespace hloscope::xla
