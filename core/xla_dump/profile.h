#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/timeline/timings.h"
#include "core/xla_dump/compilation.h"

// What jax.profiler measured of XLA's own code.

namespace hloscope::xla {

// The `target` of timings that come from a profile.
inline constexpr std::string_view kProfileTarget = "xla";

// Every run of one instruction on one device.
struct ProfiledOp {
  std::string module, instruction, device;
  int64_t program = -1;  // the number in the module's id, if the trace has it
  std::vector<double> micros;
};

struct Profile {
  std::string file;
  std::vector<ProfiledOp> ops;  // at least one
};

// A JSON trace or an xplane file, perhaps in gzip.
Result<Profile> parseProfile(std::string bytes);
// One of those, or a folder with one somewhere in it, of which the newest is taken.
Result<Profile> openProfile(const std::string& path);
// The newest in or beside the dump that has times for this module.
Result<Profile> findProfile(const Compilation& compilation);

// The times of the final module's instructions. `number` is that of the module's id, which tells
// modules of one name apart; -1 if unknown. It fails if the profile is of another module.
Result<Timings> timingsOf(const Profile& profile, const Module& module, int64_t number,
                          const Device& estimateDevice);

}  // namespace hloscope::xla
