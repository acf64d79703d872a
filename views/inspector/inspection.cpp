#include "views/inspector/inspection.h"

#include <algorithm>

#include "core/support/units.h"
#include "core/text/printer.h"
#include "core/xla_dump/snapshots.h"
#include "views/common/fragment.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/inspector/history.h"

namespace hloscope::views {
namespace {

using namespace html;

constexpr size_t kMaxReasons = 6;

class InstructionPage {
 public:
  InstructionPage(PageWriter& page, const Instruction& instruction)
      : page_(page), comparison_(page.comparison()), is_(instruction) {
    for (const Side side : {Side::Before, Side::After})
      if (comparison_.side(side).module->contains(is_.id)) side_ = &comparison_.side(side);
  }

  QString change() const {
    if (side_ == nullptr) return paragraph(muted("Not in the module at this step."));
    const Mark mark = side_->markOf(is_.id);
    if (mark == Mark::None) return {};
    const bool step = comparison_.span == Span::Step;
    QString words = mark == Mark::Added
                        ? (step ? "Added by this step" : "Only on the side after")
                        : (step ? "Removed by this step" : "Only on the side before");
    for (const InstructionChange& each : comparison_.diff.changed) {
      if (each.before != is_.id && each.after != is_.id) continue;
      QStringList kinds;
      for (const ChangeKind kind : each.kinds) kinds << shown(spelling(kind));
      words = (step ? "Changed by this step: " : "Differs in: ") + kinds.join(", ");
    }
    return paragraph(coloured(colorOf(mark), "<b>" + glyphOf(mark) + "</b> " + words));
  }

  QString what() const {
    const bool known = hasKnownShape(*comparison_.after.module, is_);
    QString rows = row("Shape", known ? escaped(toString(is_.shape), 300) : muted("unknown"));
    if (known) rows += row("Size", bytesText(is_.shape.byteSize()));
    if (side_ == nullptr) return table(rows);
    const Module& module = *side_->module;
    rows += row("Inside", page_.names(findCallers(module)[indexOf(is_.parent)]));
    rows += row("Operands", page_.names(is_.operands));
    rows += row("Users", page_.names(findUsers(module)[indexOf(is_.id)]));
    rows += row("After", page_.names(is_.controlPredecessors));
    if (is_.op == Op::Fusion && hasBody(module, is_))
      rows += row("Holds", page_.names(kernelMembers(module, is_.id)));
    return table(rows);
  }

  QString kernel(const TimingsPtr& run) const {
    const auto isThis = [&](const KernelTiming& each) { return each.instruction == is_.name; };
    const Timings& estimates = comparison_.after.estimates;
    const auto found = std::ranges::find_if(estimates.kernels, isThis);
    if (side_ != &comparison_.after || !isLaunch(is_) || found == estimates.kernels.end())
      return {};
    QString rows = row("Kind", escaped(found->kind));
    if (run)
      for (const KernelTiming& timed : run->kernels)
        if (isThis(timed) && timed.measured)
          rows += row("Measured", "<b>" + microsText(timed.measured->medianUs) + "</b> " +
                                      muted("on " + escaped(run->device) + ": " + whoseCode(*run)));
    rows += row("Estimate", "≈ " + microsText(found->estimateUs) + " " +
                                muted("on the " + escaped(estimates.estimateDevice)));
    rows += row("Traffic", bytesText(found->bytes) + muted(", estimated"));
    rows += row("Flops", escaped(formatCount(found->flops)) + muted(", estimated"));
    if (found->kind == "library") return table(rows);
    return table(rows + row("Code", page_.link({Link::Kind::Code, {is_.id}}, "LLVM IR and PTX")));
  }

  // The step's decisions about it or, for what the step made, about what it was made of.
  QString why() const {
    std::vector<InstrId> subjects{is_.id};
    if (side_ == &comparison_.after && side_->markOf(is_.id) == Mark::Added) {
      subjects.push_back(comparison_.diff.originOf(is_.id));
      for (const InstrId member : kernelMembers(*side_->module, is_.id)) subjects.push_back(member);
    }
    std::ranges::sort(subjects);
    const auto isSubject = [&](InstrId id) { return std::ranges::binary_search(subjects, id); };
    std::vector<const Decision*> found;
    for (const Decision& decision : comparison_.step->decisions)
      if (std::ranges::any_of(decision.instructions, isSubject)) found.push_back(&decision);
    std::ranges::stable_partition(found, &Decision::accepted);
    QString text;
    for (const Decision* decision : std::span(found).first(std::min(found.size(), kMaxReasons)))
      text += paragraph(page_.decision(*comparison_.step, *decision));
    if (found.size() > kMaxReasons)
      text += paragraph(
          muted(QString("And %1 more among the decisions.").arg(found.size() - kMaxReasons)));
    return text;
  }

  QString metadata() const {
    const bool inText = is_.span.known() && comparison_.origin == Origin::Hloscope;
    return table(row("op_name", escaped(is_.metadataField("op_name").value_or(""))) +
                 row("Input", inText ? QString("line %1").arg(is_.span.line) : ""));
  }

  QString text() const {
    if (side_ == nullptr || is_.isStandIn()) return {};
    const PrintOptions brief{.metadata = false, .maxConstantElements = 64};
    return paragraph("<code>" + escaped(printInstruction(*side_->module, is_, brief)) + "</code>");
  }

 private:
  PageWriter& page_;
  const Comparison& comparison_;
  const Instruction& is_;
  const ComparedModule* side_ = nullptr;  // that has it, after for choice
};

QString figures(const Comparison& comparison) {
  const ModuleSummary& was = comparison.before.summary;
  const ModuleSummary& is = comparison.after.summary;
  return table(
             row("Instructions",
                 fromTo(numberText(was.instructions), numberText(is.instructions))) +
             row("Kernels", fromTo(numberText(was.kernels), numberText(is.kernels))) +
             row("Est. traffic", fromTo(bytesText(was.trafficBytes), bytesText(is.trafficBytes))) +
             row("Est. time", fromTo(microsText(was.estimateUs), microsText(is.estimateUs))) +
             row("Peak", fromTo(bytesText(was.peakBytes), bytesText(is.peakBytes)))) +
         paragraph(small("Estimates are hloscope's, for the " +
                         fromTo(escaped(comparison.before.branch->device.name),
                                escaped(comparison.branch().device.name)) +
                         ". The peak is the schedule's, in the listed order."));
}

QString changes(const Comparison& comparison) {
  if (comparison.span == Span::Step && xla::isLost(*comparison.step))
    return paragraph(muted("What this pass changed is not known."));
  const ModuleDiff& diff = comparison.diff;
  QString rows;
  for (const auto& [mark, count, verb] : {std::tuple(Mark::Added, diff.added.size(), " added"),
                                          {Mark::Removed, diff.removed.size(), " removed"},
                                          {Mark::Changed, diff.changed.size(), " changed"}})
    if (count > 0)
      rows += row(coloured(colorOf(mark), "<b>" + glyphOf(mark) + "</b>"),
                  counted(static_cast<int64_t>(count), "instruction") + verb);
  if (comparison.schedule.moves > 0)
    rows += row(coloured(theme().changed, "<b>↕</b>"),
                counted(comparison.schedule.moves, "move") + " in the order");
  return rows.isEmpty() ? paragraph(muted("No instruction changed.")) : table(rows);
}

}  // namespace

Page inspectStep(const Comparison& comparison) {
  PageWriter page(comparison);
  const Step& step = comparison.after.step();
  const bool single = comparison.span == Span::Step, input = single && comparison.index == 0;
  const QString where =
      !single ? comparison.title().toHtmlEscaped()
      : input ? "The module as given"
              : QString("Step %1 of ").arg(comparison.index) + describeOrigin(comparison.origin);
  const QString file = page.dumpFile(step.file);
  QString text = "<h2>" + escaped(input ? step.module->header.name : step.pass, 120) + "</h2>" +
                 paragraph(muted(where + (file.isEmpty() ? file : " · " + file)));
  if (step.failure)
    text += paragraph(coloured(theme().bad, "It failed: " + escaped(step.failure->message)));
  for (const std::string& note : step.notes) text += paragraph(escaped(note));
  if (!comparison.verified())
    return page.finish(
        text + table(row("Instructions", numberText(comparison.after.summary.instructions))) +
        paragraph(
            "It is " +
            flawOf(*(step.module->header.verified ? comparison.before : comparison.after).module) +
            ", so its kernels, time and memory are not estimated."));
  text += figures(comparison);
  if (!input) return page.finish(text + section("Changes", changes(comparison)));
  return page.finish(text +
                     section("Next", table(row("<b>j</b>, <b>k</b>", "step through the passes") +
                                           row("<b>Click</b>", "an edge: why not fused?") +
                                           row("<b>Ctrl+R</b>", "time each kernel") +
                                           row("<b>?</b>", "all the keys"))));
}

Page inspectInstruction(const Comparison& comparison, const TimingsPtr& run, InstrId id) {
  const Sighting where = findInTimeline(comparison, id);
  const Instruction* instruction = comparison.find(id);
  if (instruction == nullptr && where.branch)
    instruction = where.branch->steps[where.place.step]->find(id);
  if (instruction == nullptr) return inspectStep(comparison);

  PageWriter page(comparison);
  const InstructionPage own(page, *instruction);
  const QString head = "<h2>" + escaped(instruction->name, 120) + "</h2>" +
                       paragraph(muted(operationText(*instruction).toHtmlEscaped())) + own.change();
  const QString body =
      own.what() + section("Kernel", own.kernel(run)) + section("Why, at this step", own.why());
  if (!where.branch || !comparison.verified())
    return page.finish(head + body + section("Source", own.metadata()) +
                       section("HLO", own.text()));

  page.speakOf(*where.branch);
  const Biography biography = biographyOf(where);
  QString findings = paragraph(writeOrigin(page, biography));
  for (const Reason& finding : biography.findings)
    findings += paragraph(page.decision(*where.branch->steps[finding.step], finding.decision));
  return page.finish(head + findings + body +
                     section("Source", writeSourceLines(page, biography) + own.metadata()) +
                     section("History", writeHistory(page, biography)) +
                     section("Why its layout", writeConstraints(page, biography)) +
                     section("HLO", own.text()));
}

}  // namespace hloscope::views
