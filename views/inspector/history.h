#pragma once

#include "views/inspector/page.h"

// An instruction's biography as parts of a page.

namespace hloscope::views {

// From the branch's explainer, or while there is none from the steps so far.
Biography biographyOf(const Sighting& where);

// "Made by priority-fusion (0047)", and for a fusion the pass that began it.
QString writeOrigin(PageWriter& page, const Biography& biography);
QString writeHistory(PageWriter& page, const Biography& biography);
QString writeConstraints(PageWriter& page, const Biography& biography);
QString writeSourceLines(PageWriter& page, const Biography& biography);

}  // namespace hloscope::views
