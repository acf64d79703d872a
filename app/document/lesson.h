#pragma once

#include <map>

#include "app/document/parts.h"
#include "app/document/saved_view.h"
#include "views/common/what_if.h"
#include "views/lesson/lesson_text.h"

// The part lesson.md of a session file. docs/lessons.md describes it.

namespace hloscope::document {

struct NamedWhatIf {
  std::optional<int64_t> from;  // as in a branch
  views::WhatIf whatIf;
  Names without;  // passes, which have been taken out of the what-if's
  int line = 0;
};

// What a page or a button makes the window show.
struct Cue {
  enum class Run : uint8_t { Nothing, Step, Both, Each };

  SavedView view;
  std::string whatIf;      // if given, its branch is shown in place of the view's
  Names panes;             // those beside the lesson's own
  Run run = Run::Nothing;  // only a button runs anything
  int line = 0;
};

// Words of the prose, and the question to the passes that must have them as its answer.
struct Claim {
  std::string words, query;
  int line = 0;
};

struct Lesson {
  views::LessonText text;
  std::vector<Cue> cues;
  std::map<std::string, NamedWhatIf, std::less<>> whatIfs;
  std::vector<Claim> claims;
};

Result<Lesson> readLesson(const Part& part, std::vector<Diagnostic>& warnings);

}  // namespace hloscope::document
