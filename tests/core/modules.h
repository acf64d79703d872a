#pragma once

#include <string>
#include <string_view>

#include "core/ir/module.h"

namespace hloscope::test {

// A module whose entry holds `body`, from line 2 on. After it stand the computations `add`, `max`
// (both on f32[]), `negate` (f32[] to f32[]) and `positive` (f32[] to pred[]).
std::string moduleWith(std::string_view body);

// "line:column: message" of the first error, or "" if the text loads.
std::string firstError(std::string_view text);

const Instruction& named(const Module& module, std::string_view name);

}  // namespace hloscope::test

// Fails the test, showing the text, unless it contains `part`.
#define HLOSCOPE_VERIFY_CONTAINS(text, part)                              \
  do {                                                                    \
    const std::string searched(text);                                     \
    QVERIFY2(searched.find(part) != std::string::npos, searched.c_str()); \
  } while (false)
