#pragma once

#include "app/document/document.h"

namespace hloscope::document {

// Runs the passes, but no kernel. An error for each claim of the lesson that does not hold, and for
// each step or instruction that a cue names in vain. `path` is that of the file.
std::vector<Diagnostic> checkLesson(const Document& document, const std::string& path);

}  // namespace hloscope::document
