#include "core/xla_dump/explainer_fusion.h"

#include <algorithm>
#include <map>

#include "core/analysis/cost.h"
#include "core/analysis/kernel_shape.h"
#include "core/ir/behind_bitcasts.h"
#include "core/timeline/kernel_paths.h"
#include "core/timeline/lineage.h"
#include "core/xla_dump/explainer_records.h"

namespace hloscope::xla {
namespace {

const Rule kTogether{"dump.together", Rule::Trace,
                     "The first snapshot in which one instruction holds the work of both.",
                     "From this snapshot on, {0} holds the work of both {first} and {second}."};
const Rule kGone{"dump.removed", Rule::Trace, "Nothing in the last snapshot carries on its work.",
                 "Nothing in the last snapshot carries on the work of {name}."};
const Rule kNoKernel{"dump.not-a-kernel", Rule::Trace, "One of the two launches no kernel.",
                     "The {opcode} {0} launches no kernel, so there is none to fuse."};
const Rule kApart{"dump.different-computations", Rule::Trace,
                  "The two are in different computations.",
                  "{0} is in {first} and {1} in {second}, and no kernel spans two computations."};
const Rule kNotNeighbours{"dump.not-neighbours", Rule::Trace, "Other kernels lie between the two.",
                          "Other kernels lie between {0} and {1}: {evidence}."};
const Rule kUnrelated{"dump.unrelated", Rule::Trace,
                      "Neither reads the other, and they share no input.",
                      "Neither of {0} and {1} reads the other, and they share no input."};
const Rule kNothingLogged{"dump.nothing-logged", Rule::Trace, "XLA logged no reason.",
                          "XLA logged nothing about {0} and {1}: {why}."};
const Rule kNoReasonLogged{kNothingLogged, "XLA logged nothing about why: {why}."};
const Rule kNoFrames{"dump.no-visualiser", Rule::Trace,
                     "The dump lacks the only files with multi-output fusion's reasons.",
                     "This dump has none of multi-output fusion's reasons. XLA writes them only "
                     "with --xla_dump_fusion_visualization."};

// The reasons for the first boundaries say enough about a long way.
constexpr size_t kMaxBoundaries = 6;

using Ids = std::set<InstrId>;

// What some instructions of one step were before it, or have become since.
class Trail {
 public:
  Trail(std::span<const StepPtr> steps, size_t index, const std::vector<InstrId>& ids)
      : steps_(steps), at_(steps.size()) {
    at_[index] = {ids.begin(), ids.end()};
    for (size_t step = index; step > 0; --step) at_[step - 1] = before(step);
    Heirs heirs;
    for (const InstrId id : ids) heirs.add(id);
    for (size_t step = index + 1; step < steps.size(); ++step) {
      heirs.follow(*steps[step]);
      for (const InstrId id : heirs.ids())
        if (steps[step]->module->contains(id)) at_[step].insert(id);
    }
  }

  // The instructions outside fusions that hold them after the step.
  Ids holders(size_t step) const { return holdersIn(*steps_[step]->module, at_[step]); }
  Ids holdersBefore(size_t step) const {
    return holdersIn(*steps_[step]->before, step > 0 ? at_[step - 1] : before(0));
  }
  // Both, which are all that its decisions can name.
  Ids around(size_t step) const {
    Ids ids = holders(step);
    ids.merge(holdersBefore(step));
    return ids;
  }

 private:
  Ids before(size_t index) const {
    const Step& step = *steps_[index];
    Ids ids;
    for (const InstrId id : at_[index])
      if (step.before->contains(id)) ids.insert(id);
    for (const LineageLink& link : step.lineage)
      if (link.kind == LineageLink::Kind::Derived && !step.before->contains(link.to) &&
          at_[index].contains(link.to))
        ids.insert(link.from);
    return ids;
  }

  static Ids holdersIn(const Module& module, const Ids& ids) {
    const std::vector<InstrId> fusions = findFusions(module);
    Ids found;
    for (const InstrId id : ids) found.insert(outermost(module, fusions, id));
    return found;
  }

  std::span<const StepPtr> steps_;
  std::vector<Ids> at_;  // by step
};

InstrId shared(const Ids& a, const Ids& b) {
  const auto found = std::ranges::find_first_of(a, b);
  return found == a.end() ? InstrId::None : *found;
}

// The results of a kernel that another one reads.
std::vector<InstrId> outputsRead(const Module& module, InstrId producer, InstrId consumer) {
  const std::vector<InstrId> all = kernelOutputs(module, module[producer]);
  std::vector<InstrId> read;
  for (InstrId id : module[consumer].operands) {
    id = behindBitcasts(module, id);
    if (const Instruction& element = module[id];
        element.op == Op::GetTupleElement && element.operands[0] == producer &&
        static_cast<size_t>(element.attrs.number) < all.size())
      read.push_back(all[element.attrs.number]);
  }
  return read.empty() ? all : read;
}

class Inquiry {
 public:
  Inquiry(std::span<const StepPtr> steps, const Compilation& compilation)
      : steps_(steps),
        compilation_(compilation),
        last_(steps.size() - 1),
        module_(*steps.back()->module),
        logStep_(std::min(hostOf(kPriorityFusion, compilation), last_)),
        frameStep_(std::min(hostOf(kMultiOutputFusion, compilation), last_)) {}

  FusionAnswer ask(Place first, Place second) {
    const Trail a = trailOf(first), b = trailOf(second);
    const Ids x = a.holders(last_), y = b.holders(last_);
    answer_ = {first, second, {x.begin(), x.end()}, {y.begin(), y.end()}, shared(x, y)};
    if (answer_.fused())
      whyTogether(a, b);
    else if (!noteObstacle())
      whyApart();
    noteDamage();
    return std::move(answer_);
  }

 private:
  Trail trailOf(Place place) const {
    const Module& module = *steps_[place.step]->module;
    return {steps_, place.step, kernelOutputs(module, module[place.id])};
  }
  std::string nameOf(Place place) const {
    return std::string(steps_[place.step]->nameOf(place.id));
  }

  void note(size_t step, const Rule& rule, std::vector<InstrId> ids, std::vector<Fact> facts = {},
            std::vector<InstrId> evidence = {}) {
    facts.push_back({"file", steps_[step]->file});
    answer_.reasons.push_back(
        {step, {&rule, answer_.fused(), std::move(ids), std::move(facts), std::move(evidence)}});
  }

  std::string whyNoLog(std::string_view otherwise) const {
    if (compilation_.backend == "cpu") return "its CPU compiler keeps no log of fusion decisions";
    if (compilation_.find(".priority_fusion_dump.txt") == nullptr)
      return "it writes its fusion log only if --xla_dump_hlo_pass_re matches priority-fusion";
    return std::string(otherwise);
  }

  void whyTogether(const Trail& a, const Trail& b) {
    size_t& joined = answer_.joinedAt = last_;
    while (joined > 0 && (!steps_[joined]->changed() ||
                          shared(a.holders(joined - 1), b.holders(joined - 1)) != InstrId::None))
      --joined;
    note(joined, kTogether, {shared(a.holders(joined), b.holders(joined))},
         {{"first", nameOf(answer_.first)}, {"second", nameOf(answer_.second)}});
    const Ids mine = a.holdersBefore(joined), theirs = b.holdersBefore(joined);
    const std::vector<Decision>& decisions = steps_[joined]->decisions;
    const auto collect = [&](bool both) {
      for (const Decision& decision : decisions) {
        const std::vector<InstrId>& named = decision.instructions;
        if (decision.rule->kind != Rule::Yes || named.size() != 2) continue;
        const auto names = [&](const Ids& side) {
          return side.contains(named[0]) || side.contains(named[1]);
        };
        if (both ? names(mine) && names(theirs) : names(mine) || names(theirs))
          answer_.reasons.push_back({joined, decision});
      }
      return answer_.reasons.size() > 1;
    };
    // Two that are not neighbours each joined the kernel in a record of their own.
    if (!collect(true) && !collect(false) && joined > 0)
      note(joined, kNoReasonLogged, {}, {{"why", whyNoLog("no record of this pass names them")}});
  }

  void noteDamage() {
    for (const size_t step : std::set{logStep_, frameStep_})
      for (const Decision& decision : steps_[step]->decisions)
        if (decision.rule->id == kDamagedLogRule) answer_.reasons.push_back({step, decision});
  }

  void noteNoKernel(InstrId id) {
    note(last_, kNoKernel, {id}, {{"opcode", std::string(module_[id].opcode())}});
  }

  bool noteObstacle() {
    const std::vector<InstrId>&x = answer_.firstEndsIn, &y = answer_.secondEndsIn;
    const auto parent = [&](InstrId id) { return module_[id].parent; };
    const auto launches = [&](InstrId id) { return isLaunch(module_[id]); };
    if (x.empty() || y.empty())
      note(last_, kGone, {}, {{"name", nameOf(x.empty() ? answer_.first : answer_.second)}});
    else if (std::ranges::find_first_of(x, y, {}, parent, parent) == x.end())
      note(last_, kApart, {x[0], y[0]},
           {{"first", module_[parent(x[0])].name}, {"second", module_[parent(y[0])].name}});
    else if (std::ranges::none_of(x, launches) && std::ranges::none_of(y, launches))
      noteNoKernel(x[0]);
    return !answer_.reasons.empty();
  }

  // A bitcast or an element of a tuple stands for the kernel whose memory it passes on.
  std::vector<InstrId> kernelsBehind(std::vector<InstrId> ids) const {
    for (InstrId& id : ids)
      while (module_[id].op == Op::Bitcast || module_[id].op == Op::GetTupleElement)
        id = module_[id].operands[0];
    return ids;
  }

  void whyApart() {
    const std::vector<InstrId>&x = answer_.firstEndsIn, &y = answer_.secondEndsIn;
    std::vector<InstrId> path = findPath(module_, kernelsBehind(x), y);
    if (path.empty()) path = findPath(module_, kernelsBehind(y), x);
    if (path.size() > 2) {
      note(last_, kNotNeighbours, {path.front(), path.back()}, {}, path);
      addFrames(path.front(), path.back());
    }
    for (size_t at = 0; at + 1 < path.size() && at < kMaxBoundaries; ++at)
      explainEdge(path[at], path[at + 1]);
    if (path.empty() && !addFrames(x.back(), y.back())) {
      if (shared(sourcesOf(module_, x.back()), sourcesOf(module_, y.back())) == InstrId::None)
        note(last_, kUnrelated, {x.back(), y.back()});
      noteNothingLogged(x.back(), y.back());
    }
    if (compilation_.backend != "cpu" && compilation_.find("._fusion.html") == nullptr)
      note(frameStep_, kNoFrames, {}, {{"pass", std::string(kMultiOutputFusion)}});
  }

  void noteNothingLogged(InstrId a, InstrId b) {
    note(last_, kNothingLogged, {a, b}, {{"why", whyNoLog("no record in this dump names them")}});
  }

  void explainEdge(InstrId producer, InstrId consumer) {
    const bool logged = addLastRecords(producer, consumer);
    if (addFrames(producer, consumer) || logged) return;
    if (isLaunch(module_[producer]))
      noteNothingLogged(producer, consumer);
    else
      noteNoKernel(producer);
  }

  // XLA judges a producer again whenever a neighbour changes, and only its last word stands.
  bool addLastRecords(InstrId producer, InstrId consumer) {
    const Ids named =
        Trail(steps_, last_, outputsRead(module_, producer, consumer)).holders(logStep_);
    std::map<std::string, const Decision*> lastByRoot;
    for (const Decision& decision : steps_[logStep_]->decisions) {
      const auto root = std::ranges::find(decision.facts, "root", &Fact::name);
      if (root != decision.facts.end() && decision.rule->id != kFusedRule &&
          !decision.instructions.empty() && named.contains(decision.instructions[0]))
        lastByRoot[toString(*root)] = &decision;
    }
    for (const auto& [root, decision] : lastByRoot)
      answer_.reasons.push_back({logStep_, *decision});
    return !lastByRoot.empty();
  }

  bool addFrames(InstrId first, InstrId second) {
    const Ids a = trailOf({last_, first}).around(frameStep_),
              b = trailOf({last_, second}).around(frameStep_);
    const size_t known = answer_.reasons.size();
    for (const Decision& decision : steps_[frameStep_]->decisions)
      if (const std::vector<InstrId>& named = decision.instructions;
          decision.rule->id == kFrameRefusalRule && named.size() == 2 &&
          ((a.contains(named[0]) && b.contains(named[1])) ||
           (b.contains(named[0]) && a.contains(named[1]))))
        answer_.reasons.push_back({frameStep_, decision});
    return answer_.reasons.size() > known;
  }

  std::span<const StepPtr> steps_;
  const Compilation& compilation_;
  size_t last_;
  const Module& module_;  // of the last step
  size_t logStep_, frameStep_;
  FusionAnswer answer_;
};

}  // namespace

FusionAnswer explainFusion(std::span<const StepPtr> steps, const Compilation& compilation,
                           Place first, Place second) {
  return Inquiry(steps, compilation).ask(first, second);
}

}  // namespace hloscope::xla
