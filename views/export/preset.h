#pragma once

#include <array>
#include <limits>
#include <string_view>

namespace hloscope::views {

// Where a picture is to go. Lengths are in points, 72 to the inch.
struct Preset {
  std::string_view name, title;
  double width = 0;  // 0: as large as the view is on screen
  double height = std::numeric_limits<double>::infinity();
  bool fillsHeight = false;  // if not, the height is only a limit
  // The size of its smallest type: what it aims for, and what a small view is enlarged to at most.
  double leastType = 8.25, mostType = 8.25;
  double pngScale = 2;  // pixels for each 96th of an inch
  bool dark = false;
};

// The slide is PowerPoint's, and the columns are those of ACM's and IEEE's two-column papers.
inline constexpr std::array<Preset, 5> kPresets{{
    {"plain", "As on screen"},
    {"slide", "Slide, 16:9", 960, 540, true, 18, 24, 1.5},
    {"column", "Paper, one column", 240, 620, false, 6, 8, 6.25},
    {"wide", "Paper, two columns", 504, 620, false, 6, 8, 6.25},
    {.name = "dark", .title = "Dark page", .dark = true},
}};

}  // namespace hloscope::views
