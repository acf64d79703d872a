#pragma once

#include <QStringList>

#include "views/common/comparison.h"

namespace hloscope::views {

// How the two sides compare by estimate, and then by measurement. A timing is null if that side
// has not been run. A difference inside the noise is given as none.
QStringList branchVerdict(const Comparison& comparison, const Timings* before,
                          const Timings* after);

}  // namespace hloscope::views
