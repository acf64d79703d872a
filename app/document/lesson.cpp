#include "app/document/lesson.h"

#include <algorithm>
#include <array>

#include "app/document/fields.h"
#include "app/document/lines.h"
#include "core/text/suggestion.h"
#include "passes/pipeline.h"

namespace hloscope::document {
namespace {

// A page is made of widgets, and should fit a pane.
constexpr size_t kMaxLessonBytes = 1 << 20, kMaxOnPage = 50;
constexpr std::array<std::string_view, 3> kDirectives{"@show", "@button", "@what-if"};
constexpr std::array<std::string_view, 5> kPanes{"modules", "timeline", "branches", "inspector",
                                                 "decisions"};

class LessonReader {
 public:
  LessonReader(const Part& part, std::vector<Diagnostic>& warnings)
      : rest_(part.bytes), line_(part.line), warnings_(warnings) {}

  Result<Lesson> read() {
    const SourceSpan heading{line_, 1};
    while (!rest_.empty()) HLO_CHECK(readLine(nextLine()));
    HLO_CHECK(finishPage());
    if (text().title.empty()) return failAt(heading, "a lesson needs a title, as in '# Fusion'");
    if (text().pages.empty()) return failAt(heading, "a lesson needs a page, as in '## Predict'");
    for (const Cue& cue : lesson_.cues)
      if (!cue.whatIf.empty() && !lesson_.whatIfs.contains(cue.whatIf))
        return failAt({cue.line, 1}, "no @what-if is called '{}'", cue.whatIf);
    return std::move(lesson_);
  }

 private:
  views::LessonText& text() { return lesson_.text; }
  SourceSpan here() const { return {line_, 1}; }
  views::LessonScene& scene() {
    views::LessonPage& page = text().pages.back();
    return page.choices.empty() ? page.opening : page.answer;
  }

  std::string_view nextLine() {
    ++line_;
    const std::string_view line = takeLine(rest_);
    return line.substr(0, line.find_last_not_of(kBlanks) + 1);
  }

  Status readLine(std::string_view line) {
    if (line.starts_with("```")) fenced_ = !fenced_;
    if (fenced_) return addProse(line);
    if (line.starts_with('@')) return readDirective(line);
    if (line.starts_with("## ")) {
      HLO_CHECK(finishPage());
      pageLine_ = line_;
      text().pages.push_back({.title = HLO_TRY(withoutClaims(trimmed(line.substr(3))))});
      return {};
    }
    if (line.starts_with("# ") && text().title.empty()) {
      text().title = trimmed(line.substr(2));
      return {};
    }
    if (line.starts_with("- [ ] ") || line.starts_with("- [x] ") || line.starts_with("- [X] "))
      return addChoice(line);
    return addProse(line);
  }

  Status addProse(std::string_view line) {
    const std::string words = HLO_TRY(withoutClaims(line));
    if (text().pages.empty()) {
      text().summary = trimmed(text().summary + ' ' + words);
      return {};
    }
    std::vector<views::LessonBlock>& blocks = scene().blocks;
    if (blocks.empty() || blocks.back().cue) {
      if (words.empty()) return {};
      blocks.emplace_back();
    }
    blocks.back().text += words + '\n';
    return {};
  }

  Status addChoice(std::string_view line) {
    if (text().pages.empty()) return failAt(here(), "a choice belongs on a page");
    views::LessonPage& page = text().pages.back();
    if (page.answer.cue || !page.answer.blocks.empty())
      return failAt(here(), "a page has one question, whose choices stand together");
    page.choices.push_back({HLO_TRY(withoutClaims(line.substr(6))), line[3] != ' '});
    return {};
  }

  Status finishPage() {
    if (text().pages.empty()) return {};
    const views::LessonPage& page = text().pages.back();
    if (page.opening.blocks.size() + page.choices.size() + page.answer.blocks.size() > kMaxOnPage)
      return failAt({pageLine_, 1}, "this page has more than the limit of {} buttons and choices",
                    kMaxOnPage);
    if (!page.choices.empty() && std::ranges::none_of(page.choices, &views::LessonChoice::right))
      return failAt({pageLine_, 1}, "no choice on this page is marked as right, with '- [x]'");
    return {};
  }

  // "@button Veto the pair {...}", whose JSON goes on over any indented lines.
  Status readDirective(std::string_view line) {
    const size_t brace = std::min(line.find('{'), line.size());
    const SourceSpan start{line_, static_cast<int>(brace) + 1};
    std::string json(line.substr(brace));
    while (rest_.starts_with(' ') || rest_.starts_with('\t')) json.append("\n").append(nextLine());
    std::string_view label = line.substr(0, brace);
    const std::string_view directive = takeUpTo(label, " ");
    label = trimmed(label);
    const SourceSpan where{start.line, 1};
    if (std::ranges::count(kDirectives, directive) == 0)
      return failAt(where, "there is no {}, only {}{}", directive, fmt::join(kDirectives, ", "),
                    didYouMean(directive, kDirectives));
    if (label.empty() != (directive == "@show") || brace == line.size())
      return failAt(where, "write '{}{} {{...}}'", directive,
                    directive == "@show"     ? ""
                    : directive == "@button" ? " LABEL"
                                             : " NAME");
    if (directive == "@what-if") return addWhatIf(label, json, start);
    if (text().pages.empty()) return failAt(where, "{} belongs on a page", directive);
    return addCue(label, json, start);
  }

  Status addWhatIf(std::string_view name, std::string_view json, SourceSpan start) {
    NamedWhatIf named{.line = start.line};
    HLO_CHECK(readFields(json, start, named, warnings_));
    const std::vector<std::string_view> all = passNames();
    for (const std::string& pass : named.without) {
      if (!named.whatIf.passes) named.whatIf.passes.emplace(all.begin(), all.end());
      if (std::erase(*named.whatIf.passes, pass) == 0)
        warnings_.push_back(
            {Severity::Warning, start,
             fmt::format("there is no pass '{}' to do without{}", pass, didYouMean(pass, all))});
    }
    if (lesson_.whatIfs.emplace(name, std::move(named)).second) return {};
    return failAt(start, "there is already a @what-if called '{}'", name);
  }

  Status addCue(std::string_view label, std::string_view json, SourceSpan start) {
    Cue cue{.line = start.line};
    HLO_CHECK(readFields(json, start, cue, warnings_));
    for (const std::string& pane : cue.panes)
      if (std::ranges::count(kPanes, pane) == 0)
        return failAt(start, "there is no pane '{}', only {}", pane, fmt::join(kPanes, ", "));
    if (!label.empty())
      scene().blocks.push_back({std::string(label), lesson_.cues.size()});
    else if (cue.run != Cue::Run::Nothing)
      return failAt(start, "only a @button can run kernels: opening a page runs nothing");
    else if (std::exchange(scene().cue, lesson_.cues.size()))
      return failAt(start, "a page has one @show before its choices, and one after them");
    lesson_.cues.push_back(std::move(cue));
    return {};
  }

  // Of each "[[words | query]]" only the words stay. HLO itself is full of braces.
  Result<std::string> withoutClaims(std::string_view line) {
    std::string words;
    while (!fenced_ && line.find("[[") != line.npos) {
      words += takeUpTo(line, "[[");
      const size_t bar = line.find(" | ");
      size_t end = bar == line.npos ? bar : line.find("]]", bar);
      if (end == line.npos)
        return failAt(here(), "a claim is written '[[words | query]]', on one line");
      while (line.substr(end + 2).starts_with(']')) ++end;  // the query ends in a shape
      lesson_.claims.push_back({std::string(trimmed(line.substr(0, bar))),
                                std::string(trimmed(line.substr(bar + 2, end - bar - 2))), line_});
      words += lesson_.claims.back().words;
      line.remove_prefix(end + 2);
    }
    return words.append(line);
  }

  std::string_view rest_;
  int line_, pageLine_ = 0;
  bool fenced_ = false;
  std::vector<Diagnostic>& warnings_;
  Lesson lesson_;
};

}  // namespace

Result<Lesson> readLesson(const Part& part, std::vector<Diagnostic>& warnings) {
  if (part.bytes.size() > kMaxLessonBytes)
    return failAt({part.line, 1}, "the lesson is longer than the limit of 1 MiB");
  // Text that is pasted from a web page has spaces that look like any other.
  const QString text = QString::fromStdString(part.bytes).replace(QChar::Nbsp, ' ');
  const Part plain{.bytes = text.toStdString(), .line = part.line};
  return LessonReader(plain, warnings).read();
}

}  // namespace hloscope::document
