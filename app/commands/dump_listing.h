#pragma once

#include <optional>
#include <string>

#include "app/commands/commands.h"
#include "core/xla_dump/dump.h"

// `check` and `steps` on a dump. Both read every snapshot, and neither needs lineage.

namespace hloscope {

// Each module at that step, or else its last. Damage that leaves something to open is a warning.
Loaded checkDump(const std::string& path, const std::optional<std::string>& module,
                 const std::optional<std::string>& step);

int listSnapshots(const StepsArguments& arguments);
int listSnapshots(const xla::Dump& dump, const StepsArguments& arguments);

}  // namespace hloscope
