#pragma once

#include <algorithm>
#include <string_view>

namespace hloscope::document {

inline constexpr std::string_view kBlanks = " \t\r\n";

inline std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

// Takes what comes before the separator off the text, and the separator too.
inline std::string_view takeUpTo(std::string_view& text, std::string_view separator) {
  const std::string_view first = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(first.size() + separator.size(), text.size()));
  return first;
}

inline std::string_view takeLine(std::string_view& text) { return takeUpTo(text, "\n"); }

}  // namespace hloscope::document
