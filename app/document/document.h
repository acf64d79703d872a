#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "app/document/parts.h"
#include "app/document/saved_view.h"
#include "core/timeline/timings.h"
#include "views/annotations/annotation.h"
#include "views/common/what_if.h"

// All that a session file says, as plain data. docs/sessions.md describes the file.

namespace hloscope::document {

inline constexpr std::string_view kSettingsPart = "session.json";
inline constexpr std::string_view kLessonPart = "lesson.md";

struct SavedTimings {
  std::string step = "last";
  std::string fingerprint;  // of the module that was timed; if empty, that is taken on trust
  Timings timings;
};

struct SavedBranch {
  // The part that it starts from, where that is not the session's input. At most one is given.
  std::string edited, compared;
  std::string label;                  // what those are called; by default, as their part
  std::optional<std::string> module;  // of that part
  std::optional<int64_t> from;        // the snapshot of a dump at which our passes take over
  views::WhatIf whatIf;               // its device is a built-in one, or the name of a part
  std::vector<SavedTimings> timings;

  const std::string& ownPart() const { return edited.empty() ? compared : edited; }
};

// What has been done with one module of the input.
struct ModuleWork {
  std::optional<std::string> module;  // as --module takes it
  std::vector<SavedBranch> branches;  // at least one, and the first starts from the input
  views::Annotations annotations;
};

struct LessonProgress {
  int64_t page = 1;
  std::vector<int64_t> answers;  // for each page, the choice made, counting from 1; or 0

  bool operator==(const LessonProgress&) const = default;
};

struct Document {
  std::vector<Part> parts;  // inputs and devices
  std::string input;        // the name of one
  ModuleWork work;          // on the module in view
  std::vector<ModuleWork> otherModules;
  std::optional<SavedView> view;
  std::optional<Part> lesson;
  LessonProgress progress;

  const Part* findPart(std::string_view name) const;
  const SavedBranch& branchInView() const { return work.branches[view ? view->branch - 1 : 0]; }
};

// What it returns names only parts and branches that it has. Modules are not yet parsed.
Result<Document> readDocument(std::string_view bytes, std::vector<Diagnostic>& warnings);
std::string writeDocument(Document document);

bool isBuiltInDevice(std::string_view name);

}  // namespace hloscope::document
