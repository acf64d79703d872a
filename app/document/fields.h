#pragma once

#include "app/document/document.h"

// The JSON in a session file. A field that has its default is left out, and one that is not known
// gets a warning.

namespace hloscope::document {

struct Cue;
struct NamedWhatIf;

// `start` is where the text stands in its file. Of a document, its parts and lesson are untouched.
Status readFields(std::string_view text, SourceSpan start, Document& document,
                  std::vector<Diagnostic>& warnings);
Status readFields(std::string_view text, SourceSpan start, Cue& cue,
                  std::vector<Diagnostic>& warnings);
Status readFields(std::string_view text, SourceSpan start, NamedWhatIf& whatIf,
                  std::vector<Diagnostic>& warnings);
std::string writeFields(const Document& document);

}  // namespace hloscope::document
