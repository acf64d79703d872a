#include "core/text/scanner.h"

#include <algorithm>
#include <charconv>

#include "core/ir/limits.h"

namespace hloscope {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";  // web pages indent with it

bool isSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool isWordPart(char c) { return isLetter(c) || isDigit(c) || c == '.' || c == '-'; }

template <typename Test>
size_t runLength(std::string_view text, Test test) {
  return std::ranges::find_if_not(text, test) - text.begin();
}

// The length of the white space and comments at the front. A comment that never closes is left,
// so that the error points at it.
size_t blankLength(std::string_view text) {
  size_t at = 0;
  while (at < text.size()) {
    const std::string_view rest = text.substr(at);
    if (isSpace(rest.front())) {
      ++at;
    } else if (rest.starts_with("//")) {
      at += runLength(rest, [](char c) { return c != '\n' && c != '\r'; });
    } else if (rest.starts_with("/*") && rest.find("*/", 2) != rest.npos) {
      at += rest.find("*/", 2) + 2;
    } else if (rest.starts_with(kNoBreakSpace)) {
      at += kNoBreakSpace.size();
    } else {
      break;
    }
  }
  return at;
}

char closerOf(char open) {
  if (open == '{') return '}';
  return open == '[' ? ']' : ')';
}

}  // namespace

Scanner::Scanner(std::string_view text)
    : text_(text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0)),
      rest_(text_) {
  take(0);
}

std::string_view Scanner::take(size_t length) {
  const std::string_view token = rest_.substr(0, length);
  rest_.remove_prefix(length);
  skipped_ = rest_.substr(0, blankLength(rest_));
  rest_.remove_prefix(skipped_.size());
  return token;
}

bool Scanner::accept(char symbol) { return rest_.starts_with(symbol) && !take(1).empty(); }

bool Scanner::accept(std::string_view symbols) {
  return rest_.starts_with(symbols) && !take(symbols.size()).empty();
}

bool Scanner::acceptWord(std::string_view word) {
  return rest_.starts_with(word) && peekWord() == word && accept(word);
}

Status Scanner::expect(char symbol, std::string_view purpose) {
  if (accept(symbol)) return {};
  return expected(fmt::format("'{}' {}", symbol, purpose));
}

std::string_view Scanner::peekWord() const {
  return rest_.substr(0, isLetter(peek()) ? runLength(rest_, isWordPart) : 0);
}

Result<std::string_view> Scanner::name(std::string_view what) {
  if (peek() == '%' && rest_.size() > 1 && isLetter(rest_[1])) rest_.remove_prefix(1);
  if (!isLetter(peek())) return expected(what);
  return takeWord();
}

Result<int64_t> Scanner::integer(std::string_view what) {
  int64_t value = 0;
  const auto [end, problem] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
  if (problem == std::errc::result_out_of_range)
    return failAt(here(), "{} does not fit in 64 bits", quoted(nextToken()));
  if (problem != std::errc()) return expected(what);
  take(end - rest_.data());
  return value;
}

std::string_view Scanner::takeNumber() {
  return take(runLength(rest_, [](char c) { return isWordPart(c) || c == '+'; }));
}

Result<std::vector<int64_t>> Scanner::integerList() {
  std::vector<int64_t> values;
  HLO_CHECK(expect('{', "to open a list of numbers"));
  HLO_CHECK(listUntil('}', [&]() -> Status {
    values.push_back(HLO_TRY(integer("a whole number")));
    return {};
  }));
  return values;
}

Status Scanner::appendString(std::string& out) {
  size_t end = 1;
  while (end < rest_.size() && rest_[end] != '"') end += rest_[end] == '\\' ? 2 : 1;
  if (end >= rest_.size())
    return failAt(here(), "this string is still open at the end of the file");
  const std::string_view string = rest_.substr(0, end + 1);
  rest_.remove_prefix(string.size());
  if (string.find('\n') == string.npos) {
    out += string;
    return {};
  }
  bool escaped = false;
  for (const char c : string) {
    if (c == '\r') continue;
    if (c == '\n' && !escaped) out += '\\';
    out += c == '\n' ? 'n' : c;
    escaped = c == '\\' && !escaped;
  }
  return {};
}

Status Scanner::appendGroup(std::string& out) {
  const std::string_view open = rest_.substr(0, 1);
  const char close = closerOf(open.front());
  int depth = 0;
  do {
    if (atEnd() || (rest_.starts_with("/*") && blankLength(rest_) == 0))
      return failAt(spanOf(open), "this '{}' is still open at the end of the file", open);
    if (peek() == '"') {
      HLO_CHECK(appendString(out));
    } else if (isWordPart(peek())) {
      const size_t length = runLength(rest_, isWordPart);
      out += rest_.substr(0, length);
      rest_.remove_prefix(length);
    } else if (const size_t blank = blankLength(rest_); blank > 0) {
      out += ' ';
      rest_.remove_prefix(blank);
    } else {
      if (peek() == open.front() && ++depth > kMaxNesting)
        return failAt(here(), "brackets nest deeper than the limit of {}", kMaxNesting);
      if (peek() == close) --depth;
      out += peek();
      rest_.remove_prefix(1);
    }
  } while (depth > 0);
  return {};
}

Result<std::string> Scanner::rawValue() {
  std::string value;
  while (true) {
    const char next = peek();
    if (next == '"') {
      HLO_CHECK(appendString(value));
    } else if (next == '{' || next == '[' || next == '(') {
      HLO_CHECK(appendGroup(value));
    } else if (isWordPart(next) || std::string_view("+<=>?").find(next) != std::string_view::npos) {
      value += next;
      rest_.remove_prefix(1);
    } else {
      break;
    }
  }
  if (value.empty()) return expected("a value");
  take(0);
  return value;
}

SourceSpan Scanner::spanOf(std::string_view token) {
  const size_t offset = token.data() - text_.data();
  if (offset < lineStart_) {
    countedTo_ = lineStart_ = 0;
    line_ = 1;
  }
  const std::string_view before = text_.substr(0, offset);
  for (size_t at = before.find('\n', countedTo_); at != before.npos;
       at = before.find('\n', at + 1)) {
    ++line_;
    lineStart_ = at + 1;
  }
  countedTo_ = offset;
  return {line_, static_cast<int>(offset - lineStart_ + 1), static_cast<int>(token.size())};
}

std::string_view Scanner::nextToken() const {
  const auto isBeyondAscii = [](char c) { return static_cast<unsigned char>(c) >= 0x80; };
  const size_t word = runLength(rest_, [](char c) { return isWordPart(c) || c == '%'; });
  return rest_.substr(0, std::max({word, runLength(rest_, isBeyondAscii), size_t{1}}));
}

SourceSpan Scanner::here() {
  if (!atEnd()) return spanOf(nextToken());
  // The last line that has any text, not the empty one after it.
  return spanOf(text_.substr(text_.find_last_not_of(" \t\r\n") + 1, 0));
}

tl::unexpected<Error> Scanner::expected(std::string_view what) {
  if (atEnd()) return failAt(here(), "expected {}, found the end of the file", what);
  if (rest_.starts_with("/*"))
    return failAt(here(), "this comment is still open at the end of the file");
  return failAt(here(), "expected {}, found {}", what, quoted(nextToken()));
}

std::string quoted(std::string_view token) {
  constexpr size_t kLongest = 100;
  std::string out = "'";
  for (const char c : token.substr(0, kLongest)) {
    if (const auto code = static_cast<unsigned char>(c); code < 0x20 || code == 0x7f)
      out += fmt::format("\\x{:02x}", code);
    else
      out += c;
  }
  return out + (token.size() > kLongest ? "...'" : "'");
}

}  // namespace hloscope
