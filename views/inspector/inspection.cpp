#include "views/inspector/inspection.h"

#include <algorithm>

#include "core/analysis/kernel_shape.h"
#include "core/support/units.h"
#include "core/text/printer.h"
#include "views/common/fragment.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/inspector/history.h"

namespace hloscope::views {
namespace {

constexpr size_t kMaxNames = 16, kMaxReasons = 6;

QString escaped(std::string_view text, qsizetype limit = 600) {
  return shown(text, limit).toHtmlEscaped();
}

QString coloured(const QColor& ink, const QString& html) {
  return "<span style='color:" + ink.name() + "'>" + html + "</span>";
}

QString muted(const QString& html) { return coloured(theme().muted, html); }
QString paragraph(const QString& html) { return "<p>" + html + "</p>"; }
QString section(const QString& title, const QString& html) {
  return html.isEmpty() ? html : "<h3>" + title + "</h3>" + html;
}

QString row(const QString& label, const QString& html) {
  if (html.isEmpty()) return {};
  return "<tr><td class='label'>" + label + "</td><td width='100%'>" + html + "</td></tr>";
}

QString table(const QString& rows) {
  return rows.isEmpty() ? rows : "<table width='100%' cellspacing='0'>" + rows + "</table>";
}

QString instructionLink(InstrId id, std::string_view name) {
  return QString("<a href='instruction:%1'>").arg(indexOf(id)) + escaped(name, 80) + "</a>";
}

QString stepLink(size_t index, const Step& step) {
  return QString("<a href='step:%1'>").arg(index) + escaped(step.pass) + "</a>";
}

QString joined(std::span<const ChangeKind> kinds) {
  QStringList words;
  for (const ChangeKind kind : kinds) words << shown(spelling(kind));
  return words.join(", ");
}

QString describe(const HistoryEvent& event, const Step& step, InstrId inspected) {
  const auto name = [&](InstrId id) { return instructionLink(id, step.nameOf(id)); };
  const QString subject = event.subject == inspected ? "it" : name(event.subject);
  const bool alone = event.other == InstrId::None;
  switch (event.kind) {
    case HistoryEvent::Kind::Given: return "contains " + subject;
    case HistoryEvent::Kind::Made:
      return "made " + subject + (alone ? "" : " from " + name(event.other));
    case HistoryEvent::Kind::Removed:
      return alone ? "removed " + subject : "replaced " + subject + " with " + name(event.other);
    case HistoryEvent::Kind::Changed: break;
  }
  if (std::ranges::count(event.changes, ChangeKind::Computation) > 0)
    return "moved " + subject + " into " +
           escaped((*step.module)[(*step.module)[event.subject].parent].name);
  return "changed " + (event.subject == inspected ? "its " : subject + "'s ") +
         joined(event.changes);
}

class InstructionPage {
 public:
  InstructionPage(const Comparison& comparison, const Instruction& instruction)
      : comparison_(comparison), is_(instruction) {
    for (const Side side : {Side::Before, Side::After})
      if (comparison.side(side).module->contains(is_.id)) side_ = &comparison.side(side);
  }

  QString what() const {
    const bool known = hasKnownShape(*comparison_.after.module, is_);
    QString rows = row("Shape", known ? escaped(toString(is_.shape), 300) : muted("unknown"));
    if (known) rows += row("Size", bytesText(is_.shape.byteSize()));
    if (side_ == nullptr) return paragraph("Not in the module at this step.") + table(rows);
    const Module& module = *side_->module;
    const std::vector<InstrId> callers = findCallers(module)[indexOf(is_.parent)];
    if (!callers.empty()) rows += row("Inside", names(callers));
    rows += row("Operands", names(is_.operands));
    rows += row("Users", names(findUsers(module)[indexOf(is_.id)]));
    rows += row("After", names(is_.controlPredecessors));
    if (is_.op == Op::Fusion && hasBody(module, is_))
      rows += row("Holds", names(kernelMembers(module, is_.id)));
    return change() + table(rows);
  }

  QString kernel(const TimingsPtr& run) const {
    const auto isThis = [&](const KernelTiming& each) { return each.instruction == is_.name; };
    const Timings& estimates = comparison_.estimates;
    const auto found = std::ranges::find_if(estimates.kernels, isThis);
    if (side_ != &comparison_.after || !isLaunch(is_) || found == estimates.kernels.end())
      return {};
    QString rows = row("Kind", escaped(found->kind));
    if (run)
      for (const KernelTiming& timed : run->kernels)
        if (isThis(timed) && timed.measured)
          rows += row("Measured", "<b>" + microsText(timed.measured->medianUs) + "</b> " +
                                      muted("on " + escaped(run->device)));
    rows += row("Estimate", "≈ " + microsText(found->estimateUs) + " " +
                                muted("on the " + escaped(estimates.estimateDevice)));
    rows += row("Traffic", bytesText(found->bytes) + muted(", estimated"));
    rows += row("Flops", escaped(formatCount(found->flops)) + muted(", estimated"));
    return table(rows);
  }

  // The decisions about it or, for what the step made, about what it was made of.
  QString why() const {
    std::vector<InstrId> subjects{is_.id};
    if (side_ == &comparison_.after && side_->markOf(is_.id) == Mark::Added) {
      subjects.push_back(comparison_.diff.originOf(is_.id));
      for (const InstrId member : kernelMembers(*side_->module, is_.id)) subjects.push_back(member);
    }
    std::ranges::sort(subjects);
    const Step& step = *comparison_.step;
    const auto isSubject = [&](InstrId id) { return std::ranges::binary_search(subjects, id); };
    std::vector<const Decision*> found;
    for (const Decision& decision : step.decisions)
      if (std::ranges::any_of(decision.instructions, isSubject)) found.push_back(&decision);
    if (found.empty())
      return comparison_.index == 0
                 ? QString()
                 : paragraph(muted("No decision of " + escaped(step.pass) + " names it."));

    std::ranges::stable_partition(found, &Decision::accepted);
    QString html;
    for (const Decision* decision : std::span(found).first(std::min(found.size(), kMaxReasons)))
      html += paragraph(
          (decision->accepted ? coloured(theme().good, "✓ ") : coloured(theme().bad, "✗ ")) +
          muted("<code>" + escaped(decision->rule->id) + "</code>") + "<br>" +
          escaped(step.describe(*decision)));
    if (found.size() > kMaxReasons)
      html += paragraph(
          muted(QString("And %1 more among the decisions.").arg(found.size() - kMaxReasons)));
    return html;
  }

  QString source() const {
    const auto field = [&](std::string_view key) {
      return escaped(is_.metadataField(key).value_or(""));
    };
    QString place = field("source_file");
    if (const QString line = field("source_line"); !place.isEmpty() && !line.isEmpty())
      place += ":" + line;
    return table(row("op_name", field("op_name")) + row("File", place) +
                 row("Input", is_.span.known() ? QString("line %1").arg(is_.span.line) : ""));
  }

  QString text() const {
    if (side_ == nullptr || is_.isStandIn()) return {};
    const PrintOptions brief{.metadata = false, .maxConstantElements = 64};
    return paragraph("<code>" + escaped(printInstruction(*side_->module, is_, brief)) + "</code>");
  }

  QString names(std::span<const InstrId> ids) const {
    QStringList links;
    for (const InstrId id : ids.first(std::min(ids.size(), kMaxNames)))
      if (const Instruction* named = comparison_.find(id))
        links << instructionLink(id, named->name);
    if (ids.size() > kMaxNames) links << muted(QString("and %1 more").arg(ids.size() - kMaxNames));
    return links.join(", ");
  }

 private:
  QString change() const {
    const Mark mark = side_->markOf(is_.id);
    if (mark == Mark::None) return {};
    QString words = mark == Mark::Added ? "Added by this step" : "Removed by this step";
    for (const InstructionChange& each : comparison_.diff.changed)
      if (each.before == is_.id || each.after == is_.id)
        words = "Changed by this step: " + joined(each.kinds);
    return paragraph(coloured(colorOf(mark), "<b>" + glyphOf(mark) + "</b> " + words));
  }

  const Comparison& comparison_;
  const Instruction& is_;
  const ComparedModule* side_ = nullptr;  // that has it, after for choice
};

QString figures(const Comparison& comparison) {
  const ModuleSummary& was = comparison.before.summary;
  const ModuleSummary& is = comparison.after.summary;
  return table(
      row("Instructions", fromTo(numberText(was.instructions), numberText(is.instructions))) +
      row("Kernels", fromTo(numberText(was.kernels), numberText(is.kernels))) +
      row("Est. traffic", fromTo(bytesText(was.trafficBytes), bytesText(is.trafficBytes))) +
      row("Est. time", fromTo(microsText(was.estimateUs), microsText(is.estimateUs))) +
      row("Peak", fromTo(bytesText(was.peakBytes), bytesText(is.peakBytes))));
}

QString legend() {
  QString rows;
  for (const auto& [op, meaning] : {std::pair(Op::Parameter, "parameter"),
                                    {Op::Broadcast, "broadcast"},
                                    {Op::Transpose, "data movement"},
                                    {Op::Dot, "dot, convolution"},
                                    {Op::Reduce, "reduction"},
                                    {Op::Fusion, "fusion (double-click opens)"},
                                    {Op::AllReduce, "communication"},
                                    {Op::Call, "call, loop"}})
    rows += row(coloured(fillOf({.op = op}), "██"), meaning);
  return table(rows);
}

}  // namespace

QString inspectStep(const Comparison& comparison) {
  const Step& step = *comparison.step;
  const bool input = comparison.index == 0;
  QString html = "<h2>" + escaped(input ? step.module->header.name : step.pass, 120) + "</h2>";
  html += paragraph(muted(input ? "The module as given"
                                : comparison.title().section(',', 0, 0) + " of " +
                                      describeOrigin(comparison.origin)));
  if (step.failure)
    html += paragraph(coloured(theme().bad, "It failed: " + escaped(step.failure->message)));
  if (!comparison.verified())
    return html + table(row("Instructions", numberText(comparison.after.summary.instructions))) +
           paragraph("It is " + flawOf(*step.module) +
                     ", so its kernels, time and memory are not estimated.") +
           section("Fills", legend());
  html += figures(comparison);
  html += paragraph(muted("<small>Estimates are for the " +
                          escaped(comparison.estimates.estimateDevice) +
                          ". The peak is the schedule's, in the listed order.</small>"));
  if (input)
    return html +
           section("Next", table(row("<b>j</b>, <b>k</b>", "step through the passes") +
                                 row("<b>Ctrl+R</b>", "time each kernel") +
                                 row("<b>?</b>", "all the keys"))) +
           section("Fills", legend());

  const ModuleDiff& diff = comparison.diff;
  QString changes;
  for (const auto& [mark, count, verb] : {std::tuple(Mark::Added, diff.added.size(), " added"),
                                          {Mark::Removed, diff.removed.size(), " removed"},
                                          {Mark::Changed, diff.changed.size(), " changed"}})
    if (count > 0)
      changes += row(coloured(colorOf(mark), "<b>" + glyphOf(mark) + "</b>"),
                     counted(static_cast<int64_t>(count), "instruction") + verb);
  if (comparison.schedule.moves > 0)
    changes += row(coloured(theme().changed, "<b>↕</b>"),
                   counted(comparison.schedule.moves, "move") + " in the order");
  return html +
         section("Changes",
                 changes.isEmpty() ? paragraph(muted("No instruction changed.")) : table(changes)) +
         section("Fills", legend());
}

QString inspectInstruction(const Comparison& comparison, std::span<const StepPtr> steps,
                           const TimingsPtr& run, std::span<const InstrId> ids) {
  const Instruction* instruction = comparison.find(ids.front());
  for (const StepPtr& step : steps)
    if (instruction == nullptr) instruction = step->find(ids.front());
  if (instruction == nullptr) return inspectStep(comparison);

  QString history;
  for (const HistoryEvent& event : traceHistory(steps, instruction->id))
    history += paragraph(stepLink(event.step, *steps[event.step]) + " " +
                         describe(event, *steps[event.step], instruction->id));
  const InstructionPage page(comparison, *instruction);
  const QString others = page.names(ids.subspan(1));
  return "<h2>" + escaped(instruction->name, 120) + "</h2>" +
         paragraph(muted(operationText(*instruction).toHtmlEscaped())) + page.what() +
         section("Selected with it", others.isEmpty() ? others : paragraph(others)) +
         section("Kernel", page.kernel(run)) + section("Why", page.why()) +
         section("History", history) + section("Source", page.source()) +
         section("HLO", page.text());
}

}  // namespace hloscope::views
