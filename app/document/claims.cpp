#include "app/document/claims.h"

#include <algorithm>
#include <array>

#include "app/document/lesson.h"
#include "app/document/lines.h"
#include "app/document/measures.h"
#include "app/document/names.h"
#include "app/document/saved_branch.h"
#include "core/xla_dump/explainer.h"
#include "passes/explainer.h"

namespace hloscope::document {
namespace {

constexpr std::array<std::string_view, 13> kNumberWords{"zero", "one",    "two",   "three", "four",
                                                        "five", "six",    "seven", "eight", "nine",
                                                        "ten",  "eleven", "twelve"};

// "kernels at priority-fusion with apart = 2"
struct Query {
  std::string_view what, subject, step = "input", whatIf;
  std::optional<std::string_view> expected;
};

Result<Query> parseQuery(std::string_view text) {
  Query query;
  std::string_view words = takeUpTo(text, " = ");
  if (!text.empty()) query.expected = trimmed(text);
  const auto next = [&words] { return takeUpTo(words = trimmed(words), " "); };
  query.what = next();
  for (std::string_view word = next(); !word.empty(); word = next()) {
    if (word == "at")
      query.step = next();
    else if (word == "with")
      query.whatIf = next();
    else if (!std::exchange(query.subject, word).empty())
      return fail("a query is 'WHAT [A,B] [at STEP] [with WHAT-IF] [= VALUE]'");
  }
  return query;
}

// So that prose may say "Four", "1,024" and "8 MiB" for 4, 1024 and 8.00 MiB.
std::string plainForm(std::string_view text) {
  const auto isDigitAt = [&](size_t at) {
    return at < text.size() && std::isdigit(static_cast<unsigned char>(text[at])) != 0;
  };
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool inNumber = isDigitAt(at - 1);
    if (const size_t end = text.find_first_not_of('0', at + 1);
        inNumber && text[at] == '.' && end > at + 1 && end != text.npos && text[end] == ' ')
      at = end;
    if (text[at] == '`' || text[at] == '*' ||
        (text[at] == ',' && inNumber && isDigitAt(at + 3) && text.find_first_of("[{") == text.npos))
      continue;
    plain += static_cast<char>(std::tolower(static_cast<unsigned char>(text[at])));
  }
  const auto word = std::ranges::find(kNumberWords, plain);
  return word == kNumberWords.end() ? plain : std::to_string(word - kNumberWords.begin());
}

bool hasWords(std::string_view sentence, std::string_view words) {
  const auto isLetterAt = [&](size_t at) {
    return at < sentence.size() && std::isalnum(static_cast<unsigned char>(sentence[at])) != 0;
  };
  for (size_t at = sentence.find(words); at != sentence.npos; at = sentence.find(words, at + 1))
    if (!isLetterAt(at - 1) && !isLetterAt(at + words.size())) return true;
  return false;
}

views::BranchPtr compute(const OpenedBranch& opened) {
  views::Branch branch{.origin = opened.isXla() ? Origin::Xla : Origin::Hloscope,
                       .steps = Timeline(opened.steps()).allSteps(),
                       .complete = true,
                       .whatIf = opened.whatIf};
  if (opened.isXla()) {
    branch.compilation = opened.compilation();
    branch.device = xla::readTargetDevice(*branch.compilation).value_or(h100());
    if (!branch.steps.empty())
      branch.explainer = xla::makeExplainer(branch.steps, branch.compilation);
  } else {
    branch.device = findDevice(opened.whatIf.device).value_or(h100());
    if (!branch.steps.empty() && branch.steps.front()->module->header.verified)
      branch.explainer = makeExplainer(branch.steps);
  }
  return std::make_shared<const views::Branch>(std::move(branch));
}

class Checker {
 public:
  Checker(const Document& document, const Lesson& lesson, const std::string& path)
      : document_(document), lesson_(lesson), path_(path) {}

  Status check(const Claim& claim) {
    const Query query = HLO_TRY(parseQuery(claim.query));
    // A number names a branch of the session.
    const int64_t branch = QByteArray(query.whatIf.data(), std::ssize(query.whatIf)).toLongLong();
    const bool saved = branch >= 1 && branch <= std::ssize(document_.work.branches);
    const Finding finding = HLO_TRY(
        measure(query.what, query.subject,
                HLO_TRY(locate(saved ? branch : 1, saved ? "" : query.whatIf, query.step))));
    const std::string_view expected = query.expected.value_or(claim.words);
    const auto agrees = [&, plain = plainForm(expected)](const std::string& value) {
      return finding.sentences ? hasWords(plainForm(value), plain) : plainForm(value) == plain;
    };
    if (!expected.empty() && std::ranges::any_of(finding.values, agrees)) return {};
    constexpr size_t kMaxQuoted = 8;
    return fail(
        "the lesson says '{}', but '{}' gives {}", expected, claim.query,
        finding.values.empty()
            ? "nothing"
            : fmt::format("{}", fmt::join(std::span(finding.values)
                                              .first(std::min(finding.values.size(), kMaxQuoted)),
                                          " | ")));
  }

  Status check(const Cue& cue) {
    const SavedView& view = cue.view;
    const views::Position after = HLO_TRY(locate(view.branch, cue.whatIf, view.step));
    views::ComparisonPtr comparison;
    if (const auto& other = view.compare; other && (other->branch || other->step))
      comparison = views::compare(
          HLO_TRY(locate(other->branch.value_or(view.branch), other->branch ? "" : cue.whatIf,
                         other->step.value_or(view.step))),
          after);
    else
      comparison = views::compare(after);
    Names missing;
    const InstructionNames names(*comparison);
    names.find(view.select, missing);
    names.find(view.evidence, missing);
    sceneOptionsOf(view.graph, *comparison, missing);
    if (missing.empty()) return {};
    return fail("the step '{}' has no instruction called {}", view.step,
                fmt::join(missing, " or "));
  }

 private:
  Result<views::BranchPtr> make(int64_t number, std::string_view whatIf) {
    const OpenedBranch saved =
        HLO_TRY(openBranch(document_, document_.work.branches[number - 1], path_));
    if (whatIf.empty()) return compute(saved);
    const auto named = lesson_.whatIfs.find(whatIf);
    if (named == lesson_.whatIfs.end()) return fail("no @what-if is called '{}'", whatIf);
    views::BranchPtr branch =
        compute(HLO_TRY(saved.forked(named->second.from, named->second.whatIf, document_)));
    if (!branch->steps.empty() && !branch->steps.front()->notes.empty())
      return fail("{}", branch->steps.front()->notes.front());
    return branch;
  }

  Result<views::Position> locate(int64_t number, std::string_view whatIf, std::string_view step) {
    views::BranchPtr& branch = branches_[{number, std::string(whatIf)}];
    if (!branch) branch = HLO_TRY(make(number, whatIf));
    return views::Position{branch, HLO_TRY(findStepName(branch->steps, true, step)).value_or(0)};
  }

  const Document& document_;
  const Lesson& lesson_;
  const std::string& path_;
  std::map<std::pair<int64_t, std::string>, views::BranchPtr> branches_;
};

}  // namespace

std::vector<Diagnostic> checkLesson(const Document& document, const std::string& path) {
  std::vector<Diagnostic> known;
  const Result<Lesson> lesson = readLesson(*document.lesson, known);
  if (!lesson) return {{Severity::Error, lesson.error().where, lesson.error().message}};
  std::vector<Diagnostic> errors;
  Checker checker(document, *lesson, path);
  const auto note = [&](const auto& each) {
    if (const Status holds = checker.check(each); !holds)
      errors.push_back({Severity::Error, {each.line, 1}, holds.error().message});
  };
  std::ranges::for_each(lesson->claims, note);
  std::ranges::for_each(lesson->cues, note);
  std::ranges::stable_sort(errors, {}, [](const Diagnostic& each) { return each.where.line; });
  return errors;
}

}  // namespace hloscope::document
