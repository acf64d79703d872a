#pragma once

#include <optional>
#include <string_view>

#include "core/ir/module.h"

namespace hloscope {

struct LayoutFault {
  InstrId instruction;
  std::string_view problem;  // completes a sentence that starts with the instruction's name
};

// The first place where layouts disagree: around a layout-preserving operation or a broadcast,
// through a tuple, between a caller and its callee, or between a constant and its data. Works
// under an Editor too.
std::optional<LayoutFault> checkLayouts(const Module& module, CompId computation);

}  // namespace hloscope
