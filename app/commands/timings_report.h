#pragma once

#include <string>
#include <string_view>

#include "core/support/result.h"
#include "core/timeline/timings.h"

namespace hloscope {

// The three forms in which `hloscope run` prints its result.
std::string timingsToTable(const Timings& timings);
std::string timingsToCsv(const Timings& timings);
std::string timingsToJson(const Timings& timings);

// How the window reads the reply of its worker.
Result<Timings> timingsFromJson(std::string_view text);

}  // namespace hloscope
