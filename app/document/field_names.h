#pragma once

#include <array>
#include <type_traits>

#include "app/document/document.h"
#include "app/document/lesson.h"

// The fields of each JSON object in a session file. Reading and writing both go by these lists, so
// they cannot disagree. Files hold these names and the defaults for ever: only add to them.

namespace hloscope::document {

// That type, const or not.
template <typename T, typename Plain>
concept Is = std::is_same_v<std::remove_const_t<T>, Plain>;

using Choices = std::vector<std::string_view>;  // in the order of the enumeration

inline Choices choicesOf(views::Sides /*type*/) { return {"before", "after", "both"}; }
inline Choices choicesOf(views::SceneOptions::Opened /*type*/) {
  return {"changed", "all", "none"};
}
inline Choices choicesOf(views::Coloring /*type*/) {
  return {views::kColoringNames.begin(), views::kColoringNames.end()};
}
inline Choices choicesOf(Cue::Run /*type*/) { return {"nothing", "step", "both", "each"}; }

void listFields(Is<Measured> auto& time, auto& field) {
  field("median_us", time.medianUs);
  field("min_us", time.minUs);
  field("p90_us", time.p90Us);
  field("noise_us", time.noiseUs);
}

void listFields(Is<KernelTiming> auto& kernel, auto& field) {
  field("name", kernel.name);
  field("instruction", kernel.instruction);
  field("kind", kernel.kind);
  field("bytes", kernel.bytes);
  field("flops", kernel.flops);
  field("estimate_us", kernel.estimateUs);
  field("calls", kernel.calls);
  field("measured", kernel.measured);
}

void listFields(Is<SavedTimings> auto& saved, auto& field) {
  field("step", saved.step);
  field("fingerprint", saved.fingerprint);
  auto& timings = saved.timings;
  field("target", timings.target);
  field("device", timings.device);
  field("estimate_device", timings.estimateDevice);
  field("given_fusions", timings.givenFusions);
  field("compile_ms", timings.compileMs);
  field("buffer_bytes", timings.bufferBytes);
  field("repeats", timings.repeats);
  field("copy_bytes_per_second", timings.copyBytesPerSecond);
  field("total", timings.total);
  field("graph", timings.graph);
  field("kernels", timings.kernels);
}

void listFields(Is<views::WhatIf> auto& whatIf, auto& field) {
  field("overrides", whatIf.overrides);
  field("passes", whatIf.passes);
  field("device", whatIf.device);
}

void listFields(Is<SavedBranch> auto& branch, auto& field) {
  field("edited", branch.edited);
  field("compared", branch.compared);
  field("label", branch.label);
  field("module", branch.module);
  field("from", branch.from);
  listFields(branch.whatIf, field);
  field("timings", branch.timings);
}

void listFields(Is<ModuleWork> auto& work, auto& field) {
  field("module", work.module);
  field("branches", work.branches);
  field("annotations", work.annotations);
}

void listFields(Is<SavedCamera> auto& camera, auto& field) {
  field("zoom", camera.zoom);
  field("landmark", camera.landmark);
  field("x", camera.x);
  field("y", camera.y);
}

void listFields(Is<SavedGraph> auto& graph, auto& field) {
  field("fusions", graph.fusions);
  field("open", graph.open);
  field("closed", graph.closed);
  field("focus", graph.focus);
  field("radius", graph.radius);
  field("paths", graph.paths);
  field("only_changes", graph.onlyChanges);
  field("overlaid", graph.overlaid);
  field("grouped", graph.grouped);
  field("open_groups", graph.openGroups);
  field("closed_groups", graph.closedGroups);
  field("reveal", graph.revealed);
  field("reveal_in_fusions", graph.revealInFusions);
  field("color", graph.color);
  field("camera", graph.camera);
}

void listFields(Is<SavedBaseline> auto& baseline, auto& field) {
  field("branch", baseline.branch);
  field("step", baseline.step);
}

void listFields(Is<SavedView> auto& view, auto& field) {
  field("branch", view.branch);
  field("step", view.step);
  field("rewrites", view.rewrites);
  field("compare", view.compare);
  field("tab", view.tab);
  field("page", view.page);
  field("sides", view.sides);
  field("overlaid", view.overlaid);
  field("source", view.source);
  field("search", view.search);
  field("select", view.select);
  field("evidence", view.evidence);
  field("graph", view.graph);
}

void listFields(Is<LessonProgress> auto& progress, auto& field) {
  field("page", progress.page);
  field("answers", progress.answers);
}

void listFields(Is<Document> auto& document, auto& field) {
  field("input", document.input);
  field("view", document.view);
  field("lesson", document.progress);
  listFields(document.work, field);
  field("other_modules", document.otherModules);
}

void listFields(Is<Cue> auto& cue, auto& field) {
  listFields(cue.view, field);
  field("what_if", cue.whatIf);
  field("panes", cue.panes);
  field("run", cue.run);
}

void listFields(Is<NamedWhatIf> auto& named, auto& field) {
  field("from", named.from);
  listFields(named.whatIf, field);
  field("without", named.without);
}

}  // namespace hloscope::document
