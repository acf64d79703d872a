#pragma once

#include <QString>
#include <vector>

namespace hloscope {

inline constexpr const char* kTourPath = ":/examples/tour.hlo";

// A module of resources/examples, whose first line is "// Title: what it shows."
struct Example {
  QString path, title, summary;
};

std::vector<Example> examples();  // the smallest first, after the tour

}  // namespace hloscope
