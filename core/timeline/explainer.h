#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/source_lines.h"
#include "core/timeline/lookup.h"
#include "core/timeline/timeline.h"

namespace hloscope {

// A decision, with the step whose instructions it names.
struct Reason {
  size_t step;
  Decision decision;
};

// Something that a step did to an instruction, or to one that it was made from.
struct Event {
  enum class Kind : uint8_t {
    Input,
    Created,
    Renamed,
    Reshaped,
    Relaid,
    Rewritten,
    Moved,
    Removed
  };
  Kind kind;
  size_t step;
  InstrId instruction;
  std::string text;  // "made from copy.1", without the instruction's own name
  bool certain = true;
  std::optional<Decision> decision;
};

std::string_view spelling(Event::Kind kind);  // "created"

// Why an array has a layout: each decision follows from the one before.
struct ConstraintChain {
  size_t step;
  InstrId subject;  // the copy, or the instruction whose layout changed
  std::vector<Decision> links;
};

struct Biography {
  Place place;
  // The first step that holds this very instruction, followed through pure renames only.
  size_t createdAt = 0;
  bool certain = true;
  std::vector<Event> history;  // oldest first, with that of its ancestors
  std::vector<SourceLine> source;
  std::vector<SourceLine> callers;  // of its own line, innermost first
  // For each copy among its ancestors, why the array is written one way, then why it is wanted in
  // another. Failing that, why its own layout changed.
  std::vector<ConstraintChain> layouts;
  std::vector<InstrId> endsIn;  // the kernels and other instructions of the last step with its work
  std::vector<Reason> findings;  // what else the module shows, such as how often a copy runs
};

struct FusionAnswer {
  Place first, second;
  // What holds each in the last step, outside any fusion.
  std::vector<InstrId> firstEndsIn, secondEndsIn;
  InstrId sharedKernel = InstrId::None;
  size_t joinedAt = 0;  // the step, if they were fused
  std::vector<Reason> reasons;

  bool fused() const { return sharedKernel != InstrId::None; }
};

// Where a timeline gets its answers. An unknown name is an error that lists the nearest ones.
class Explainer {
 public:
  virtual ~Explainer() = default;

  virtual Origin origin() const = 0;
  virtual const std::vector<StepPtr>& steps() const = 0;

  // In that step, or without one in the last step that has the name.
  Result<Place> find(std::string_view name, std::optional<size_t> step) const;
  // The fusions and other instructions of a step that were made from a line of the source. A file
  // that the module does not name is an error that lists those it does.
  Result<std::vector<InstrId>> madeFrom(std::string_view file, int64_t line, size_t step) const;

  virtual Biography explain(Place place) const = 0;
  virtual FusionAnswer explain(Place first, Place second) const = 0;
};

}  // namespace hloscope
