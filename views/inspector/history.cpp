#include "views/inspector/history.h"

#include <algorithm>

#include "core/timeline/history.h"
#include "core/xla_dump/snapshots.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/source/source_index.h"

namespace hloscope::views {
namespace {

using namespace html;

constexpr size_t kMaxEventsOfStep = 6, kMaxChains = 4, kMaxLines = 12;
// Of a longer chain only the two ends are shown, which say who asked and who paid.
constexpr size_t kChainEnds = 3;

QString certainty(bool certain) {
  return certain ? small("certain") : small(coloured(theme().warning, "<b>guessed</b>"));
}

QString writeEvents(PageWriter& page, std::span<const Event> events) {
  const size_t index = events.front().step;
  const Step& step = *page.branch().steps[index];
  const QString file = page.dumpFile(step.file);
  QString text =
      "<p class='step'>" + page.step(index) + (file.isEmpty() ? file : " " + small(file)) + "</p>";
  std::string lastReason;
  for (const Event& event : events.first(std::min(events.size(), kMaxEventsOfStep))) {
    text += "<p class='under'>" + page.nameAt({index, event.instruction}) + " " +
            escaped(event.text, 240) + ". " + certainty(event.certain) + "</p>";
    const std::string reason = event.decision ? step.describe(*event.decision) : "";
    if (std::exchange(lastReason, reason) != reason && event.decision)
      text += "<p class='under'>" + muted(page.decision(step, *event.decision)) + "</p>";
  }
  if (events.size() > kMaxEventsOfStep)
    text += "<p class='under'>" +
            muted("And " + numberText(std::ssize(events) - kMaxEventsOfStep) + " more.") + "</p>";
  return text;
}

QString sourceLinks(PageWriter& page, std::span<const SourceLine> lines) {
  QStringList links;
  for (const SourceLine& line : lines.first(std::min(lines.size(), kMaxLines)))
    links << page.link({Link::Kind::Source, {}, static_cast<size_t>(line.line), line.file},
                       placesText({&line, 1}).toHtmlEscaped()) +
                 (line.function.empty() ? "" : " " + small(escaped(line.function, 60)));
  if (lines.size() > kMaxLines)
    links << muted(QString("and %1 more").arg(lines.size() - kMaxLines));
  return links.join("<br>");
}

}  // namespace

Biography biographyOf(const Sighting& where) {
  const Branch& branch = *where.branch;
  return branch.explainer ? branch.explainer->explain(where.place)
                          : writeBiography(branch.steps, where.place);
}

QString writeOrigin(PageWriter& page, const Biography& biography) {
  if (biography.createdAt == 0) return "In the input";
  const std::vector<StepPtr>& steps = page.branch().steps;
  if (xla::isLost(*steps[biography.createdAt - 1]))
    return "First seen at " + page.step(biography.createdAt) + ", after a lost snapshot";
  if (const std::string& pass = steps[biography.createdAt]->pass;
      pass == xla::kUnlistedStep || pass == xla::kFinalStep)
    return "First seen at " + page.step(biography.createdAt) + "; no dumped pass made it";
  const auto isFusion = [&](Place place) {
    const Instruction* instruction = steps[place.step]->find(place.id);
    return instruction != nullptr && instruction->op == Op::Fusion;
  };
  const auto begun = std::ranges::find_if(biography.history, [&](const Event& event) {
    return event.kind == Event::Kind::Created && isFusion({event.step, event.instruction});
  });
  QString text = page.step(biography.createdAt) + (biography.certain ? "" : " " + certainty(false));
  if (!isFusion(biography.place) || begun == biography.history.end() ||
      begun->step >= biography.createdAt)
    return "Made by " + text;
  return "Begun by " + page.step(begun->step) + ", last made by " + text;
}

QString writeHistory(PageWriter& page, const Biography& biography) {
  QString text;
  for (std::span rest(biography.history); !rest.empty();) {
    const auto end = std::ranges::find_if(
        rest, [&](const Event& event) { return event.step != rest.front().step; });
    const std::span events(rest.begin(), end);
    text += writeEvents(page, events);
    rest = rest.subspan(events.size());
  }
  if (!page.branch().complete) return text + page.awaitingPasses();
  if (biography.endsIn == std::vector{biography.place.id}) return text;
  QStringList ends;
  for (const InstrId id : biography.endsIn)
    if (std::ssize(ends) < static_cast<qsizetype>(kMaxLines))
      ends << page.nameAt({page.branch().steps.size() - 1, id});
  return text + "<p class='step'>" +
         (ends.empty() ? "Nothing is left of it at the end" : "It ends up in " + ends.join(", ")) +
         (biography.endsIn.size() > kMaxLines ? " and more.</p>" : ".</p>");
}

QString writeConstraints(PageWriter& page, const Biography& biography) {
  QString text;
  for (const ConstraintChain& chain :
       std::span(biography.layouts).first(std::min(biography.layouts.size(), kMaxChains))) {
    const Step& step = *page.branch().steps[chain.step];
    std::vector<InstrId> way;
    QString rows;
    for (size_t index = 0; index < chain.links.size(); ++index) {
      const Decision& link = chain.links[index];
      if (!link.instructions.empty() && (way.empty() || way.back() != link.instructions.front()))
        way.push_back(link.instructions.front());
      if (index < kChainEnds || index + kChainEnds >= chain.links.size())
        rows += row(QString("%1.").arg(index + 1), escaped(step.describe(link)));
      else if (index == kChainEnds)
        rows += row("", "…");
    }
    text += "<p class='step'>Behind " + page.nameAt({chain.step, chain.subject}) + " " +
            small(page.link({Link::Kind::Evidence, way}, "evidence")) + "</p>" + table(rows);
  }
  return text;
}

QString writeSourceLines(PageWriter& page, const Biography& biography) {
  const QString callers = sourceLinks(page, biography.callers);
  return paragraph(sourceLinks(page, biography.source)) +
         paragraph(callers.isEmpty() ? callers : muted("Called from") + "<br>" + callers);
}

}  // namespace hloscope::views
