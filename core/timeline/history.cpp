#include "core/timeline/history.h"

#include <algorithm>
#include <map>

#include "core/timeline/fusion_diff.h"

namespace hloscope {
namespace {

using Kind = Event::Kind;

// For each instruction, the last step in which it matters.
using Ancestors = std::map<InstrId, size_t>;

// A copy or a bitcast is linked to the value that it reads, which is not a former self.
bool isAncestry(const Step& step, const LineageLink& link) {
  if (link.kind != LineageLink::Kind::Derived) return false;
  const Instruction* made = step.find(link.to);
  if (made == nullptr || !step.module->contains(link.from)) return true;
  const bool isWrapper =
      made->op == Op::Copy || made->op == Op::Bitcast || facts(made->op).kind == OpKind::Tuple;
  return !isWrapper || made->op == (*step.module)[link.from].op;
}

Ancestors findAncestors(std::span<const StepPtr> steps, std::span<const InstrId> ids) {
  Ancestors ancestors;
  for (const InstrId id : ids) ancestors[id] = steps.size() - 1;
  for (size_t index = steps.size(); index-- > 1;) {
    const Step& step = *steps[index];
    for (auto link = step.lineage.rbegin(); link != step.lineage.rend(); ++link)
      if (const auto heir = ancestors.find(link->to);
          heir != ancestors.end() && heir->second >= index && isAncestry(step, *link))
        ancestors.try_emplace(link->from, index);
  }
  return ancestors;
}

// The number of the rewrite that first made, changed or removed the instruction.
int64_t rewriteOf(const Step& step, InstrId id, const std::function<bool(const Instruction*)>& is) {
  const auto found = std::ranges::find_if(step.edits, [&](const Edit& change) {
    const auto* set = std::get_if<edit::SetInstruction>(&change);
    return set != nullptr && set->id == id && is(set->record.get());
  });
  return std::ranges::upper_bound(step.rewriteEnds, found - step.edits.begin(),
                                  std::less<int64_t>()) -
         step.rewriteEnds.begin();
}

// Layout assignment says which array of an instruction each decision is about.
std::optional<std::string> arrayOf(const Decision& decision) {
  const auto what = std::ranges::find(decision.facts, "what", &Fact::name);
  return what == decision.facts.end() ? std::nullopt : std::optional(toString(*what));
}

// Of the rewrite's accepted decisions, the one about the instruction, or else the one that the
// gate admitted it on. A layout may be settled twice, and then the later decision counts.
std::optional<Decision> decisionOf(const Step& step, int64_t rewrite, InstrId id, Kind kind) {
  const Decision *first = nullptr, *own = nullptr;
  for (const Decision& decision : step.decisions) {
    if (!decision.accepted || decision.rewritesBefore != rewrite) continue;
    if (first == nullptr) first = &decision;
    if (decision.instructions.empty() || decision.instructions[0] != id) continue;
    if (kind == Kind::Relaid ? arrayOf(decision).value_or("its result").ends_with("its result")
                             : own == nullptr)
      own = &decision;
  }
  if (own != nullptr) return *own;
  if (first != nullptr && !arrayOf(*first)) return *first;
  return std::nullopt;
}

class Chronicler {
 public:
  Chronicler(std::span<const StepPtr> steps, size_t index) : step_(*steps[index]), index_(index) {}

  void describe(InstrId id, bool isAncestor, std::vector<Event>& events) const {
    const bool was = index_ > 0 && step_.before->contains(id), is = step_.module->contains(id);
    if (!was && is) events.push_back(birth(id));
    if (was && is && step_.before->record(id) != step_.module->record(id)) {
      const size_t known = events.size();
      describeChange((*step_.before)[id], (*step_.module)[id], events);
      for (Event& each : std::span(events).subspan(known))
        each.certain = !std::ranges::binary_search(step_.guessed, id);
    }
    // What an ancestor became is told by the birth of its heir.
    if (was && !is && !isAncestor) events.push_back(death(id));
  }

 private:
  Event event(Kind kind, InstrId id, std::string text,
              const std::function<bool(const Instruction*)>& isOutcome) const {
    return {kind, index_,
            id,   std::move(text),
            true, decisionOf(step_, rewriteOf(step_, id, isOutcome), id, kind)};
  }

  std::string names(const std::vector<InstrId>& ids) const {
    std::vector<std::string_view> list(ids.size());
    std::ranges::transform(ids, list.begin(), [&](InstrId id) -> std::string_view {
      // In a dump, the clone that has taken over an id has another name.
      return !step_.file.empty() && step_.before->contains(id)
                 ? std::string_view((*step_.before)[id].name)
                 : step_.nameOf(id);
    });
    return fmt::format("{}", fmt::join(list, ", "));
  }

  Event birth(InstrId id) const {
    const Instruction& made = (*step_.module)[id];
    const std::string what = fmt::format("{} {}", toString(made.shape), made.opcode());
    if (index_ == 0 && step_.before->contains(id))
      return {Kind::Input, 0, id, "is in the input as " + what};
    std::vector<InstrId> origins;
    bool certain = true;
    for (const LineageLink& link : step_.lineage) {
      if (link.to != id || link.kind != LineageLink::Kind::Derived) continue;
      origins.push_back(link.from);
      certain &= link.certain;
    }
    const std::string from = origins.empty() ? "" : " from " + names(origins);
    Event created = event(Kind::Created, id, fmt::format("is made{}, as {}", from, what),
                          [](const Instruction*) { return true; });
    created.certain = certain;
    return created;
  }

  Event death(InstrId id) const {
    const LineageLink* heir = nullptr;
    for (const LineageLink& link : step_.lineage)
      if (link.from == id && (heir == nullptr || link.kind == LineageLink::Kind::Replaced))
        heir = &link;
    Event removed = event(
        Kind::Removed, id,
        heir == nullptr ? "is removed" : fmt::format("is replaced by {}", step_.nameOf(heir->to)),
        [](const Instruction* record) { return record == nullptr; });
    removed.certain = heir == nullptr || heir->certain;
    return removed;
  }

  void describeChange(const Instruction& was, const Instruction& is,
                      std::vector<Event>& events) const {
    const auto add = [&]<typename Field>(Kind kind, Field Instruction::* field, std::string text) {
      events.push_back(event(kind, is.id, std::move(text), [&](const Instruction* record) {
        return record != nullptr && record->*field != was.*field;
      }));
    };
    if (was.shape != is.shape)
      add(compatible(was.shape, is.shape) ? Kind::Relaid : Kind::Reshaped, &Instruction::shape,
          fmt::format("goes from {} to {}", toString(was.shape), toString(is.shape)));
    if (was.op != is.op)
      add(Kind::Rewritten, &Instruction::op,
          fmt::format("goes from {} to {}", was.opcode(), is.opcode()));
    if (was.parent != is.parent) {
      const InstrId fusion = findFusions(*step_.module)[indexOf(is.parent)];
      add(Kind::Moved, &Instruction::parent,
          "moves into " + (fusion != InstrId::None ? (*step_.module)[fusion].name
                                                   : (*step_.module)[is.parent].name));
    }
    if (was.name != is.name)
      events.push_back({Kind::Renamed, index_, is.id, "is the new name of " + was.name});
  }

  const Step& step_;
  size_t index_;
};

std::vector<Event> findEvents(std::span<const StepPtr> steps, const Ancestors& ancestors,
                              InstrId subject) {
  std::vector<Event> events;
  for (size_t index = 0; index < steps.size(); ++index) {
    if (index > 0 && !steps[index]->changed()) continue;
    const Chronicler chronicler(steps, index);
    for (const auto& [id, lastStep] : ancestors)
      if (index <= lastStep) chronicler.describe(id, id != subject, events);
  }
  return events;
}

ConstraintChain chainTo(const Step& step, size_t index, InstrId subject, const Decision& last) {
  ConstraintChain chain{index, subject, {last}};
  while (!chain.links.back().because.empty())
    chain.links.push_back(step.decisions[chain.links.back().because[0]]);
  std::ranges::reverse(chain.links);
  return chain;
}

// A fusion answers for the copies and transposes inside it.
std::vector<InstrId> selfAndMovers(const Module& module, InstrId id) {
  std::vector<InstrId> ids = kernelMembers(module, id);
  std::erase_if(ids, [&](InstrId member) {
    return module[member].op != Op::Copy && module[member].op != Op::Transpose;
  });
  ids.push_back(id);
  return ids;
}

std::vector<ConstraintChain> findChains(std::span<const StepPtr> steps,
                                        const std::vector<Event>& history) {
  std::vector<ConstraintChain> ofCopies, ofLayouts;
  for (const Event& event : history) {
    if (!event.decision) continue;
    const Step& step = *steps[event.step];
    if (event.kind == Kind::Relaid)
      ofLayouts.push_back(chainTo(step, event.step, event.instruction, *event.decision));
    else if (event.kind == Kind::Created)
      for (const size_t end : event.decision->because)
        ofCopies.push_back(chainTo(step, event.step, event.instruction, step.decisions[end]));
  }
  return ofCopies.empty() ? ofLayouts : ofCopies;
}

}  // namespace

size_t firstStepOf(std::span<const StepPtr> steps, Place place) {
  size_t first = place.step;
  while (first > 0 && steps[first - 1]->module->contains(place.id)) --first;
  return first;
}

Biography writeBiography(std::span<const StepPtr> steps, Place place) {
  const Module& module = *steps[place.step]->module;
  Biography biography{.place = place, .createdAt = firstStepOf(steps, place)};
  biography.history =
      findEvents(steps, findAncestors(steps, selfAndMovers(module, place.id)), place.id);
  biography.layouts = findChains(steps, biography.history);

  const SourceLines source(module);
  biography.source = source.linesOf(module[place.id]);
  if (const auto stack = source.stackOf(module[place.id]);
      !stack.empty() && module[place.id].op != Op::Fusion)
    biography.callers.assign(stack.begin() + 1, stack.end());

  Heirs heirs;
  heirs.add(module, place.id);
  for (const StepPtr& step : steps.subspan(place.step + 1)) heirs.follow(*step);
  biography.endsIn = heirs.holders(*steps.back()->module);
  return biography;
}

}  // namespace hloscope
