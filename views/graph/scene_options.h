#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/ir/instruction.h"

namespace hloscope::views {

enum class Coloring : uint8_t { Op, Fusion, Layout, Bytes, Time };
inline constexpr std::array<std::string_view, 5> kColoringNames{"op", "fusion", "layout", "bytes",
                                                                "time"};

// What a graph shows of a comparison. Plain data.
struct SceneOptions {
  enum class Opened : uint8_t {
    Changed,  // the fusions that the step changed, if they are few and small
    All,
    None,
  };
  Opened fusions = Opened::Changed;
  std::map<InstrId, bool> toggled;  // fusions, calls and loops opened or closed by hand

  // If there are any, only their neighbourhood is shown, or the paths between the first two.
  std::vector<InstrId> focus;
  int radius = 2;
  bool paths = false;
  bool onlyChanges = false;  // with what is next to them; a focus overrides it
  bool overlaid = false;     // both sides in one picture

  bool grouped = false;                // whether a large computation is shown as groups
  std::map<std::string, bool> groups;  // opened or closed by hand, by key
  std::vector<InstrId> revealed;       // the groups, calls and loops around these are open
  bool revealInFusions = false;        // and so are the fusions

  Coloring coloring = Coloring::Op;

  bool operator==(const SceneOptions&) const = default;
};

}  // namespace hloscope::views
