#pragma once

#include "views/annotations/annotation.h"
#include "views/common/comparison.h"

// Between the names and steps that an annotation holds, and the instructions of a comparison.

namespace hloscope::views {

// What --step would make of it, among the steps so far; or with "cse#2", that run of the pass.
std::optional<size_t> findStep(const Branch& branch, std::string_view numberOrPass);

// Whether its branch and its steps allow it there. One of a single step is on both of its sides.
bool isShown(const Annotation& annotation, const Comparison& comparison, Side side);
// For each pin, the instruction of that side that it has followed, or None. Linear in the modules.
std::vector<InstrId> followPins(const Annotation& annotation, const Comparison& comparison,
                                Side side);
// Whether the first pin names the step before, which is how a note asks to stand on that side.
bool isPinnedBefore(const Annotation& annotation, const Comparison& comparison);
// The position in the list of the caption that is shown: of several, the last.
std::optional<size_t> captionIn(std::span<const Annotation> annotations,
                                const Comparison& comparison);

// Pins it to those of the instructions that either side has. If one was made by a pass, its name
// may mean another on another branch, so the annotation is kept to this one.
void pinTo(Annotation& annotation, const Comparison& comparison, std::span<const InstrId> ids);
// How to write a step so that it stays the same one when passes are added before it.
std::string nameOfStep(const Position& position);

// A sentence for each pin or step that a complete branch does not have. It passes over the
// annotations of other branches.
std::vector<std::string> checkPins(const Branch& branch, std::span<const Annotation> annotations);

}  // namespace hloscope::views
