#pragma once

#include <QString>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "views/common/comparison.h"

class QTextDocument;

namespace hloscope::views {

struct ListingLine {
  int number = 0;  // in the text; 0 for a message, which is set under the line that it is about
  InstrId id = InstrId::None;
  Mark mark = Mark::None;
  std::optional<Severity> severity;  // of a message, or of the line above it
};

// Text ready for a pane. Filling a document is slow, so this is built off the window's thread.
struct Listing {
  QString caption;
  std::shared_ptr<QTextDocument> document;  // belongs to the application's thread
  std::vector<ListingLine> lines;           // one for each block of the document
  int firstOfInterest = 0;                  // the first message, else change, else the entry
};

using ListingPtr = std::shared_ptr<const Listing>;

// A file as it was written, with its diagnostics. `module` is null if it did not load.
ListingPtr listSource(QString caption, std::string_view text,
                      std::span<const Diagnostic> diagnostics, const Module* module);

// One side of a step as hloscope prints it, without metadata.
ListingPtr listModule(const Comparison& comparison, Side side);

}  // namespace hloscope::views
