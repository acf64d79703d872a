#pragma once

#include <stop_token>

#include "views/inspector/page.h"

namespace hloscope::views {

// Why the two were or were not fused, and the override that asks for the opposite.
Page inspectPair(const Comparison& comparison, InstrId first, InstrId second);

// Where each comes from, and the reasons on the edges between them.
Page inspectGroup(const Comparison& comparison, std::span<const InstrId> ids,
                  const std::stop_token& stop);

}  // namespace hloscope::views
