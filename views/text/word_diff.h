#pragma once

#include <QHash>

#include "views/text/listing.h"

namespace hloscope::views {

// For each name on a line before, the one that means the same after. Both are without the %.
using Renames = QHash<QString, QString>;

// Fills `changedWords` of both lines with what is not common to them, once `before` is renamed.
// False if there is nothing.
bool diffWords(ListingLine& before, ListingLine& after, const Renames& renames);

}  // namespace hloscope::views
