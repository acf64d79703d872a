#include "views/inspector/page.h"

#include <algorithm>

#include "core/timeline/authority.h"
#include "views/common/theme.h"
#include "views/common/wording.h"

namespace hloscope::views {
namespace {

constexpr size_t kMaxNames = 16;

}  // namespace

namespace html {

QString escaped(std::string_view text, qsizetype limit) {
  return shown(text, limit).toHtmlEscaped();
}

QString coloured(const QColor& ink, const QString& content) {
  return "<span style='color:" + ink.name() + "'>" + content + "</span>";
}

QString muted(const QString& content) { return coloured(theme().muted, content); }
QString small(const QString& content) { return "<span class='small'>" + content + "</span>"; }

QString paragraph(const QString& content) {
  return content.isEmpty() ? content : "<p>" + content + "</p>";
}

QString section(const QString& title, const QString& content) {
  return content.isEmpty() ? content
                           : "<h3><a name='" + title + "'>" + title + "</a></h3>" + content;
}

QString row(const QString& label, const QString& content) {
  if (content.isEmpty()) return {};
  return "<tr><td class='label'>" + label + "</td><td width='100%'>" + content + "</td></tr>";
}

QString table(const QString& rows) {
  return rows.isEmpty() ? rows : "<table width='100%' cellspacing='0'>" + rows + "</table>";
}

}  // namespace html

using namespace html;

QString pageStyle() {
  return QString(
             "h2 { font-size: large; margin: 0 0 2px 0; }"
             "h3 { font-size: medium; margin: 16px 0 5px 0; }"
             "p { margin: 0 0 6px 0; } p.under { margin: 0 0 4px 10px; }"
             "p.step { margin: 6px 0 2px 0; } table { margin: 4px 0; } td { padding: 2px 0; }"
             "td.label { color: %1; padding-right: 10px; white-space: nowrap; }"
             ".small { color: %1; font-size: 11px; } a.link { color: %2; text-decoration: none; }"
             "code { font-family: '%3'; font-size: 11px; }")
      .arg(theme().muted.name(), theme().accent.name(), fontOf(Face::Mono).family());
}

Sighting findInTimeline(const Comparison& comparison, InstrId id) {
  const ComparedModule& before = comparison.before;
  if (comparison.span == Span::Branches && !comparison.after.module->contains(id) &&
      before.module->contains(id)) {
    const auto own = before.step().module->findInstruction((*before.module)[id].name);
    return own ? Sighting{before.branch, {before.index, *own}} : Sighting();
  }
  // The nearest step that has it, an earlier one for choice.
  const std::vector<StepPtr>& steps = comparison.branch().steps;
  for (size_t distance = 0; distance < steps.size(); ++distance)
    for (const size_t index : {comparison.index - distance, comparison.index + distance})
      if (index < steps.size() && steps[index]->module->contains(id))
        return {comparison.after.branch, {index, id}};
  return {};
}

QString PageWriter::link(Link target, const QString& content) {
  page_.links.push_back(std::move(target));
  return QString("<a class='link' href='link:%1'>").arg(page_.links.size() - 1) + content + "</a>";
}

QString PageWriter::names(std::span<const InstrId> ids) {
  QStringList links;
  for (const InstrId id : ids.first(std::min(ids.size(), kMaxNames)))
    if (const Instruction* named = comparison_.find(id))
      links << link({Link::Kind::Select, {id}}, escaped(named->name, 80));
  if (ids.size() > kMaxNames) links << muted(QString("and %1 more").arg(ids.size() - kMaxNames));
  return links.join(", ");
}

QString PageWriter::nameAt(Place place) {
  const QString name = escaped(branch_->steps[place.step]->nameOf(place.id), 80);
  return isInView() ? link({Link::Kind::Step, {place.id}, place.step}, name) : name;
}

QString PageWriter::step(size_t index) {
  const QString pass = escaped(branch_->steps[index]->pass, 80);
  const QString number = branch_->origin == Origin::Xla
                             ? QString::number(index).rightJustified(4, '0')
                             : QString("step&nbsp;%1").arg(index);
  return (isInView() ? link({Link::Kind::Step, {}, index}, pass) : pass) +
         muted(" (" + number + ")");
}

QString PageWriter::dumpFile(const std::string& file) {
  if (file.empty() || !branch_->compilation || !isInView()) return {};
  return link({.kind = Link::Kind::DumpFile, .file = file}, "file");
}

QString PageWriter::decision(const Step& step, const Decision& decision) {
  const Authority authority = authorityOf(decision);
  const bool judges = authority == Authority::Xla ||
                      (authority == Authority::Hloscope && decision.rule->kind != Rule::Trace);
  const QString verdict = !judges             ? ""
                          : decision.accepted ? coloured(theme().good, "✓ ")
                                              : coloured(theme().bad, "✗ ");
  // Of a record that XLA logs as fields, only the names and figures are its own.
  const std::string sentence = step.describe(decision);
  const char* wording = authority != Authority::Xla ? ""
                        : sentence.ends_with('"')   ? ", quoted verbatim"
                                                    : ", put into words";
  QStringList tags{"<b>" + escaped(label(authority)) + "</b>" + wording,
                   escaped(decision.rule->id)};
  if (authority == Authority::Hloscope &&
      (decision.rule->kind == Rule::Legality || decision.rule->kind == Rule::Profit))
    tags << escaped(spelling(decision.rule->kind));
  if (const std::string pass = passOf(step, decision); pass != step.pass) tags << escaped(pass);
  tags << dumpFile(fileOf(decision));
  if (!decision.evidence.empty() && isInView()) {
    if (page_.evidence.empty()) page_.evidence = decision.evidence;
    tags << link({Link::Kind::Evidence, decision.evidence}, "evidence");
  }
  tags.removeAll({});
  return verdict + escaped(sentence, 1500) + "<br>" + small(tags.join(" · "));
}

QString PageWriter::reason(const Reason& reason) {
  // What the explainer reads off the last module is not the doing of the pass that came last.
  const bool finding =
      reason.step + 1 == branch_->steps.size() && reason.decision.rule->id.starts_with("explain.");
  return "<p class='step'>" + (finding ? muted("After all the passes") : step(reason.step)) +
         "</p><p class='under'>" + decision(*branch_->steps[reason.step], reason.decision) + "</p>";
}

QString PageWriter::awaitingPasses() {
  return paragraph(muted("The rest needs all the steps. ") +
                   link({Link::Kind::Passes}, "Compute them"));
}

Page PageWriter::finish(QString html) {
  page_.html = std::move(html);
  return std::move(page_);
}

}  // namespace hloscope::views
