#pragma once

#include <optional>
#include <string>
#include <vector>

#include "views/common/comparison.h"
#include "views/graph/scene_options.h"

// What the window shows, in names that outlast a build. names.h says how steps and instructions
// are named.

namespace hloscope::document {

using Names = std::vector<std::string>;

struct SavedCamera {
  double zoom = 1;
  std::string landmark;  // the middle of the view is at (x, y) from this box, or else the origin
  double x = 0, y = 0;

  bool operator==(const SavedCamera&) const = default;
};

struct SavedGraph {
  views::SceneOptions::Opened fusions = views::SceneOptions::Opened::Changed;
  Names open, closed;
  Names focus;
  int64_t radius = 2;
  bool paths = false, onlyChanges = false, overlaid = false, grouped = true;
  Names openGroups, closedGroups;
  Names revealed;
  bool revealInFusions = false;
  views::Coloring color = views::Coloring::Op;
  std::optional<SavedCamera> camera;

  bool operator==(const SavedGraph&) const = default;
};

struct SavedBaseline {
  std::optional<int64_t> branch;    // unset: the one in view
  std::optional<std::string> step;  // unset: whichever answers to the step in view

  bool operator==(const SavedBaseline&) const = default;
};

struct SavedView {
  int64_t branch = 1;  // counting from 1
  std::string step = "input";
  std::optional<int64_t> rewrites;  // where the scrubber stands
  std::optional<SavedBaseline> compare;
  std::string tab = "graph";
  std::string page;  // of a tab that has several
  views::Sides sides = views::Sides::Both;
  std::optional<bool> overlaid;  // in a tab other than the graph
  std::optional<bool> source;    // whether the Python source is beside the graph
  std::string search;
  Names select, evidence;
  SavedGraph graph;

  bool operator==(const SavedView&) const = default;
};

// The options with ids for the comparison. Names that it lacks are added to `missing`.
views::SceneOptions sceneOptionsOf(const SavedGraph& graph, const views::Comparison& comparison,
                                   Names& missing);
// Without a camera. What belongs to other steps than the comparison's is left out.
SavedGraph savedGraphOf(const views::SceneOptions& options, const views::Comparison& comparison);

}  // namespace hloscope::document
