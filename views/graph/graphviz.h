#pragma once

#include <iosfwd>

namespace hloscope::views {

// The worker's side: answers each line that holds a BoxGraph with one that holds its Arrangement,
// until the input ends. False on a request that it cannot read or lay out.
bool serveLayouts(std::istream& requests, std::ostream& replies);

}  // namespace hloscope::views
