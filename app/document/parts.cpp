#include "app/document/parts.h"

#include <QByteArray>
#include <QStringDecoder>
#include <algorithm>
#include <charconv>
#include <set>

#include "app/document/lines.h"

namespace hloscope::document {
namespace {

constexpr std::string_view kMagic = "hloscope session";
constexpr std::string_view kHeading = "=== ";
constexpr std::string_view kBinary = " [base64]";
constexpr std::string_view kEnd = "end";
constexpr size_t kBase64Columns = 100;
constexpr size_t kMaxNameBytes = 200;

QByteArrayView viewOf(std::string_view bytes) { return {bytes.data(), std::ssize(bytes)}; }

// For a file with a byte order mark, as Windows writes them.
std::optional<std::string> recoded(std::string_view bytes) {
  const auto encoding = QStringConverter::encodingForData(viewOf(bytes));
  if (!encoding) return std::nullopt;
  return QString(QStringDecoder(*encoding).decode(viewOf(bytes))).toStdString();
}

// A line of text that is a heading but for backslashes in front gets one more in the file.
bool isQuoted(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of('\\'), line.size())).starts_with(kHeading);
}

void appendText(std::string& file, std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = takeLine(text);
    if (isQuoted(line)) file += '\\';
    file.append(line) += '\n';
  }
}

void appendBinary(std::string& file, std::string_view bytes) {
  const std::string text =
      QByteArray::fromRawData(bytes.data(), std::ssize(bytes)).toBase64().toStdString();
  for (size_t at = 0; at < text.size(); at += kBase64Columns)
    file.append(text, at, kBase64Columns) += '\n';
}

Status decode(Part& part) {
  std::erase_if(part.bytes, [](char c) { return kBlanks.find(c) != kBlanks.npos; });
  const auto decoded = QByteArray::fromBase64Encoding(QByteArray::fromStdString(part.bytes),
                                                      QByteArray::AbortOnBase64DecodingErrors);
  if (!decoded) return failAt({part.line, 1}, "the part '{}' is not valid base64", part.name);
  part.bytes = decoded.decoded.toStdString();
  return {};
}

Status checkVersion(std::string_view line, int number) {
  const SourceSpan where{number, 1};
  if (!line.starts_with(kMagic))
    return failAt(where, "this is no session file: one begins with the line '{} {}'", kMagic,
                  kFormatVersion);
  const std::string_view digits = trimmed(line.substr(kMagic.size()));
  int64_t version = 0;
  const char* end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, version).ptr != end || version < 1)
    return failAt(where, "the first line must end in the format's version, as in '{} {}'", kMagic,
                  kFormatVersion);
  if (version > kFormatVersion)
    return failAt(where,
                  "this session is of version {}, and this hloscope reads up to version {}; open "
                  "it with a newer one",
                  version, kFormatVersion);
  return {};
}

Part partUnder(std::string_view heading, int line) {
  std::string_view name = trimmed(heading.substr(kHeading.size()));
  const bool binary = name.ends_with(kBinary);
  if (binary) name = trimmed(name.substr(0, name.size() - kBinary.size()));
  return {std::string(name), {}, binary, line};
}

Status finish(std::vector<Part>& parts) {
  std::set<std::string_view> names;
  for (Part& part : parts) {
    if (part.name.empty()) return failAt({part.line, 1}, "this part needs a name");
    if (!viewOf(part.name).isValidUtf8())
      return failAt({part.line, 1}, "this part's name is not UTF-8");
    if (!names.insert(part.name).second)
      return failAt({part.line, 1}, "there is already a part called '{}'", part.name);
    if (part.binary) HLO_CHECK(decode(part));
  }
  return {};
}

}  // namespace

bool startsLikeSession(std::string_view bytes) {
  bytes = bytes.substr(0, 256);
  return trimmed(recoded(bytes).value_or(std::string(bytes))).starts_with(kMagic);
}

Part makePart(std::string name, std::string bytes) {
  const bool binary = !viewOf(bytes).isValidUtf8() || bytes.find('\0') != bytes.npos;
  if (!binary && !bytes.empty() && !bytes.ends_with('\n')) bytes += '\n';
  return {std::move(name), std::move(bytes), binary};
}

std::string freePartName(std::string_view wanted, std::span<const std::string> taken) {
  std::string stem =
      QString::fromUtf8(viewOf(wanted.substr(0, kMaxNameBytes))).simplified().toStdString();
  std::erase_if(stem, [](unsigned char c) { return c < ' '; });
  stem = trimmed(stem).empty() ? "input" : trimmed(stem);
  std::string name = stem;
  for (int copy = 2; name == kEnd || name.ends_with(kBinary) || std::ranges::count(taken, name) > 0;
       ++copy)
    name = fmt::format("{} ({})", stem, copy);
  return name;
}

std::string joinParts(std::span<const Part> parts) {
  std::string file = fmt::format("{} {}\n", kMagic, kFormatVersion);
  for (const Part& part : parts) {
    file += fmt::format("{}{}{}\n", kHeading, part.name, part.binary ? kBinary : "");
    (part.binary ? appendBinary : appendText)(file, part.bytes);
  }
  file += fmt::format("{}{}\n", kHeading, kEnd);
  return file;
}

Result<std::vector<Part>> splitParts(std::string_view bytes) {
  const std::optional<std::string> utf8 = recoded(bytes);
  std::string_view rest = utf8 ? *utf8 : bytes;
  if (trimmed(rest).empty()) return fail("the session file is empty");
  int number = 0;
  std::string_view first;
  for (; first.empty(); ++number) first = trimmed(takeLine(rest));
  HLO_CHECK(checkVersion(first, number));

  std::vector<Part> parts;
  while (!rest.empty()) {
    const std::string_view line = takeLine(rest);
    ++number;
    if (line.starts_with(kHeading)) {
      Part part = partUnder(line, number);
      if (part.name != kEnd) {
        parts.push_back(std::move(part));
        continue;
      }
      if (!trimmed(rest).empty())
        return failAt({number, 1}, "nothing may follow the line '{}{}'", kHeading, kEnd);
      HLO_CHECK(finish(parts));
      return parts;
    }
    if (!parts.empty())
      parts.back().bytes.append(line.substr(isQuoted(line) ? 1 : 0)) += '\n';
    else if (!trimmed(line).empty())
      return failAt({number, 1}, "expected the heading of a part, such as '{}model.hlo'", kHeading);
  }
  return failAt({number, 1}, "the session file is cut short: its last line must be '{}{}'",
                kHeading, kEnd);
}

}  // namespace hloscope::document
