#include "app/document/document.h"

#include <algorithm>

#include "app/document/fields.h"
#include "app/document/lesson.h"
#include "core/analysis/device_reader.h"
#include "core/text/suggestion.h"
#include "passes/pipeline.h"

namespace hloscope::document {
namespace {

// Each is a timeline that the window computes on opening.
constexpr size_t kMaxBranches = 1000;

std::optional<Part> takePart(std::vector<Part>& parts, std::string_view name) {
  const auto found = std::ranges::find(parts, name, &Part::name);
  if (found == parts.end()) return std::nullopt;
  Part part = std::move(*found);
  parts.erase(found);
  return part;
}

// A part that nothing names is otherwise passed over in silence.
void warnOfNearMiss(const std::vector<Part>& parts, std::string_view name,
                    std::vector<Diagnostic>& warnings) {
  for (const Part& part : parts)
    if (const std::string hint = didYouMean(part.name, {&name, 1}); !hint.empty())
      warnings.push_back({Severity::Warning,
                          {part.line, 1},
                          fmt::format("'{}' is taken as an input{}", part.name, hint)});
}

Status checkPart(const Document& document, std::string_view name) {
  if (document.findPart(name) != nullptr) return {};
  std::vector<std::string_view> names;
  names.reserve(document.parts.size());
  for (const Part& part : document.parts) names.push_back(part.name);
  return fail("there is no part called '{}'{}", name, didYouMean(name, names));
}

// A path would have us read whatever file the session's author likes.
Status checkDevice(const Document& document, const std::string& device) {
  if (const Part* part = document.findPart(device); part != nullptr && !isBuiltInDevice(device)) {
    const Result<Device> read = readDevice(part->bytes);
    return read ? Status() : fail("the device '{}': {}", device, read.error().message);
  }
  if (isBuiltInDevice(device)) return {};
  return fail("the device '{}' is neither a part of this file nor one of: {}", device,
              fmt::join(deviceNames(), ", "));
}

// A pass that this build lacks may be one that another build has, so it is only left out.
Status checkWhatIf(const Document& document, const views::WhatIf& whatIf,
                   std::vector<Diagnostic>& warnings) {
  const std::vector<std::string_view> known = passNames();
  std::vector<std::string_view> seen;
  for (const std::string& pass : whatIf.passes ? *whatIf.passes : Names()) {
    const auto found = std::ranges::find(known, pass);
    if (found == known.end())
      warnings.push_back({.severity = Severity::Warning,
                          .message = fmt::format("the pass '{}' is left out: there is none such{}",
                                                 pass, didYouMean(pass, known))});
    else if (std::ranges::count(seen, pass) > 0)
      return fail("the pass '{}' is listed twice", pass);
    else
      seen.push_back(*found);
  }
  return checkDevice(document, whatIf.device);
}

Status checkBranch(const Document& document, const SavedBranch& branch, bool first,
                   std::vector<Diagnostic>& warnings) {
  if (!branch.edited.empty() && !branch.compared.empty())
    return fail("it has both 'edited' and 'compared'");
  if (branch.ownPart().empty() && (branch.module || !branch.label.empty()))
    return fail("'module' and 'label' go with 'edited' or 'compared'");
  if (!branch.ownPart().empty() && first) return fail("the first must start from the input");
  if (!branch.ownPart().empty()) HLO_CHECK(checkPart(document, branch.ownPart()));
  return checkWhatIf(document, branch.whatIf, warnings);
}

Status checkWork(const Document& document, ModuleWork& work, std::vector<Diagnostic>& warnings) {
  if (work.branches.empty()) work.branches.emplace_back();
  if (work.branches.size() > kMaxBranches)
    return fail("there are more than the limit of {} branches", kMaxBranches);
  for (size_t index = 0; index < work.branches.size(); ++index)
    if (const Status sound = checkBranch(document, work.branches[index], index == 0, warnings);
        !sound)
      return fail("branch {}: {}", index + 1, sound.error().message);
  return {};
}

Status checkView(const Document& document, const SavedView& view) {
  const int64_t count = std::ssize(document.work.branches);
  for (const int64_t branch : {view.branch, view.compare ? view.compare->branch.value_or(1) : 1})
    if (branch < 1 || branch > count)
      return fail("the view names branch {}, but they go from 1 to {}", branch, count);
  return {};
}

Status check(Document& document, std::vector<Diagnostic>& warnings) {
  if (document.input.empty()) document.input = document.parts.front().name;
  HLO_CHECK(checkPart(document, document.input));
  HLO_CHECK(checkWork(document, document.work, warnings));
  for (ModuleWork& work : document.otherModules) HLO_CHECK(checkWork(document, work, warnings));
  return document.view ? checkView(document, *document.view) : Status();
}

Status checkCues(const Document& document, std::vector<Diagnostic>& warnings) {
  const Lesson lesson = HLO_TRY(readLesson(*document.lesson, warnings));
  const auto placed = [](const Status& status, int line) {
    return status ? status : failAt({line, 1}, "{}", status.error().message);
  };
  for (const auto& [name, whatIf] : lesson.whatIfs)
    HLO_CHECK(placed(checkWhatIf(document, whatIf.whatIf, warnings), whatIf.line));
  for (const Cue& cue : lesson.cues) HLO_CHECK(placed(checkView(document, cue.view), cue.line));
  return {};
}

}  // namespace

const Part* Document::findPart(std::string_view name) const {
  const auto found = std::ranges::find(parts, name, &Part::name);
  return found == parts.end() ? nullptr : &*found;
}

bool isBuiltInDevice(std::string_view name) { return std::ranges::count(deviceNames(), name) > 0; }

Result<Document> readDocument(std::string_view bytes, std::vector<Diagnostic>& warnings) {
  Document document{.parts = HLO_TRY(splitParts(bytes))};
  const std::optional<Part> settings = takePart(document.parts, kSettingsPart);
  document.lesson = takePart(document.parts, kLessonPart);
  if (!settings) warnOfNearMiss(document.parts, kSettingsPart, warnings);
  if (!document.lesson) warnOfNearMiss(document.parts, kLessonPart, warnings);
  if (document.parts.empty()) return fail("the session file holds no module");
  if (settings) HLO_CHECK(readFields(settings->bytes, {settings->line + 1, 1}, document, warnings));
  if (const Status sound = check(document, warnings); !sound)
    return failAt({settings ? settings->line : 0, 1}, "{}", sound.error().message);
  if (document.lesson) HLO_CHECK(checkCues(document, warnings));
  return document;
}

// What people read and write comes first.
std::string writeDocument(Document document) {
  std::vector<Part> parts{{std::string(kSettingsPart), writeFields(document)}};
  if (document.lesson) parts.push_back(std::move(*document.lesson));
  std::ranges::move(document.parts, std::back_inserter(parts));
  return joinParts(parts);
}

}  // namespace hloscope::document
