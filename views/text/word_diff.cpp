#include "views/text/word_diff.h"

#include <QRegularExpression>

namespace hloscope::views {
namespace {

// Aligning takes the product of the two lengths. Beyond this, all between the first and the last
// difference counts as changed.
constexpr size_t kMaxCells = 100'000;

struct Word {
  TextRange range;
  QString meaning;
  bool common = false;
};

std::vector<Word> wordsOf(const QString& line, const Renames& renames) {
  // A layout and a list of sizes each read as one word. The printer's /*index=5*/ says nothing.
  static const QRegularExpression kWord(R"((/\*.*?\*/)|%?([\w.\-]++)|[{\[][\d,]*+[}\]]|\S)");
  std::vector<Word> words;
  for (const QRegularExpressionMatch& match : kWord.globalMatch(line)) {
    if (match.lastCapturedIndex() == 1) continue;
    const QString text = match.captured(match.lastCapturedIndex());
    const bool isName = line[match.capturedStart()] == '%' ||
                        QStringView(line).mid(match.capturedEnd(), 2) == u": ";
    words.push_back(
        {{static_cast<int>(match.capturedStart()), static_cast<int>(match.capturedLength())},
         isName ? renames.value(text, text) : text});
  }
  return words;
}

void markLongestCommon(std::span<Word> a, std::span<Word> b) {
  const size_t stride = b.size() + 1;
  std::vector<int> lengths((a.size() + 1) * stride);
  const auto from = [&](size_t i, size_t j) -> int& { return lengths[i * stride + j]; };
  for (size_t i = a.size(); i-- > 0;)
    for (size_t j = b.size(); j-- > 0;)
      from(i, j) = a[i].meaning == b[j].meaning ? from(i + 1, j + 1) + 1
                                                : std::max(from(i + 1, j), from(i, j + 1));
  for (size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    if (a[i].meaning == b[j].meaning)
      a[i++].common = b[j++].common = true;
    else
      ++(from(i + 1, j) >= from(i, j + 1) ? i : j);
  }
}

void markCommon(std::span<Word> a, std::span<Word> b) {
  for (; !a.empty() && !b.empty() && a.front().meaning == b.front().meaning;
       a = a.subspan(1), b = b.subspan(1))
    a.front().common = b.front().common = true;
  for (; !a.empty() && !b.empty() && a.back().meaning == b.back().meaning;
       a = a.first(a.size() - 1), b = b.first(b.size() - 1))
    a.back().common = b.back().common = true;
  if (a.size() * b.size() <= kMaxCells) markLongestCommon(a, b);
}

std::vector<TextRange> changedRanges(const std::vector<Word>& words) {
  std::vector<TextRange> ranges;
  for (bool inRange = false; const Word& word : words) {
    if (!word.common && inRange)
      ranges.back().length = word.range.start + word.range.length - ranges.back().start;
    else if (!word.common)
      ranges.push_back(word.range);
    inRange = !word.common;
  }
  return ranges;
}

}  // namespace

bool diffWords(ListingLine& before, ListingLine& after, const Renames& renames) {
  std::vector<Word> was = wordsOf(before.text, renames), is = wordsOf(after.text, {});
  markCommon(was, is);
  before.changedWords = changedRanges(was);
  after.changedWords = changedRanges(is);
  return !before.changedWords.empty() || !after.changedWords.empty();
}

}  // namespace hloscope::views
