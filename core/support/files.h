#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/support/result.h"

namespace hloscope {

inline constexpr int64_t kMaxTextBytes = int64_t{1} << 30;

// The whole file, or standard input for "-". Refuses more than kMaxTextBytes.
Result<std::string> readFile(const std::string& path);

// Writes beside `path` and renames into place, so a failure never damages what was there.
// Devices and pipes, such as /dev/stdout, are written directly.
Status writeFile(const std::string& path, std::string_view contents);

}  // namespace hloscope
