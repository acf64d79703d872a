#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/ir/literal.h"
#include "core/support/result.h"

// One element of a constant, to and from text. What is written reads back with the same bits.

namespace hloscope {

Status parseElement(std::string_view text, Literal& array, int64_t index);
void appendElement(std::string& out, const Literal& array, int64_t index);

}  // namespace hloscope
