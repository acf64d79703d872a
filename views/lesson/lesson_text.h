#pragma once

#include <optional>
#include <string>
#include <vector>

// A lesson as the student reads it. A cue is the number of something for the window to show or do,
// which only the window understands.

namespace hloscope::views {

// Some Markdown or, with a cue, the label of a button.
struct LessonBlock {
  std::string text;
  std::optional<size_t> cue;
};

struct LessonScene {
  std::optional<size_t> cue;  // followed as it comes into view
  std::vector<LessonBlock> blocks;
};

struct LessonChoice {
  std::string text;  // Markdown
  bool right = false;
};

struct LessonPage {
  std::string title;
  LessonScene opening;
  std::vector<LessonChoice> choices;  // if it asks for a prediction
  LessonScene answer;                 // kept back until one has been made
};

struct LessonText {
  std::string title, summary;
  std::vector<LessonPage> pages;  // at least one
};

}  // namespace hloscope::views
