#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace hloscope::views {

// The user's word on two instructions, by their names in the module that the passes start from.
struct PairOverride {
  enum Kind : uint8_t { Veto, Force };
  Kind kind = Veto;
  std::string first, second;

  bool operator==(const PairOverride&) const = default;
};

// How a run of our passes departs from the default. Plain data, so that a file can hold it.
struct WhatIf {
  std::vector<PairOverride> overrides;
  // The passes that are switched on, in their order. Unset: all, in the default order.
  std::optional<std::vector<std::string>> passes;
  std::string device = "h100";  // as --device takes it: a built-in name, or a description's path

  bool operator==(const WhatIf&) const = default;
};

}  // namespace hloscope::views
