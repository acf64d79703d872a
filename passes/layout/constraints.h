#pragma once

#include <map>
#include <string>

#include "passes/layout/slots.h"

// The steps that fill the slots of one computation.

namespace hloscope::layout {

// The data of each channel that has an end in a computation already laid out, by channel_id.
using ChannelTable = std::map<std::string, Shape, std::less<>>;

// What holds on every target. `signature` is that of the computation itself, and the two rules
// say why its parameters and its result are so.
void addGeneralConstraints(Slots& slots, const Signature& signature, const Rule& parameterRule,
                           const Rule& resultRule, const ChannelTable& channels);

// What the GPU's libraries need.
void addGpuConstraints(Slots& slots, const Device& device);

// Spreads the constraints, and then gives every buffer that is left a fallback.
void spreadConstraints(Slots& slots);

// Whether the instruction keeps the layouts that it was written with, because nothing is known
// about what else it could work with.
bool keepsWrittenLayouts(const Editor& editor, const Instruction& instruction);

}  // namespace hloscope::layout
