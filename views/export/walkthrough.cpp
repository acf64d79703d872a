#include "views/export/walkthrough.h"

#include <set>

#include "core/support/files.h"
#include "views/annotations/callouts.h"
#include "views/annotations/pinning.h"
#include "views/common/wording.h"
#include "views/common/wrapping.h"

namespace hloscope::views {
namespace {

constexpr qsizetype kLongestReason = 700;
constexpr qsizetype kMostIdleNames = 8;

TimingsPtr runOf(const WalkthroughRequest& request, const ModulePtr& module) {
  const auto found = request.runs.find(module);
  return found == request.runs.end() ? nullptr : found->second;
}

std::vector<Chapter::Figure> figuresOf(const Comparison& comparison, const TimingsPtr& run) {
  const ModuleSummary &was = comparison.before.summary, &is = comparison.after.summary;
  std::vector<Chapter::Figure> figures;
  const auto add = [&](const QString& name, auto member, auto format) {
    const bool same = format(was.*member) == format(is.*member);
    figures.push_back({name, fromTo(format(was.*member), format(is.*member)),
                       same                       ? 0
                       : is.*member < was.*member ? -1
                                                  : 1});
  };
  // Fusion adds instructions, so fewer is not better.
  figures.push_back(
      {"Instructions", fromTo(numberText(was.instructions), numberText(is.instructions))});
  if (!comparison.verified()) return figures;
  add("Kernels", &ModuleSummary::kernels, numberText);
  add("Estimated traffic", &ModuleSummary::trafficBytes, bytesText);
  add("Schedule's peak", &ModuleSummary::peakBytes, bytesText);
  add("Estimate for " + shown(comparison.branch().device.name, 40), &ModuleSummary::estimateUs,
      microsText);
  if (run && run->total)
    figures.push_back({"Measured on " + shown(run->device, 60) + ", " + whoseCode(*run),
                       microsText(run->total->medianUs)});
  return figures;
}

std::vector<Chapter::Remark> remarksOf(const Annotations& annotations,
                                       const Comparison& comparison) {
  std::vector<Chapter::Remark> remarks;
  for (const Annotation& annotation : annotations) {
    if (annotation.text.empty() || !isShown(annotation, comparison, Side::After)) continue;
    QStringList names;
    for (const Side side : {Side::After, Side::Before}) {
      if (!names.empty()) break;
      for (const InstrId id : followPins(annotation, comparison, side))
        if (id != InstrId::None) names << shown((*comparison.side(side).module)[id].name, 60);
    }
    names.removeDuplicates();
    if (!names.empty())
      remarks.push_back({names.first(std::min<qsizetype>(names.size(), 4)).join(", "),
                         shownLines(annotation.text), annotation.ink});
  }
  return remarks;
}

QString idleBetween(const Branch& branch, size_t first, size_t end) {
  if (first >= end) return {};
  QStringList names;
  for (size_t step = first; step < end; ++step) names << shown(branch.steps[step]->pass, 60);
  names.removeDuplicates();
  if (names.size() > kMostIdleNames) names = names.first(kMostIdleNames) << "…";
  const QString steps = first + 1 == end ? QString("Step %1").arg(first)
                                         : QString("Steps %1 to %2").arg(first).arg(end - 1);
  return steps + " changed nothing: " + names.join(", ");
}

}  // namespace

std::vector<size_t> eventfulSteps(const WalkthroughRequest& request) {
  const Branch& branch = *request.branch;
  std::set<size_t> steps{0, request.start};
  for (size_t index = 0; index < branch.steps.size(); ++index)
    if (const Step& step = *branch.steps[index];
        step.changed() || step.failure || !step.decisions.empty())
      steps.insert(index);
  for (const Annotation& annotation : request.annotations)
    if (annotation.branch.empty() || annotation.branch == branch.name.toStdString())
      steps.insert(findStep(branch, annotation.from).value_or(0));
  return {steps.begin(), steps.end()};
}

Chapter chapterOf(const WalkthroughRequest& request, size_t step, size_t stepBefore) {
  Chapter chapter{.comparison = compare({request.branch, step})};
  const Comparison& comparison = *chapter.comparison;
  const Step& its = *comparison.step;
  chapter.title = comparison.title();
  if (const std::optional<size_t> caption = captionIn(request.annotations, comparison))
    chapter.caption = shownLines(request.annotations[*caption].text);
  chapter.idleBefore = idleBetween(*request.branch, stepBefore + 1, step);
  chapter.figures = figuresOf(comparison, runOf(request, its.module));
  if (its.failure) chapter.problems << "The pass failed: " + shown(its.failure->message);
  for (const std::string& note : its.notes) chapter.problems << shown(note);
  chapter.remarks = remarksOf(request.annotations, comparison);
  return chapter;
}

void chooseReasons(Chapter& chapter, size_t most) {
  const Step& step = *chapter.comparison->step;
  chapter.reasons.clear();
  const auto isDone = [](const Decision& each) {
    return each.accepted && each.rule->kind != Rule::Trace;
  };
  // One rewrite would be lost among a hundred refusals.
  for (const bool done : {true, false})
    for (const Decision& decision : step.decisions)
      if (isDone(decision) == done && chapter.reasons.size() < most)
        chapter.reasons.push_back({decision.accepted,
                                   shown(step.describe(decision), kLongestReason),
                                   creditFor(decision)});
  chapter.moreReasons = std::ssize(step.decisions) - std::ssize(chapter.reasons);
}

PictureRequest pictureOf(const WalkthroughRequest& request, const Chapter& chapter, bool changes) {
  PictureRequest picture{.comparison = chapter.comparison,
                         .sides = changes ? Sides::Both : Sides::After,
                         .scene = {.radius = request.radius,
                                   .onlyChanges = changes,
                                   .grouped = true,
                                   .coloring = request.coloring},
                         .run = runOf(request, chapter.comparison->after.module),
                         .annotations = request.annotations,
                         .style = {.bare = true}};
  picture.style.preset.dark = request.dark;
  for (const Side side : {Side::After, Side::Before})
    for (const InstrId id : followPins({.pins = request.focus}, *chapter.comparison, side))
      if (id != InstrId::None) picture.scene.focus.push_back(id);
  return picture;
}

std::optional<PictureKind> leadIn(const WalkthroughRequest& request, const Comparison& comparison) {
  const bool empty = (request.lead == PictureKind::Fusions && comparison.fusions.empty()) ||
                     (request.lead == PictureKind::Layouts && comparison.layouts.empty());
  return empty || !comparison.verified() ? std::nullopt : request.lead;
}

QString titleOf(const WalkthroughRequest& request) {
  return shown(request.branch->steps.front()->module->header.name, 80) + ", pass by pass";
}

QString footerOf(const WalkthroughRequest& request) {
  const Branch& branch = *request.branch;
  const bool plain = branch.origin == Origin::Xla || branch.whatIf == WhatIf();
  return describeBranch(branch) + (plain ? "" : " · " + shown(branch.name.toStdString(), 160));
}

Status saveWalkthrough(const WalkthroughRequest& request, const std::string& path,
                       LayoutClient& layouts) {
  const ImageFormat format = HLO_TRY(imageFormatOf(path));
  if (format != ImageFormat::Html && format != ImageFormat::Pdf)
    return fail("the name of a walkthrough must end in .html or .pdf");
  const ThemeScope scope(request.dark ? darkTheme() : lightTheme());
  const std::string contents =
      HLO_TRY(format == ImageFormat::Html ? walkthroughHtml(request, layouts)
                                          : walkthroughPdf(request, layouts));
  HLO_CHECK(layouts.stillWanted());
  return writeFile(path, contents);
}

}  // namespace hloscope::views
