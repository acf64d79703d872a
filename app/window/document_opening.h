#pragma once

#include "app/document/contents.h"
#include "app/document/lesson.h"
#include "app/window/recipe.h"

namespace hloscope {

// What a session file holds beside its input, once its parts have been read.
struct OpenedDocument {
  struct Timed {
    std::string step, fingerprint;
    std::shared_ptr<const Timings> timings;

    // Another build's passes may make another module of the same input.
    bool isOf(const Module& module) const;
    std::string whyLeftOut() const;
  };
  struct Branch {
    size_t under = 0;  // the module of the input that it is listed with
    InputPtr input;    // null for the input itself
    size_t module = 0;
    Subject::Role role = Subject::Role::Opened;
    QString label;
    Recipe recipe;
    std::vector<Timed> timings;
  };

  std::vector<Branch> branches;                      // first those of the module in view
  std::map<size_t, views::Annotations> annotations;  // by module
  std::optional<document::SavedView> view;

  std::optional<document::Part> lessonPart;
  std::optional<document::Lesson> lesson;
  std::map<std::string, Recipe, std::less<>> lessonRecipes;  // for its what-ifs
  document::LessonProgress progress;
  std::vector<document::Part> lessonDevices;  // that those name

  document::DeviceFiles devices;
};

// The input of a session file, whose `document` has the rest. `path` is empty for pasted text.
Reading readSession(const QString& path, const QString& name, const std::string& bytes,
                    const std::stop_token& stop);

// One subject for all the branches that start from the same module, in the order of the branches.
std::vector<SubjectPtr> subjectsOf(const InputPtr& input);

}  // namespace hloscope
