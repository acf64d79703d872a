#pragma once

#include <optional>
#include <span>
#include <vector>

#include "views/graph/arrangement.h"

// A layout in rows that starts from where things already are. Graphviz cannot be told that, and
// lays out two graphs that differ by one box quite differently.

namespace hloscope::views {

// Where a box, and the edges past it, stood in another picture.
struct Hints {
  struct Box {
    std::optional<double> x;  // of its centre
    double y = 0;             // equal for the boxes of one row
    bool pinned = false;      // it stood there itself, so it keeps its order among other such
  };
  std::vector<Box> boxes;
  std::vector<std::vector<double>> lanes;  // by edge; empty where unknown
};

// Boxes in rows, and a lane for each edge through every row that it passes.
struct Layering {
  struct Link {
    int slot;
    double weight;  // how much it matters that it runs straight down
  };
  // The first slots are the boxes, in their order; the rest are lanes.
  struct Slot {
    int row = 0;
    double x = 0, width = 0;
    std::optional<double> home;  // where the hints put it
    bool pinned = false;
    std::vector<Link> above, below;
  };
  std::vector<Slot> slots;
  std::vector<std::vector<int>> rows;   // slots, from left to right
  std::vector<std::vector<int>> paths;  // by edge: its slots, with both ends
};

// The boxes of `graph` must be in topological order.
Layering layerAsHinted(const BoxGraph& graph, const Hints& hints);  // which must give every box
Layering layerAnew(const BoxGraph& graph, const Hints& hints);      // which may give none

// Sets every x, keeping the order of the rows: edges short and straight, boxes near their homes.
void settle(Layering& layering);

// Moves a row's slots apart, as little as it takes.
void spread(Layering& layering, const std::vector<int>& row);

// The nearest values, by weighted squares, that each lie at least its gap beyond the one before.
std::vector<double> keepApart(std::span<const double> wanted, std::span<const double> weights,
                              std::span<const double> gaps);

}  // namespace hloscope::views
