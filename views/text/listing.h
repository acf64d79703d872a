#pragma once

#include <QString>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "views/common/comparison.h"
#include "views/text/syntax.h"

class QTextDocument;

namespace hloscope::views {

struct TextRange {
  int start = 0, length = 0;
};

struct ListingLine {
  QString text;
  int number = 0;  // in the text; 0 for a message, a fold, or the gap opposite a line
  InstrId id = InstrId::None;
  Language language = Language::Hlo;
  std::optional<Severity> severity;  // of a message, or of the line above it

  Side side = Side::After;
  Mark mark = Mark::None;
  bool moved = false;
  std::vector<TextRange> changedWords;
  int folds = 0;  // if it stands for unchanged lines, the number of the first
  int count = 0;  // of the instructions that come from a line of source

  bool isChange() const { return mark != Mark::None || moved; }
};

// Text ready for a pane. Filling a document is slow, so this is built off the window's thread.
struct Listing {
  QString caption;
  std::shared_ptr<QTextDocument> document;  // belongs to the application's thread
  std::vector<ListingLine> lines;           // one for each block of the document
  int firstOfInterest = 0;                  // the first message, else change, else the entry
};

using ListingPtr = std::shared_ptr<const Listing>;

// Beyond these, Qt's text layout takes seconds and gigabytes.
inline constexpr int kMaxLines = 300'000;
inline constexpr qsizetype kMaxLineLength = 4000;

// On any thread, for a pane on the application's.
std::shared_ptr<QTextDocument> makeDocument(const QString& text);

// Numbered from 1. It stops soon after more than a listing can hold.
std::vector<ListingLine> splitLines(std::string_view text, Language language);
std::shared_ptr<Listing> makeListing(QString caption, std::vector<ListingLine> lines);

// A file as it was written, with its diagnostics. `module` is null if it did not load.
ListingPtr listSource(QString caption, std::string_view text,
                      std::span<const Diagnostic> diagnostics, const Module* module);

}  // namespace hloscope::views
