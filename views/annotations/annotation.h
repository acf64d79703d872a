#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/support/result.h"

// What a user adds to a graph. Plain data that holds no ids, so that a file can store it and a
// lecturer can write it by hand.

namespace hloscope::views {

// An instruction, by the name that it has at one step. At any other step the pin is on whatever
// that instruction became or came from.
struct Pin {
  std::string name;
  // A number, a pass or "last", as --step takes it. Empty: the first step that has the name.
  std::string step;
  std::string computation;  // only where several have an instruction of that name

  bool operator==(const Pin&) const = default;
};

// From the middle of what a note is pinned to, to the middle of the note, in a graph's units.
struct NoteOffset {
  int x = 0, y = 0;

  bool operator==(const NoteOffset&) const = default;
};

struct Annotation {
  enum class Kind : uint8_t {
    Note,       // text beside its pins, with a line to each
    Highlight,  // a halo around each pin
    Arrow,      // from the first pin to the second
    Box,        // around all its pins
    Caption,    // the picture's headline; it has no pins
  };
  enum class Ink : uint8_t { Amber, Blue, Green, Red, Purple };

  Kind kind = Kind::Note;
  std::vector<Pin> pins;
  std::string text;  // plain text, never markup; a note and a caption must have some
  Ink ink = Ink::Amber;
  // The first and last steps at which it is shown, written as a pin's step. Empty: no limit.
  std::string from, until;
  std::string branch;                // the name of the only branch that shows it, or empty
  std::optional<NoteOffset> offset;  // where the user put its text; it takes the nearest free place

  bool operator==(const Annotation&) const = default;
};

using Annotations = std::vector<Annotation>;

inline constexpr std::array<std::string_view, 5> kAnnotationKindNames{"note", "highlight", "arrow",
                                                                      "box", "caption"};
inline constexpr std::array<std::string_view, 5> kInkNames{"amber", "blue", "green", "red",
                                                           "purple"};
inline constexpr size_t kMaxAnnotationText = 4000;  // bytes
inline constexpr int kMaxNoteOffset = 100'000;

// Whether it has the pins and the text that its kind needs.
Status validate(const Annotation& annotation);

// A JSON array, as docs/export.md describes it. Reading what was written gives the same list.
//
//   [{"kind": "note", "on": ["exp.1", {"name": "fusion.2", "step": "priority-fusion"}],
//     "text": "Read twice", "color": "blue", "from": 3, "until": "last"}]
std::string annotationsToJson(std::span<const Annotation> annotations);
// An error names the annotation and its field.
Result<Annotations> annotationsFromJson(std::string_view text);

}  // namespace hloscope::views
