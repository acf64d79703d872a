#pragma once

#include <array>

#include "views/common/pane.h"
#include "views/text/listing.h"

namespace hloscope::views {

// By side. Two have the same number of lines, with partners opposite each other. An overlaid diff
// is one listing, in the place of the side after.
using Listings = std::array<ListingPtr, 2>;

// The modules as hloscope prints them, without metadata. Lines are aligned by the comparison's
// pairing, so a new number in a name is no change, nor is the order of the computations, nor that
// of the instructions unless the module is scheduled. `folded` leaves out what is far from a
// change.
Listings listComparison(const Comparison& comparison, DiffStyle style, bool folded = false);

}  // namespace hloscope::views
