#include "views/text/listing.h"

#include <QCoreApplication>
#include <QTextDocument>
#include <algorithm>
#include <map>

#include "views/common/wording.h"

namespace hloscope::views {
namespace {

// A message further right than this would be out of sight, so it goes below its carets.
constexpr int kMaxMessageIndent = 24;

std::string_view takeLine(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

class SourceWriter {
 public:
  explicit SourceWriter(std::span<const Diagnostic> diagnostics) {
    for (const Diagnostic& diagnostic : diagnostics)
      if (diagnostic.where.known()) messages_.emplace(diagnostic.where.line, &diagnostic);
  }

  // `ids` holds the instruction on each line, where there is one.
  std::vector<ListingLine> write(std::string_view text, const std::vector<InstrId>& ids) {
    const int first = messages_.empty() ? 1 : messages_.begin()->first - kMaxLines / 2;
    int number = 1;
    for (; !text.empty() && std::ssize(lines_) <= kMaxLines; ++number) {
      const std::string_view line = takeLine(text);
      if (number >= first)
        addLine(line, number, number < std::ssize(ids) ? ids[number] : InstrId::None);
    }
    // What is missing at the end of a file is reported on the line after its last.
    if (text.empty() && messages_.contains(number)) addLine("", number, InstrId::None);
    return std::move(lines_);
  }

 private:
  void addLine(std::string_view line, int number, InstrId id) {
    const size_t index = lines_.size();
    lines_.push_back({shown(line, kMaxLineLength), number, id});
    for (auto [next, end] = messages_.equal_range(number); next != end; ++next) {
      const Diagnostic& diagnostic = *next->second;
      if (lines_[index].severity != Severity::Error) lines_[index].severity = diagnostic.severity;
      const SourceSpan& where = diagnostic.where;
      const qsizetype indent =
          shown(line.substr(0, std::max(where.column - 1, 0)), kMaxLineLength).size();
      const QString carets = QString(indent, ' ') + QString(std::clamp(where.length, 1, 80), '^');
      const QString message = (diagnostic.severity == Severity::Error ? "error: " : "warning: ") +
                              shown(diagnostic.message);
      const QStringList notes = carets.size() <= kMaxMessageIndent
                                    ? QStringList{carets + " " + message}
                                    : QStringList{carets, "  " + message};
      for (const QString& note : notes)
        lines_.push_back({.text = note, .severity = diagnostic.severity});
    }
  }

  std::multimap<int, const Diagnostic*> messages_;
  std::vector<ListingLine> lines_;
};

template <typename Predicate>
void startAtFirst(Listing& listing, int from, Predicate wanted) {
  const auto found = std::find_if(listing.lines.begin() + from, listing.lines.end(), wanted);
  if (found != listing.lines.end())
    listing.firstOfInterest = static_cast<int>(found - listing.lines.begin());
}

}  // namespace

std::shared_ptr<QTextDocument> makeDocument(const QString& text) {
  std::shared_ptr<QTextDocument> document(new QTextDocument,
                                          [](QTextDocument* done) { done->deleteLater(); });
  document->setUndoRedoEnabled(false);
  document->setPlainText(text);
  document->moveToThread(QCoreApplication::instance()->thread());
  return document;
}

std::vector<ListingLine> splitLines(std::string_view text, Language language) {
  std::vector<ListingLine> lines;
  for (int number = 1; !text.empty() && number <= kMaxLines + 1; ++number) {
    std::string line;
    for (const char c : takeLine(text).substr(0, 4 * kMaxLineLength))
      line.append(c == '\t' ? 4 - line.size() % 4 : 1, c == '\t' ? ' ' : c);
    lines.push_back({shown(line, kMaxLineLength), number, InstrId::None, language});
  }
  return lines;
}

std::shared_ptr<Listing> makeListing(QString caption, std::vector<ListingLine> lines) {
  if (std::ssize(lines) > kMaxLines) {
    lines.resize(kMaxLines);
    lines.push_back({"The text is too long to show whole."});
  }
  QString text;
  for (const ListingLine& line : lines) (text += line.text) += '\n';
  text.chop(1);
  const auto listing =
      std::make_shared<Listing>(Listing{std::move(caption), makeDocument(text), std::move(lines)});
  listing->lines.resize(listing->document->blockCount());
  // A change in the entry, if there is one, says more than one in a callee.
  startAtFirst(*listing, 0, [](const ListingLine& line) { return line.text.startsWith("ENTRY"); });
  for (const int from : {0, listing->firstOfInterest})
    startAtFirst(*listing, from, std::mem_fn(&ListingLine::isChange));
  return listing;
}

ListingPtr listSource(QString caption, std::string_view text,
                      std::span<const Diagnostic> diagnostics, const Module* module) {
  std::vector<InstrId> ids;
  for (size_t index = 0; module != nullptr && index < module->idLimit(); ++index) {
    const auto id = static_cast<InstrId>(index);
    if (!module->contains(id) || (*module)[id].isStandIn()) continue;
    const int line = (*module)[id].span.line;
    if (line >= std::ssize(ids)) ids.resize(line + 1, InstrId::None);
    ids[line] = id;
  }
  const std::shared_ptr<Listing> listing =
      makeListing(std::move(caption), SourceWriter(diagnostics).write(text, ids));
  // The text may hold other modules too, and a log around them.
  if (module != nullptr)
    startAtFirst(*listing, 0, [&](const ListingLine& line) {
      return line.id != InstrId::None && (*module)[line.id].parent == module->header.entry;
    });
  for (const Severity severity : {Severity::Warning, Severity::Error})
    startAtFirst(*listing, 0, [&](const ListingLine& line) { return line.severity == severity; });
  return listing;
}

}  // namespace hloscope::views
