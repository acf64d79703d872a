#pragma once

#include "app/window/opened_input.h"
#include "views/common/comparison.h"

// What a branch is made of, and how its steps come from that.

namespace hloscope {

// One module of an input, shared by all the branches that start from it.
struct Subject {
  enum class Role : uint8_t { Opened, Edited, Compared };

  Subject(InputPtr input, size_t module, Role role, QString label = {});

  InputPtr input;
  size_t module;
  Role role;
  QString label;  // what its branches are called after; empty for what was opened
  // These three are for a dump.
  std::shared_ptr<const xla::Compilation> compilation;
  std::vector<StepHeading> headings;
  std::shared_ptr<Timeline> snapshots;
};

using SubjectPtr = std::shared_ptr<const Subject>;

// Plain data: with the subject, all that is needed to make the branch again.
struct Recipe {
  std::optional<size_t> snapshot;  // of a dump, where our passes take over; unset for XLA's own
  views::WhatIf whatIf;

  bool operator==(const Recipe&) const = default;
};

Origin originOf(const Subject& subject, const Recipe& recipe);
QString nameOf(const Subject& subject, const Recipe& recipe);
// Quick: nothing is read or run until a step is asked for.
std::shared_ptr<Timeline> timelineOf(const SubjectPtr& subject, const Recipe& recipe);
Device deviceOf(const Subject& subject, const Recipe& recipe);  // may read a file

// The parts of a what-if that came to nothing, as sentences.
QStringList unmetWishes(const views::Branch& branch);

// The step of `other` that answers to this one: that of the same pass, or of the nearest before
// it, and for the last step the last. Empty until enough of `other` has been computed.
std::optional<size_t> alignedStep(const views::Position& position, const views::Branch& other);

}  // namespace hloscope
