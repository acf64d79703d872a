#include "views/annotations/callouts.h"

#include "core/timeline/authority.h"
#include "views/annotations/pinning.h"
#include "views/common/wording.h"
#include "views/layouts/layout_sheet.h"

namespace hloscope::views {
namespace {

using Ink = Annotation::Ink;

constexpr qsizetype kLongestQuote = 420;
constexpr size_t kMostPins = 4;

std::optional<Annotation> callout(const Comparison& comparison, const Position& position,
                                  std::span<const InstrId> ids, const QString& text, Ink ink) {
  Annotation note{.text = text.toStdString(), .ink = ink};
  pinTo(note, comparison, ids.first(std::min(ids.size(), kMostPins)));
  note.from = note.until = nameOfStep(position);
  note.branch = position.branch->name.toStdString();
  return validate(note) ? std::optional(std::move(note)) : std::nullopt;
}

// For an instruction that the pass both made and removed, what became of it.
std::vector<InstrId> survivorsOf(const Comparison& comparison, std::span<const InstrId> ids) {
  std::vector<InstrId> survivors;
  for (const InstrId id : ids) {
    const bool known = comparison.before.module->contains(id);
    for (const InstrId each :
         known ? std::vector{id} : comparison.counterparts(std::array{id}, Side::After))
      if (std::ranges::count(survivors, each) == 0) survivors.push_back(each);
  }
  return survivors;
}

}  // namespace

QString creditFor(const Decision& decision) {
  const Authority authority = authorityOf(decision);
  return authority == Authority::Hloscope ? "hloscope, " + shown(decision.rule->id)
                                          : shown(label(authority));
}

std::optional<Annotation> calloutOf(const Comparison& comparison, const Step& step,
                                    const Decision& decision) {
  const QString text = (decision.accepted ? "✓ " : "✗ ") +
                       shown(step.describe(decision), kLongestQuote) + " (" + creditFor(decision) +
                       ")";
  return callout(comparison, comparison.after, survivorsOf(comparison, decision.instructions), text,
                 decision.accepted ? Ink::Green : Ink::Red);
}

std::optional<Annotation> calloutOf(const Comparison& comparison, const LayoutSheet& sheet,
                                    size_t change) {
  const LayoutChange& its = sheet.changes()[change];
  QString text = (its.kind == LayoutChange::Kind::CopyInserted ? "A copy: " : "") +
                 fromTo(shapeText(its.from, 60), shapeText(its.to, 60)) + ".";
  if (const std::vector<LayoutCause> causes = sheet.causesOf(change); !causes.empty())
    text += " " + shown(causes.back().sentence.toStdString(), kLongestQuote) +
            (causes.back().inferred ? " (inferred)" : "");
  return callout(comparison, comparison.after, std::array{its.instruction}, text, Ink::Purple);
}

std::optional<Annotation> calloutOf(const KernelReport& report, const KernelTiming& kernel) {
  const Timings& timings = report.timings();
  const QString text = kernel.measured
                           ? microsText(kernel.measured->medianUs) + ", measured on " +
                                 shown(timings.device, 80) + " (" + whoseCode(timings) + ")"
                           : "≈ " + microsText(kernel.estimateUs) + ", estimated for the " +
                                 shown(timings.estimateDevice, 80);
  const Comparison& comparison = report.comparison();
  return callout(comparison, comparison.side(report.side()),
                 std::array{report.instructionOf(kernel)}, text, Ink::Blue);
}

}  // namespace hloscope::views
