#include "views/text/syntax.h"

#include <QRegularExpression>
#include <array>
#include <vector>

#include "views/common/theme.h"

namespace hloscope::views {
namespace {

enum class Role : uint8_t { Comment, String, Keyword, Definition, Type, Name, Call, Key, Number };

struct Token {
  const char* pattern;
  Role role;
};

// Of its tokens, the first that matches wins.
struct Grammar {
  Grammar(std::initializer_list<Token> tokens) {
    QStringList groups;
    for (const Token& token : tokens) {
      groups << "(" + QString(token.pattern) + ")";
      roles.push_back(token.role);
    }
    anyToken.setPattern(groups.join('|'));
  }

  QRegularExpression anyToken;
  std::vector<Role> roles;
};

constexpr Token kString{R"("(?:[^"\\]|\\.)*+"?)", Role::String};
constexpr Token kNumber{R"((?<![\w.])-?(?:\d(?:[\w.]|(?<=e)[+\-])*+|inf\b|nan\b))", Role::Number};

// In the order of the languages.
const std::array<Grammar, 5>& grammars() {
  static const std::array<Grammar, 5> kGrammars{
      Grammar{{R"(//.*|/\*.*?\*/|\bmetadata=\{(?:"(?:[^"\\]|\\.)*+"|[^}"])*+\}?)", Role::Comment},
              kString,
              {R"(\b(?:HloModule|ENTRY|ROOT)\b)", Role::Keyword},
              {R"(%?[\w.\-]++(?= = ))", Role::Definition},
              {R"(\b[a-z]\w*+\[[\d,<=? ]*+\](?:\{[^}]*+\})?)", Role::Type},
              {R"(%[\w.\-]++)", Role::Name},
              {R"(\b[a-z][\w\-]*+(?=\())", Role::Call},
              {R"(\b\w++(?==))", Role::Key},
              kNumber},
      Grammar{{"#.*", Role::Comment},
              {R"(""".*?(?:"""|$)|'''.*?(?:'''|$)|'(?:[^'\\]|\\.)*+'?)", Role::String},
              kString,
              {R"(\b(?:and|as|assert|async|await|break|class|continue|def|del|elif|else|except|)"
               R"(finally|for|from|global|if|import|in|is|lambda|nonlocal|not|or|pass|raise|)"
               R"(return|try|while|with|yield)\b)",
               Role::Keyword},
              {R"((?<=def )\w++|(?<=class )\w++)", Role::Definition},
              {R"(^\s*+@[\w.]++|\b(?:None|True|False)\b)", Role::Type},
              {R"(\b[A-Za-z_]\w*+(?=\())", Role::Call},
              kNumber},
      Grammar{{";.*", Role::Comment},
              kString,
              {R"(\b(?:define|declare|attributes|target|br|ret)\b)", Role::Keyword},
              {R"(%[\w.\-]++(?= = )|^[\w.\-]++:)", Role::Definition},
              {R"([%@!#][\w.\-]++)", Role::Name},
              {R"(\b(?:i\d+|half|bfloat|float|double|ptr|void|label)\b)", Role::Type},
              {R"((?<== )[a-z]\w*+|\b(?:store|call)\b)", Role::Call},
              kNumber},
      Grammar{{"//.*", Role::Comment},
              kString,
              {R"(\.(?:entry|func|visible|version|target|maxntid|reqntid)\b)", Role::Keyword},
              {R"(^[\w$]++:)", Role::Definition},
              {R"([%$][\w.]++)", Role::Name},
              {R"(^\s++[a-z]\w*+)", Role::Call},
              {R"(\.[a-z]\w*+)", Role::Type},
              kNumber},
      Grammar{{".+", Role::String}}};
  return kGrammars;
}

QColor inkOf(Role role) {
  const auto either = [](QRgb light, QRgb dark) { return QColor(theme().dark ? dark : light); };
  switch (role) {
    case Role::Comment: return theme().faint;
    case Role::String: return either(0x0a3069, 0xa5d6ff);
    case Role::Keyword: return theme().bad;
    case Role::Type: return either(0x11636e, 0x63cfd6);
    case Role::Call: return either(0x6639ba, 0xd2a8ff);
    case Role::Key: return theme().muted;
    case Role::Number: return either(0x0550ae, 0x79c0ff);
    case Role::Definition:
    case Role::Name: break;
  }
  return theme().ink;
}

}  // namespace

QList<QTextLayout::FormatRange> highlight(const QString& line, Language language) {
  if (language == Language::Plain) return {};
  const Grammar& grammar = grammars()[static_cast<size_t>(language)];
  QList<QTextLayout::FormatRange> ranges;
  for (const QRegularExpressionMatch& match : grammar.anyToken.globalMatch(line)) {
    const Role role = grammar.roles[match.lastCapturedIndex() - 1];
    QTextCharFormat format;
    format.setForeground(inkOf(role));
    if (role == Role::Keyword || role == Role::Definition) format.setFontWeight(QFont::Bold);
    ranges.push_back({static_cast<int>(match.capturedStart()),
                      static_cast<int>(match.capturedLength()), format});
  }
  return ranges;
}

}  // namespace hloscope::views
