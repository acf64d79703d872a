#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/support/result.h"

// The outside of a session file: a line with its version, named parts, and a last line that shows
// it to be whole. docs/sessions.md describes it.

namespace hloscope::document {

inline constexpr int kFormatVersion = 1;

struct Part {
  std::string name;
  std::string bytes;    // text gains a last newline if it has none
  bool binary = false;  // written in base64
  int line = 0;         // of its heading, in the file that it was read from
};

// Whether the bytes begin as a session file does, of whatever version.
bool startsLikeSession(std::string_view bytes);

// A text part if a text file can hold the bytes, and otherwise a binary one.
Part makePart(std::string name, std::string bytes);
// `wanted`, as far as a heading can say it and no other part has it.
std::string freePartName(std::string_view wanted, std::span<const std::string> taken);

std::string joinParts(std::span<const Part> parts);
Result<std::vector<Part>> splitParts(std::string_view bytes);

}  // namespace hloscope::document
