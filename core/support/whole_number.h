#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace hloscope {

// Empty unless all of the text is one number without a sign.
inline std::optional<size_t> wholeNumberIn(std::string_view text) {
  size_t number = 0;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, number);
  return parsed.ec == std::errc() && parsed.ptr == end ? std::optional(number) : std::nullopt;
}

}  // namespace hloscope
