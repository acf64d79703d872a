#pragma once

#include <string_view>

namespace hloscope::views {

// For benchmarks. With HLOSCOPE_TRACE set, the first call for each event prints
// "hloscope: trace: EVENT SECONDS" to standard error, counting from the start of the program.
void trace(std::string_view event);

}  // namespace hloscope::views
