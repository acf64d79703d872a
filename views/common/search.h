#pragma once

#include <QString>
#include <vector>

#include "views/common/comparison.h"

namespace hloscope::views {

// The instructions on either side that match every word of the query, the entry's first. A word
// is a regular expression, sought in the name, opcode, shape and op_name. With `name=`, `shape=`
// or `source=` before it, it is sought there alone, and with `op=` it must be the whole opcode.
Result<std::vector<InstrId>> search(const Comparison& comparison, const QString& query);

}  // namespace hloscope::views
