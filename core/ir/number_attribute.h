#pragma once

#include <charconv>
#include <optional>
#include <string_view>

#include "core/ir/instruction.h"

namespace hloscope {

// An attribute that is kept as text, if it is there and is a whole number.
inline std::optional<int64_t> numberAttribute(const Attributes& attrs, std::string_view key) {
  const std::string_view text = attrs.find(key).value_or("");
  int64_t value = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (problem != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace hloscope
