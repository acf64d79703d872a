#include "app/window/trail.h"

#include <algorithm>
#include <set>

#include "core/timeline/counterpart.h"
#include "core/timeline/lineage.h"
#include "views/decisions/decision_view.h"

namespace hloscope {
namespace {

constexpr size_t kMaxStops = 200;
// Following each costs a sweep over the lineage, on the window's thread. The rest of a large
// selection stays selected only while it keeps its ids.
constexpr size_t kMaxFollowed = 32;

bool isSameTimeline(const views::Branch& a, const views::Branch& b) {
  return a.id == b.id && a.steps.front()->module == b.steps.front()->module;
}

// The same instruction in the first step of another branch, or None.
InstrId atStartOf(const views::Branch& other, const views::Position& position, InstrId id) {
  const std::vector<StepPtr>& steps = position.branch->steps;
  const ModulePtr& start = other.steps.front()->module;
  const auto shared =
      std::ranges::find(steps, start, [](const StepPtr& step) { return step->module; });
  const size_t index = shared == steps.end() ? 0 : shared - steps.begin();
  InstrId there = counterpart(steps, {position.index, id}, index);
  if (there == InstrId::None && index == 0) {
    const Heirs origins = findOrigins(steps, position.index, id);
    if (!origins.ids().empty()) there = *origins.ids().rbegin();
  }
  if (there == InstrId::None || shared != steps.end()) return there;
  // Another text of the same program, as after an edit or a reload.
  const Instruction& old = (*steps.front()->module)[there];
  const std::optional<InstrId> namesake = start->findInstruction(old.name);
  return namesake && (*start)[*namesake].op == old.op ? *namesake : InstrId::None;
}

}  // namespace

Trail::Trail(Session& session, views::Selection& selection, QObject* parent)
    : QObject(parent), session_(session), selection_(selection) {
  connect(&session, &Session::opened, this, &Trail::restart);
  connect(&session, &Session::closed, this, &Trail::restart);
  connect(&session, &Session::compared, this, &Trail::follow);
  connect(&selection, &views::Selection::changed, this, &Trail::pin);
}

void Trail::restart() {
  const QString subject = session_.path() + '\n' + QString::number(session_.currentModule());
  if (std::exchange(subject_, subject) != subject || session_.path().isEmpty()) pins_.clear();
  shown_.reset();
  stops_.clear();
  at_ = 0;
  selection_.select({}, this);
  Q_EMIT changed();
}

void Trail::pin(const QObject* source) {
  const views::ComparisonPtr& comparison = session_.comparison();
  if (source == this || !comparison) return;
  pins_.clear();
  for (const InstrId id : selection_.ids()) {
    const views::Position &after = comparison->after, &before = comparison->before;
    if (after.step().module->contains(id))
      pins_.push_back({after, id});
    else if (comparison->span != views::Span::Branches && before.step().module->contains(id))
      pins_.push_back({before, id});
    else if (after.branch->steps.back()->module->contains(id))  // as XLA's thunks are
      pins_.push_back({{after.branch, after.branch->steps.size() - 1}, id});
  }
  record(qobject_cast<const views::DecisionView*>(source) != nullptr);
}

void Trail::follow() {
  const Whereabouts now = session_.whereabouts();
  if (std::exchange(shown_, now) == now) return;
  selectPinned();
  record(false);
}

InstrId Trail::locate(const Pin& pin) const {
  const views::Comparison& comparison = *session_.comparison();
  const views::Branch& branch = comparison.branch();
  Place from{pin.position.index, pin.id};
  if (!isSameTimeline(*pin.position.branch, branch))
    from = {0, atStartOf(branch, pin.position, pin.id)};
  if (from.id == InstrId::None || from.step >= branch.steps.size()) return InstrId::None;
  const InstrId heir = counterpart(branch.steps, from, comparison.index);
  if (heir != InstrId::None || comparison.span == views::Span::Branches) return heir;
  // What this step removed is still to be seen before it.
  return counterpart(branch.steps, from, comparison.before.index);
}

void Trail::selectPinned() {
  std::vector<InstrId> ids;
  std::set<InstrId> seen{InstrId::None};
  const views::Position& here = session_.comparison()->after;
  for (size_t index = 0; index < pins_.size(); ++index) {
    const Pin& pin = pins_[index];
    const bool kept =
        isSameTimeline(*pin.position.branch, *here.branch) && here.step().module->contains(pin.id);
    const InstrId id = index < kMaxFollowed ? locate(pin) : kept ? pin.id : InstrId::None;
    if (seen.insert(id).second) ids.push_back(id);
  }
  if (ids != selection_.ids() || !selection_.evidence().empty())
    selection_.select(std::move(ids), this);
}

void Trail::record(bool passing) {
  if (!shown_) return;
  Stop stop{*shown_, pins_, passing};
  if (!stops_.empty()) {
    const Stop& last = stops_[at_];
    const bool stayed = last.whereabouts == stop.whereabouts;
    if (stayed && std::ranges::equal(last.pins, pins_, {}, &Pin::id, &Pin::id)) return;
    stops_.resize(stayed && passing && last.passing ? at_ : at_ + 1);
  }
  if (stops_.size() == kMaxStops) stops_.erase(stops_.begin());
  stops_.push_back(std::move(stop));
  at_ = stops_.size() - 1;
  Q_EMIT changed();
}

bool Trail::canGo(int direction) const { return at_ + direction < stops_.size(); }

void Trail::go(int direction) {
  // A branch may have been removed since.
  const std::vector<RunPtr> branches = session_.branches();
  const auto isGone = [&](const Stop& stop) {
    return std::ranges::count(branches, stop.whereabouts.branch, &BranchRun::id) == 0;
  };
  size_t to = at_ + direction;
  while (to < stops_.size() && isGone(stops_[to])) to += direction;
  if (to >= stops_.size()) return;
  at_ = to;
  const Stop stop = stops_[to];
  pins_ = stop.pins;
  if (stop.whereabouts != session_.whereabouts()) session_.goTo(stop.whereabouts);
  if (stop.whereabouts == shown_) selectPinned();
  Q_EMIT changed();
}

}  // namespace hloscope
