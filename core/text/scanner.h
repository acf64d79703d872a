#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/support/result.h"

namespace hloscope {

// A cursor over HLO text. What a run of characters means depends on where it stands (`0_1x2_3`,
// `b01f_01io->b01f`, bare JSON), so the parser asks for the token that it expects instead of
// reading a stream of them. Between calls the cursor rests after any white space and comments.
class Scanner {
 public:
  explicit Scanner(std::string_view text);

  bool atEnd() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }
  void rewind(std::string_view earlierRest) { rest_ = earlierRest; }
  char peek() const { return atEnd() ? '\0' : rest_.front(); }
  // Whether nothing was skipped between the last token and the next.
  bool adjacent() const { return skipped_.empty(); }

  bool accept(char symbol);
  bool accept(std::string_view symbols);
  bool acceptWord(std::string_view word);
  Status expect(char symbol, std::string_view purpose);

  // A letter or underscore, then letters, digits and `_.-`. Empty if there is none.
  std::string_view peekWord() const;
  std::string_view takeWord() { return take(peekWord().size()); }
  Result<std::string_view> name(std::string_view what);  // a word, without its optional %
  Result<int64_t> integer(std::string_view what);
  std::string_view takeNumber();  // a run of letters, digits and `+-.`

  // Calls `item` for each entry of a comma-separated list, whose opening bracket has been read.
  template <typename Item>
  Status listUntil(char close, Item item) {
    if (accept(close)) return {};
    do {
      HLO_CHECK(item());
    } while (accept(','));
    if (accept(close)) return {};
    return expected(fmt::format("',' or '{}'", close));
  }
  Result<std::vector<int64_t>> integerList();  // {1,2,3}

  // A value that is kept as text: everything up to white space, a comma or a closing bracket that
  // is outside its strings and brackets. It comes back on one line and without comments.
  Result<std::string> rawValue();

  SourceSpan spanOf(std::string_view token);  // of any part of the text
  SourceSpan here();                          // of the next token
  // "expected WHAT, found ...", at the next token.
  tl::unexpected<Error> expected(std::string_view what);

 private:
  std::string_view take(size_t length);
  std::string_view nextToken() const;
  Status appendString(std::string& out);
  Status appendGroup(std::string& out);

  std::string_view text_, rest_, skipped_;
  // Positions are asked for in order, so lines are counted only once.
  size_t countedTo_ = 0, lineStart_ = 0;
  int line_ = 1;
};

// In quotes, cut short if it is long, with control characters spelt out.
std::string quoted(std::string_view token);

}  // namespace hloscope
