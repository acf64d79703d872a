#pragma once

#include <QString>
#include <memory>
#include <optional>
#include <vector>

#include "core/analysis/cost.h"
#include "core/timeline/fusion_diff.h"
#include "core/timeline/layout_diff.h"
#include "core/timeline/schedule_diff.h"
#include "core/timeline/timeline.h"
#include "core/timeline/timings.h"
#include "views/common/branch.h"

namespace hloscope::views {

enum class Side : uint8_t { Before, After };
enum class Sides : uint8_t { Before, After, Both };
enum class Mark : uint8_t { None, Added, Removed, Changed };

// What lies between the two sides of a comparison.
enum class Span : uint8_t {
  Step,      // one pass, or its first rewrites
  Steps,     // any two steps of one branch
  Branches,  // a step each of two branches, which may come from two inputs
};

// A step of a branch.
struct Position {
  BranchPtr branch;
  size_t index = 0;

  const Step& step() const { return *branch->steps[index]; }
};

// One module of a comparison, with what happened to each of its instructions.
struct ComparedModule : Position {
  // An id means the same instruction on both sides. So across two branches, the module before is
  // a renumbered copy of step().module: ask that branch's explainer and timings by name.
  ModulePtr module;
  ModuleSummary summary;
  Timings estimates;        // for its kernels on its branch's device; nothing in it is measured
  std::vector<Mark> marks;  // by id

  Mark markOf(InstrId id) const {
    return indexOf(id) < marks.size() ? marks[indexOf(id)] : Mark::None;
  }
};

// Everything that the views show of the step in view, which is `after`, beside an earlier step or
// another branch. Built off the window's thread, then never changed.
struct Comparison {
  Span span = Span::Step;
  // Leads from `before` to `after`. For a wider span it is made up: it has the lineage and the
  // decisions of all the steps between, and no rewrites to replay.
  StepPtr step;
  Origin origin = Origin::Hloscope;  // these two are those of `after`
  size_t index = 0;
  std::optional<size_t> rewrites;  // if set, `after` has only so many of the step's rewrites
  ComparedModule before, after;
  ModuleDiff diff;
  std::vector<KernelChange> fusions;
  std::vector<LayoutChange> layouts;
  ScheduleDiff schedule;
  Timings estimates;  // those of `after`
  // False for the first look at a large module, which only the graph gets, and which has nothing
  // but the module. The full comparison follows, with the same module.
  bool analysed = true;

  const Branch& branch() const { return *after.branch; }
  const ComparedModule& side(Side which) const { return which == Side::Before ? before : after; }
  // If not, nothing here was analysed: there are no diffs, estimates or figures but the count.
  bool verified() const { return before.module->header.verified && after.module->header.verified; }
  bool changed() const { return before.module != after.module; }
  // The sides to draw for the user's choice. A step that changed nothing has only one.
  std::vector<Side> visible(Sides wanted) const;
  // The instruction after, else before, else as the pass last saw it; or null.
  const Instruction* find(InstrId id) const;
  // Each instruction if that side has it, and otherwise what it came from or became.
  std::vector<InstrId> counterparts(std::span<const InstrId> ids, Side which) const;

  QString title() const;              // "Step 12, priority-fusion"
  QString caption(Side which) const;  // "Before priority-fusion"
  // What made the difference, to begin a sentence: "priority-fusion", "Steps 3 to 12".
  QString cause() const;
};

using ComparisonPtr = std::shared_ptr<const Comparison>;

// A step with the one before it.
ComparisonPtr compare(const Position& step, std::optional<size_t> rewrites = std::nullopt);
// Any two steps, in either order, of one branch or of two.
ComparisonPtr compare(const Position& before, const Position& after);
// A step whose timeline is not at hand. Its branch has no other step's changes or decisions.
ComparisonPtr compare(const StepPtr& step, size_t index, Origin origin, const Device& device,
                      std::optional<size_t> rewrites = std::nullopt);
ComparisonPtr firstLook(const Position& input);  // not analysed

// Of an unverified module, only the number of instructions.
ModuleSummary summaryOf(const Module& module, const Device& device);

// Whose passes they are, as every view and picture says it.
QString describeOrigin(Origin origin);

}  // namespace hloscope::views
