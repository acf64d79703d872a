#pragma once

#include <string>
#include <string_view>

#include "gpu/plan/bundle.h"

namespace hloscope::gpu {

// Starts a runner with these flags, pipes `input` to it and reads its reply. `command` is a shell
// command, such as "ssh box hloscope-runner"; if empty, the runner beside this program is used.
Result<RunnerReply> askRunner(const std::string& command, std::string_view flags,
                              std::string_view input);

}  // namespace hloscope::gpu
