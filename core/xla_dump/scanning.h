#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/text/characters.h"

// For XLA's reports, which have one record a line.

namespace hloscope::xla {

class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(text) {
    if (rest_.starts_with(kByteOrderMark)) rest_.remove_prefix(kByteOrderMark.size());
  }

  // Without its line break, but with its indent.
  std::optional<std::string_view> next() {
    if (rest_.empty()) return std::nullopt;
    const size_t length = std::min(rest_.find_first_of("\r\n"), rest_.size());
    const std::string_view line = rest_.substr(0, length);
    rest_.remove_prefix(length);
    if (rest_.starts_with('\r')) rest_.remove_prefix(1);
    if (rest_.starts_with('\n')) rest_.remove_prefix(1);
    ++number_;
    return line;
  }
  int number() const { return number_; }

 private:
  std::string_view rest_;
  int number_ = 0;
};

inline bool take(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

inline bool takeEnding(std::string_view& text, std::string_view ending) {
  if (!text.ends_with(ending)) return false;
  text.remove_suffix(ending.size());
  return true;
}

// Moves past the first `marker`, if there is one.
inline bool skipPast(std::string_view& text, std::string_view marker) {
  const size_t at = text.find(marker);
  if (at == text.npos) return false;
  text.remove_prefix(at + marker.size());
  return true;
}

inline std::optional<int64_t> takeNumber(std::string_view& text) {
  const size_t digits = runLength(text, isDigit);
  int64_t value = 0;
  if (std::from_chars(text.data(), text.data() + digits, value).ec != std::errc())
    return std::nullopt;
  text.remove_prefix(digits);
  return value;
}

inline std::optional<int64_t> numberAfter(std::string_view text, std::string_view marker) {
  return skipPast(text, marker) ? takeNumber(text) : std::nullopt;
}

// A line of a proto in text format: `name: value`, `name {` or `}`.
struct ProtoLine {
  std::string_view name, value;
  bool opens = false, closes = false;

  explicit ProtoLine(std::string_view line) {
    line = trimmed(line);
    closes = line == "}";
    name = leadingWord(line);
    line.remove_prefix(name.size());
    take(line, ":");
    value = trimmed(line);
    opens = value == "{";
  }
};

}  // namespace hloscope::xla
