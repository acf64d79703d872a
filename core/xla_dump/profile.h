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

// Every run of one launch of one instruction, on one device.
struct ProfiledOp {
  std::string module, instruction;
  std::string event;     // on a GPU, the kernel's name
  std::string device;    // "/host:CPU", "/device:GPU:0"
  int64_t program = -1;  // the number in the module's id, if the trace has it
  bool derived = false;  // the profiler summed it up from other events
  std::vector<double> micros;
};

struct Profile {
  std::string file;
  std::vector<ProfiledOp> ops;  // at least one
};

bool isProfileName(std::string_view path);
// A JSON trace or an xplane file, perhaps in gzip.
Result<Profile> parseProfile(std::string bytes);

struct ProfileTimes {
  std::string file;
  Timings timings;  // in the module's order, and without a total
  std::vector<std::string> warnings;
};

// The times of a final module's instructions. The compilation, which may be null, tells modules of
// one name apart. It fails if the profile is of another module.
Result<ProfileTimes> matchProfile(const Profile& profile, const Module& module,
                                  const Compilation* compilation, const Device& estimateDevice);

// From a trace, or from the newest in a folder that has times for the module.
Result<ProfileTimes> importProfile(const std::string& path, const Module& module,
                                   const Compilation* compilation, const Device& estimateDevice);
// From the newest in or beside the dump that has times for the module.
Result<ProfileTimes> findProfile(const Compilation& compilation, const Module& module,
                                 const Device& estimateDevice);

}  // namespace hloscope::xla
