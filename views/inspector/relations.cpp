#include "views/inspector/relations.h"

#include <algorithm>
#include <set>

#include "core/timeline/authority.h"
#include "views/common/wording.h"
#include "views/inspector/history.h"

namespace hloscope::views {
namespace {

using namespace html;

// Each answer goes through all the steps.
constexpr size_t kMaxMembers = 12, kMaxEdges = 8;
constexpr size_t kMaxReasons = 20, kMaxReasonsOnEdge = 3;

QString writeReasons(PageWriter& page, std::span<const Reason> reasons, size_t most) {
  QString text;
  for (const Reason& reason : reasons.first(std::min(reasons.size(), most)))
    text += page.reason(reason);
  if (reasons.size() > most)
    text += paragraph(muted("And " + numberText(std::ssize(reasons) - most) + " more."));
  return text;
}

QString writeVerdict(PageWriter& page, const FusionAnswer& answer) {
  if (!answer.fused()) return "<b>Not fused.</b>";
  return "<b>Fused</b> by " + page.step(answer.joinedAt) + ", and in " +
         page.nameAt({page.branch().steps.size() - 1, answer.sharedKernel}) + " at the end.";
}

QString writeOverride(PageWriter& page, const FusionAnswer& answer) {
  const bool illegal = std::ranges::any_of(answer.reasons, [](const Reason& reason) {
    return reason.decision.rule->kind == Rule::Legality &&
           authorityOf(reason.decision) == Authority::Hloscope;
  });
  const QString effect = page.branch().origin == Origin::Xla
                             ? "Our passes go on from this snapshot; XLA does not run again."
                         : illegal ? "A force waives profit, but never legality."
                                   : "The timeline forks.";
  const Link link{answer.fused() ? Link::Kind::Veto : Link::Kind::Force};
  return paragraph(
      page.link(link, answer.fused() ? "<b>Veto this fusion</b>" : "<b>Force them together</b>") +
      "<br>" + small(effect));
}

QString writeMember(PageWriter& page, InstrId id) {
  const Comparison& comparison = page.comparison();
  const Sighting where = findInTimeline(comparison, id);
  if (!where.branch) return {};
  page.speakOf(*where.branch);
  const Instruction& member = (*where.branch->steps[where.place.step]->module)[where.place.id];
  QString text = "<b>" + page.link({Link::Kind::Select, {id}}, escaped(member.name, 80)) + "</b> " +
                 small(operationText(member).toHtmlEscaped());
  if (!comparison.verified()) return paragraph(text);
  if (comparison.after.module->contains(id) && isLaunch(member))
    text += small(" · " + page.link({Link::Kind::Code, {id}}, "code"));
  return paragraph(text + "<br>" + writeOrigin(page, biographyOf(where)));
}

// From producer to consumer, looking through whatever only passes memory on.
std::vector<std::pair<InstrId, InstrId>> edgesAmong(const Module& module,
                                                    std::span<const InstrId> ids) {
  const std::set<InstrId> members(ids.begin(), ids.end());
  std::set<std::pair<InstrId, InstrId>> seen;
  std::vector<std::pair<InstrId, InstrId>> edges;
  for (const InstrId id : ids) {
    if (!module.contains(id) || !isLaunch(module[id])) continue;
    for (InstrId from : module[id].operands) {
      while (module[from].op == Op::Bitcast || module[from].op == Op::GetTupleElement)
        from = module[from].operands.front();
      if (members.contains(from) && isLaunch(module[from]) && seen.emplace(from, id).second)
        edges.emplace_back(from, id);
    }
  }
  return edges;
}

}  // namespace

Page inspectPair(const Comparison& comparison, InstrId first, InstrId second) {
  PageWriter page(comparison);
  const Sighting a = findInTimeline(comparison, first), b = findInTimeline(comparison, second);
  const auto nameOf = [&](const Sighting& where, InstrId id) {
    const Instruction* named = comparison.find(id);
    if (named == nullptr && where.branch) named = where.branch->steps[where.place.step]->find(id);
    return named != nullptr ? escaped(named->name, 80) : QString("?");
  };
  QString text = "<h2>" + nameOf(a, first) + " and " + nameOf(b, second) + "</h2>";
  if (!comparison.verified()) {
    text += paragraph(muted("No pass can take this module, so nothing was fused or refused."));
  } else if (!a.branch || a.branch != b.branch) {
    text +=
        paragraph(muted(a.branch && b.branch ? "They belong to different branches."
                                             : "One of them lasts only for part of this step."));
  } else if (!a.branch->explainer) {
    text += page.awaitingPasses();
  } else {
    page.speakOf(*a.branch);
    const FusionAnswer answer = a.branch->explainer->explain(a.place, b.place);
    text += paragraph(writeVerdict(page, answer));
    if (a.branch == comparison.after.branch) text += writeOverride(page, answer);
    text += section("Why", writeReasons(page, answer.reasons, kMaxReasons));
  }
  const QString one = writeMember(page, first);
  return page.finish(text + section("The two", one + writeMember(page, second)));
}

Page inspectGroup(const Comparison& comparison, std::span<const InstrId> ids,
                  const std::stop_token& stop) {
  PageWriter page(comparison);
  const Module& module = *comparison.after.module;
  std::vector<InstrId> members(ids.begin(), ids.end());
  const auto others = std::ranges::stable_partition(
      members, [&](InstrId id) { return module.contains(id) && isLaunch(module[id]); });
  QString text = "<h2>" + counted(std::ssize(ids), "instruction") + "</h2>";
  if (comparison.verified())
    text += paragraph(muted(counted(others.begin() - members.begin(), "kernel") + " among them"));
  const size_t listed = std::min(members.size(), kMaxMembers);
  for (const InstrId id : std::span(members).first(listed))
    if (!stop.stop_requested()) text += writeMember(page, id);
  text += paragraph(page.names(std::span(members).subspan(listed)));

  const Branch& branch = comparison.branch();
  if (!branch.explainer || comparison.rewrites) return page.finish(text);
  page.speakOf(branch);
  const std::vector<std::pair<InstrId, InstrId>> edges = edgesAmong(module, members);
  QString between;
  for (const auto& [from, to] : std::span(edges).first(std::min(edges.size(), kMaxEdges))) {
    if (stop.stop_requested()) break;
    const FusionAnswer answer =
        branch.explainer->explain({comparison.index, from}, {comparison.index, to});
    between += "<p class='step'><b>" +
               page.link({Link::Kind::Select, {from, to}},
                         escaped(module[from].name, 80) + " → " + escaped(module[to].name, 80)) +
               "</b><br>" + writeVerdict(page, answer) + "</p>" +
               writeReasons(page, answer.reasons, kMaxReasonsOnEdge);
  }
  if (edges.size() > kMaxEdges)
    between += paragraph(muted("And " + counted(std::ssize(edges) - kMaxEdges, "more edge") + "."));
  return page.finish(text + section("Between them", between));
}

}  // namespace hloscope::views
