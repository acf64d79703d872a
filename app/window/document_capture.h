#pragma once

#include <mutex>

#include "app/window/document_opening.h"

namespace hloscope {

// All that a session file is made from, as it stood at one moment. It shares what is large, so it
// is quick to take, and any thread may read it.
struct Capture {
  struct Branch {
    size_t under;  // the module of the input that it is listed with
    SubjectPtr subject;
    Recipe recipe;
    views::BranchPtr record;
    std::vector<OpenedDocument::Timed> waiting;  // for steps that have not been computed yet
  };

  InputPtr input;
  size_t module = 0;  // in view
  std::vector<Branch> branches;
  std::map<size_t, views::Annotations> annotations;  // by module
  std::map<ModulePtr, std::shared_ptr<const Timings>> timings;
  document::SavedView view;
  document::LessonProgress progress;
};

// Makes the bytes of session files. A dump is slow to pack, so the last file's are kept for the
// next. Safe to use from several threads.
class SessionWriter {
 public:
  Result<std::string> write(const Capture& capture);

 private:
  std::mutex mutex_;
  std::map<std::vector<std::shared_ptr<const xla::Compilation>>, std::string> packed_;
};

}  // namespace hloscope
