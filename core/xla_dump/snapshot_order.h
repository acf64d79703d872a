#pragma once

#include <cstdint>
#include <span>

#include "core/xla_dump/compilation.h"
#include "core/xla_dump/file_names.h"

namespace hloscope::xla {

struct SnapshotFile {
  SnapshotName name;
  File file;
};

// Fills in the snapshots, the backend, the hint, and what is missing or left over from another
// run. The compilation has its files already. Each missing number is taken from `missingLeft`,
// since a name can claim any number at all.
void orderSnapshots(Compilation& compilation, std::span<const SnapshotFile> files,
                    int64_t& missingLeft);

}  // namespace hloscope::xla
