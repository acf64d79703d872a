#pragma once

#include <string>
#include <string_view>

#include "core/support/result.h"

namespace hloscope::document {

inline constexpr std::string_view kSessionSuffix = ".hloscope";

// By its name or its first line. A path that starts with ":/" is a bundled file.
bool isSessionFile(const std::string& path);
Result<std::string> readSessionFile(const std::string& path);

// The path holds the old bytes or the new ones at every moment, even if the power fails.
Status writeSessionFile(const std::string& path, std::string_view bytes);

}  // namespace hloscope::document
