#include "app/document/saved_view.h"

#include <algorithm>

#include "app/document/names.h"

namespace hloscope::document {

views::SceneOptions sceneOptionsOf(const SavedGraph& graph, const views::Comparison& comparison,
                                   Names& missing) {
  const InstructionNames names(comparison);
  views::SceneOptions options{.fusions = graph.fusions,
                              .focus = names.find(graph.focus, missing),
                              .radius = static_cast<int>(std::min<int64_t>(graph.radius, INT_MAX)),
                              .onlyChanges = graph.onlyChanges,
                              .overlaid = graph.overlaid,
                              .grouped = graph.grouped,
                              .revealed = names.find(graph.revealed, missing),
                              .revealInFusions = graph.revealInFusions,
                              .coloring = graph.color};
  options.paths = graph.paths && options.focus.size() >= 2;
  for (const InstrId id : names.find(graph.open, missing)) options.toggled[id] = true;
  for (const InstrId id : names.find(graph.closed, missing)) options.toggled[id] = false;
  for (const std::string& key : graph.openGroups) options.groups[key] = true;
  for (const std::string& key : graph.closedGroups) options.groups[key] = false;
  return options;
}

SavedGraph savedGraphOf(const views::SceneOptions& options, const views::Comparison& comparison) {
  const InstructionNames names(comparison);
  std::vector<InstrId> open, closed;
  for (const auto& [id, opened] : options.toggled) (opened ? open : closed).push_back(id);
  SavedGraph graph{.fusions = options.fusions,
                   .open = names.of(open),
                   .closed = names.of(closed),
                   .focus = names.of(options.focus),
                   .radius = options.radius,
                   .onlyChanges = options.onlyChanges,
                   .overlaid = options.overlaid,
                   .grouped = options.grouped,
                   .revealed = names.of(options.revealed),
                   .revealInFusions = options.revealInFusions,
                   .color = options.coloring};
  graph.paths = options.paths && graph.focus.size() >= 2;
  std::ranges::sort(graph.open);
  std::ranges::sort(graph.closed);
  for (const auto& [key, opened] : options.groups)
    (opened ? graph.openGroups : graph.closedGroups).push_back(key);
  return graph;
}

}  // namespace hloscope::document
