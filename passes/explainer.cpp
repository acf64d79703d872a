// Why two instructions did, or did not, end up in one kernel.

#include "passes/explainer.h"

#include <algorithm>
#include <set>

#include "core/analysis/cost.h"
#include "core/timeline/history.h"
#include "core/timeline/kernel_paths.h"
#include "passes/gate.h"
#include "passes/overrides.h"

namespace hloscope {
namespace {

const Rule kFusedInInput{"explain.fused-in-input", Rule::Trace,
                         "The two were in one fusion before any pass ran.",
                         "{0} and {1} are in the fusion {evidence} of the input already."};
const Rule kMerged{"explain.one-instruction", Rule::Trace,
                   "One instruction does the work of both, after a rewrite or through its reducer.",
                   "{evidence} does the work of both {first} and {second}."};
const Rule kTakenOver{kMerged, "{evidence} does the work of {other} as well as its own."};
const Rule kGone{"explain.removed", Rule::Trace,
                 "A pass removed one of the two, and nothing carries on its work.",
                 "{0} is gone after {pass}, and nothing carries on its work."};
const Rule kHeirGone{kGone,
                     "{0} had taken the place of {name}. It is gone after {pass}, and "
                     "nothing carries on its work."};
const Rule kNoKernel{"explain.not-a-kernel", Rule::Trace,
                     "One of the two launches no kernel, like a parameter, a tuple or a loop.",
                     "The {opcode} {0} launches no kernel, so there is none to fuse."};
const Rule kApart{"explain.different-computations", Rule::Trace,
                  "The two are in different computations, and no kernel spans two.",
                  "{0} is in {first} and {1} in {second}, and no kernel spans two computations."};
const Rule kNotNeighbours{
    "explain.not-neighbours", Rule::Trace,
    "Other kernels lie between the two. The reasons for each boundary on the way follow.",
    "{0} and {1} were never candidates, because other kernels lie between them: {evidence}."};
const Rule kBarrier{kNotNeighbours,
                    "{0} and {1} were never candidates, because the opt-barrier "
                    "{barrier} forbids any fusion across it: {evidence}."};
const Rule kUnrelated{
    "explain.unrelated", Rule::Trace, "Neither reads the other, and they share no input.",
    "Neither of {0} and {1} reads the other and they share no input, so one kernel for both would "
    "save a launch but no memory traffic."};
const Rule kNotConsidered{"explain.not-considered", Rule::Trace,
                          "The two are neighbours, but no pass that ran judged them as a pair.",
                          "{0} and {1} {relation}, but no pass that ran judged them as a pair."};

// The reasons for the first boundaries say enough about a long way.
constexpr size_t kMaxBoundaries = 6;

using Ids = std::set<InstrId>;

bool namesAny(const std::vector<InstrId>& named, const Ids& side) {
  return std::ranges::any_of(named, [&](InstrId id) { return side.contains(id); });
}

// The two are the first instructions; a decision about one may give the other as its evidence.
bool isAbout(const Decision& decision, const Ids& a, const Ids& b) {
  std::vector<InstrId> named = decision.instructions;
  if (named.size() == 1 && decision.evidence.size() == 1) named.push_back(decision.evidence[0]);
  return namesAny(named, a) && namesAny(named, b);
}

bool keepsApart(const Step& step, const Decision& decision) {
  if (decision.accepted) return false;
  if (decision.rule->kind == Rule::Trace) return isVeto(decision) || step.pipeline == kFusion;
  return !step.pipeline.starts_with(kSimplification) && step.pipeline != "memory";
}

void addKernel(const Module& module, InstrId kernel, Ids& ids) {
  ids.insert(kernel);
  if (module[kernel].op == Op::Fusion)
    for (const InstrId member : module[module[kernel].callees[0]].instructions) ids.insert(member);
}

// A reducer or a comparator runs inside the kernels that apply it.
std::vector<InstrId> liftToKernels(const Module& module, const std::vector<InstrId>& holders) {
  std::set<CompId> parents, applied;
  for (const InstrId id : holders) parents.insert(module[id].parent);
  parents.erase(module.header.entry);
  if (parents.empty()) return holders;
  const std::vector<InstrId> fusions = findFusions(module);
  Ids kernels;
  for (const CompId computation : module.computations())
    for (const InstrId id : module[computation].instructions)
      for (const CompId callee : module[id].callees)
        if (parents.contains(callee) && isLaunch(module[id]) && module[id].op != Op::AsyncStart) {
          applied.insert(callee);
          kernels.insert(outermost(module, fusions, id));
        }
  for (const InstrId id : holders)
    if (!applied.contains(module[id].parent)) kernels.insert(id);
  return {kernels.begin(), kernels.end()};
}

// When its readers look past a bitcast, its elements are still there, in what it read.
void followBypassedBitcasts(const Step& step, Heirs& heirs) {
  if (step.pass == "dce") return;
  const auto remains = [&](InstrId id) { return step.module->contains(id); };
  for (size_t known = 0;
       known < heirs.ids().size() && std::ranges::none_of(heirs.ids(), remains);) {
    known = heirs.ids().size();
    for (const InstrId id : Ids(heirs.ids()))
      if (const Instruction* gone = step.find(id); gone != nullptr && gone->op == Op::Bitcast)
        heirs.add(gone->operands[0]);
    heirs.follow(step);
  }
}

// One instruction through all the steps: what carries its work, after each.
class Side {
 public:
  Side(std::span<const StepPtr> steps, Place place)
      : steps_(steps), place_(place), birth_(firstStepOf(steps, place)), holders_(steps.size()) {
    // Before it is made, it goes by the input instructions behind it.
    follow(findOrigins(steps, place.step, place.id), 0, birth_);
    Heirs own;
    own.add(*steps[birth_]->module, place.id);
    follow(std::move(own), birth_, steps.size());
  }

  InstrId id() const { return place_.id; }
  std::string name() const { return std::string(steps_[place_.step]->nameOf(place_.id)); }
  size_t birth() const { return birth_; }
  const std::vector<InstrId>& holders(size_t step) const { return holders_[step]; }
  const Heirs& heirs() const { return heirs_; }

  // Every name that a decision of the step could know its kernels by.
  Ids kernelsAround(size_t step) const {
    Ids ids;
    for (const size_t index : {step - 1, step})
      for (const InstrId kernel : holders_[index]) addKernel(*steps_[index]->module, kernel, ids);
    return ids;
  }

 private:
  void follow(Heirs heirs, size_t first, size_t end) {
    for (size_t index = first; index < end; ++index) {
      const Step& step = *steps_[index];
      if (index > first) {
        heirs.follow(step);
        followBypassedBitcasts(step, heirs);
      }
      holders_[index] = index > first && !step.changed()
                            ? holders_[index - 1]
                            : liftToKernels(*step.module, heirs.holders(*step.module));
    }
    for (const InstrId id : heirs.ids()) heirs_.add(id);
  }

  std::span<const StepPtr> steps_;
  Place place_;
  size_t birth_;
  std::vector<std::vector<InstrId>> holders_;
  Heirs heirs_;
};

class PipelineExplainer final : public Explainer {
 public:
  explicit PipelineExplainer(std::vector<StepPtr> steps)
      : steps_(std::move(steps)), last_(steps_.size() - 1), module_(*steps_.back()->module) {}

  Origin origin() const override { return Origin::Hloscope; }
  const std::vector<StepPtr>& steps() const override { return steps_; }

  Biography explain(Place place) const override {
    Biography biography = writeBiography(steps_, place);
    if (biography.endsIn.empty()) biography.endsIn = Side(steps_, place).holders(last_);
    return biography;
  }

  FusionAnswer explain(Place first, Place second) const override {
    const Side a(steps_, first), b(steps_, second);
    FusionAnswer answer{first, second, a.holders(last_), b.holders(last_)};
    answer.sharedKernel = sharedAt(a, b, last_);
    if (answer.fused()) {
      for (answer.joinedAt = last_; answer.joinedAt > 0; --answer.joinedAt)
        if (!areJoined(a, b, answer.joinedAt - 1)) break;
      answer.reasons = whyTogether(a, b, answer.joinedAt);
    } else {
      answer.reasons = whyApart(a, b);
    }
    std::set<std::string> said;
    std::erase_if(answer.reasons, [&](const Reason& reason) {
      return !said.insert(steps_[reason.step]->describe(reason.decision)).second;
    });
    return answer;
  }

 private:
  static InstrId sharedAt(const Side& a, const Side& b, size_t step) {
    const auto found = std::ranges::find_first_of(a.holders(step), b.holders(step));
    return found == a.holders(step).end() ? InstrId::None : *found;
  }

  // A fusion is not joined to one of its members before any fusion holds that.
  bool areJoined(const Side& a, const Side& b, size_t step) const {
    const InstrId shared = sharedAt(a, b, step);
    return shared != InstrId::None && (step >= std::max(a.birth(), b.birth()) ||
                                       (*steps_[step]->module)[shared].op == Op::Fusion);
  }

  // The side's own instruction in that step, for a sentence to name.
  InstrId heirIn(const Side& side, size_t step) const {
    if (steps_[step]->find(side.id()) != nullptr) return side.id();
    const auto& ids = side.heirs().ids();
    return *std::ranges::find_if(ids,
                                 [&](InstrId id) { return steps_[step]->find(id) != nullptr; });
  }

  std::vector<Reason> whyTogether(const Side& a, const Side& b, size_t index) const {
    const Step& step = *steps_[index];
    const InstrId kernel = sharedAt(a, b, index);
    std::vector<Reason> reasons;
    if (index > 0) {
      const auto before = [&](const Side& side) {
        Ids ids = side.heirs().ids();
        ids.erase(kernel);
        for (const InstrId holder : side.holders(index - 1)) addKernel(*step.before, holder, ids);
        return ids;
      };
      reasons = findJoins(index, kernel, before(a), before(b));
    }
    if (!reasons.empty()) return reasons;
    const std::vector pair{heirIn(a, index), heirIn(b, index)};
    if (kernel == a.id() || kernel == b.id())
      reasons = {
          {index, yes(kTakenOver, pair, {{"other", (kernel == a.id() ? b : a).name()}}, {kernel})}};
    else if (index == 0 && (*step.module)[kernel].op == Op::Fusion)
      reasons = {{index, yes(kFusedInInput, pair, {}, {kernel})}};
    else
      reasons = {
          {index, yes(kMerged, pair, {{"first", a.name()}, {"second", b.name()}}, {kernel})}};
    // The rewrite that replaced one of the two need not name the other.
    for (const Decision& decision : step.decisions)
      if (decision.accepted && decision.instructions.size() == 1 &&
          std::ranges::count(pair, decision.instructions[0]) > 0 &&
          !step.module->contains(decision.instructions[0]))
        reasons.push_back({index, decision});
    return reasons;
  }

  // The yeses that name both, and those that brought either into the kernel.
  std::vector<Reason> findJoins(size_t index, InstrId kernel, const Ids& a, const Ids& b) const {
    const Step& step = *steps_[index];
    Ids inside;
    addKernel(*step.module, kernel, inside);
    std::vector<Reason> reasons;
    for (const Decision& decision : step.decisions) {
      const std::vector<InstrId>& named = decision.instructions;
      const bool bringsOne = named.size() == 2 && inside.contains(named[1]) &&
                             (a.contains(named[0]) || b.contains(named[0]));
      if (decision.accepted && (bringsOne || isAbout(decision, a, b)))
        reasons.push_back({index, decision});
    }
    return reasons;
  }

  std::vector<Reason> whyApart(const Side& a, const Side& b) const {
    if (std::optional<Reason> obstacle = findObstacle(a, b)) return {std::move(*obstacle)};
    std::vector<Reason> reasons = findRefusals(a, b);
    std::vector<InstrId> path = findPath(module_, a.holders(last_), b.holders(last_));
    if (path.empty()) path = findPath(module_, b.holders(last_), a.holders(last_));
    if (path.size() > 2) return explainPath(path, std::move(reasons));
    const InstrId x = a.holders(last_).back(), y = b.holders(last_).back();
    const Ids mine = sourcesOf(module_, x), theirs = sourcesOf(module_, y);
    const auto shared = std::ranges::find_first_of(mine, theirs);
    if (path.empty() && shared == mine.end())
      reasons.insert(reasons.begin(), {last_, no(kUnrelated, {x, y})});
    else if (reasons.empty())
      reasons = explainNeighbours(a, b, path, path.empty() ? *shared : InstrId::None);
    return reasons;
  }

  // The refusals that name one of each side's kernels. What both kernels have tells nothing.
  std::vector<Reason> findRefusals(const Side& a, const Side& b) const {
    std::vector<Reason> reasons;
    for (size_t index = 1; index <= last_; ++index) {
      const Step& step = *steps_[index];
      Ids mine = a.kernelsAround(index), theirs = b.kernelsAround(index);
      for (const InstrId id : Ids(mine))
        if (theirs.erase(id) > 0) mine.erase(id);
      for (const Decision& decision : step.decisions)
        if (isAbout(decision, mine, theirs) && keepsApart(step, decision))
          reasons.push_back({index, decision});
    }
    return reasons;
  }

  std::optional<Reason> findObstacle(const Side& a, const Side& b) const {
    for (const Side* side : {&a, &b}) {
      if (!side->holders(last_).empty()) continue;
      size_t index = last_;
      while (index > 1 && side->holders(index - 1).empty()) --index;
      const InstrId heir = heirIn(*side, index);
      return Reason{index, no(heir == side->id() ? kGone : kHeirGone, {heir},
                              {{"pass", steps_[index]->pass}, {"name", side->name()}})};
    }
    const auto parent = [&](InstrId id) { return module_[id].parent; };
    const std::vector<InstrId>&x = a.holders(last_), &y = b.holders(last_);
    if (std::ranges::find_first_of(x, y, {}, parent, parent) == x.end())
      return Reason{last_, no(kApart, {x[0], y[0]},
                              {{"first", module_[parent(x[0])].name},
                               {"second", module_[parent(y[0])].name}})};
    for (const std::vector<InstrId>* holders : {&x, &y})
      if (std::ranges::none_of(*holders, [&](InstrId id) { return isLaunch(module_[id]); }))
        return Reason{last_,
                      no(kNoKernel, {holders->back()}, {opcodeFact(module_[holders->back()])})};
    return std::nullopt;
  }

  std::vector<Reason> explainPath(const std::vector<InstrId>& path,
                                  std::vector<Reason> reasons) const {
    for (const InstrId id : path)
      if (module_[id].op == Op::OptBarrier)
        return {{last_,
                 no(kBarrier, {path.front(), path.back()}, {{"barrier", module_[id].name}}, path)}};
    if (!reasons.empty()) return reasons;
    reasons.push_back({last_, no(kNotNeighbours, {path.front(), path.back()}, {}, path)});
    for (size_t i = 0; i + 1 < path.size() && i < kMaxBoundaries; ++i)
      for (Reason& reason :
           findRefusals(Side(steps_, {last_, path[i]}), Side(steps_, {last_, path[i + 1]})))
        reasons.push_back(std::move(reason));
    return reasons;
  }

  // A pass may have turned down one of two siblings whatever the other is.
  std::vector<Reason> explainNeighbours(const Side& a, const Side& b,
                                        const std::vector<InstrId>& path, InstrId shared) const {
    const std::string relation =
        path.empty() ? "both read " + module_[shared].name : "are producer and consumer";
    const std::vector<InstrId> pair =
        path.empty() ? std::vector{a.holders(last_).back(), b.holders(last_).back()} : path;
    std::vector<Reason> reasons{{last_, no(kNotConsidered, pair, {{"relation", relation}})}};
    for (size_t index = 1; index <= last_ && path.empty(); ++index) {
      const Step& step = *steps_[index];
      if (step.pipeline != kFusion) continue;
      const Ids mine = a.kernelsAround(index), theirs = b.kernelsAround(index);
      for (const Decision& decision : step.decisions)
        if (!decision.accepted && decision.instructions.size() == 1 &&
            (decision.evidence.empty() || decision.evidence[0] == shared) &&
            (namesAny(decision.instructions, mine) || namesAny(decision.instructions, theirs)))
          reasons.push_back({index, decision});
    }
    return reasons;
  }

  std::vector<StepPtr> steps_;
  size_t last_;
  const Module& module_;  // of the last step
};

}  // namespace

std::unique_ptr<Explainer> makeExplainer(std::vector<StepPtr> steps) {
  return std::make_unique<PipelineExplainer>(std::move(steps));
}

}  // namespace hloscope
