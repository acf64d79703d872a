#include "core/xla_dump/explainer_records.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "core/analysis/kernel_shape.h"
#include "core/text/parser.h"
#include "core/timeline/lineage.h"
#include "core/xla_dump/fusion_log.h"
#include "core/xla_dump/lineage.h"

namespace hloscope::xla {
namespace {

const Rule kFused{kFusedRule, Rule::Yes, "XLA's priority fusion fused a producer into a consumer.",
                  "XLA fused {producer} into {consumers}, giving {fusion}."};
const Rule kIneligible{kIneligibleRule, Rule::Legality,
                       "XLA's priority fusion ruled a producer out, and names no consumer.",
                       "XLA fuses {producer} into none of its users: \"{reason}\""};
const Rule kEstimate{kEstimateRule, Rule::Trace,
                     "XLA's cost model expected a gain from fusing a producer into all its users.",
                     "XLA estimates {us_fused} us with {producer} fused into {consumers}, against "
                     "{us_unfused} us unfused."};
const Rule kSlower{kSlowerRule, Rule::Profit,
                   "XLA's cost model expected a loss from fusing a producer into all its users.",
                   "XLA estimates {us_fused} us with {producer} fused into {consumers}, against "
                   "{us_unfused} us unfused. It logs these figures, and no reason in words."};
const Rule kFrameRefusal{kFrameRefusalRule, Rule::Legality,
                         "XLA's multi-output fusion turned a pair down.", "\"{record}\""};
const Rule kFrame{kFrameRule, Rule::Yes, "XLA's multi-output fusion merged a pair.",
                  "\"{record}\""};

const Rule kDamagedLog{kDamagedLogRule, Rule::Trace, "One of XLA's logs cannot be read to its end.",
                       "This log is damaged, so XLA's last word may be lost: {problem}."};

using Names = std::unordered_map<std::string_view, InstrId>;

// Those outside fusions win, since the logs speak of no others.
void addNames(const Module& module, Names& names) {
  const std::vector<InstrId> fusions = findFusions(module);
  for (const bool outside : {true, false})
    for (size_t index = 0; index < module.idLimit(); ++index)
      if (const auto id = static_cast<InstrId>(index);
          module.contains(id) && outside == (fusions[indexOf(module[id].parent)] == InstrId::None))
        names.emplace(module[id].name, id);
}

// Most names in the log are in no snapshot. But a fusion grows only towards its producers, so
// under all its names it gives the result of one instruction from before the pass: its root.
class Roots {
 public:
  Roots(const Module& before, const FusionLog& log) {
    addNames(before, roots_);
    for (const FusionRecord& record : log.records) {
      complete_ &= roots_.contains(record.producer);
      if (record.kind == FusionRecord::Kind::Fused && !record.consumers.empty())
        if (const InstrId root = of(record.consumers[0]); root != InstrId::None)
          roots_.emplace(record.fusion, root);
    }
  }

  bool complete() const { return complete_; }
  InstrId of(std::string_view name) const {
    const auto found = roots_.find(name);
    return found == roots_.end() ? InstrId::None : found->second;
  }

 private:
  Names roots_;
  bool complete_ = true;
};

// For each instruction before, the kernel that has its value as a result afterwards.
std::unordered_map<InstrId, InstrId> findGivers(const Step& step) {
  const Module &before = *step.before, &after = *step.module;
  std::unordered_map<InstrId, InstrId> origins, givers;
  for (const LineageLink& link : step.lineage)
    if (link.kind == LineageLink::Kind::Derived) origins.emplace(link.to, link.from);
  const std::vector<InstrId> oldFusions = findFusions(before), fusions = findFusions(after);
  const std::vector<std::vector<InstrId>> callers = findCallers(after);
  for (const CompId computation : after.computations()) {
    const bool runs = computation == after.header.entry || !callers[indexOf(computation)].empty();
    if (!runs || fusions[indexOf(computation)] != InstrId::None) continue;
    for (const InstrId kernel : after[computation].instructions) {
      if (before.contains(kernel)) givers[kernel] = kernel;
      for (InstrId output : kernelOutputs(after, after[kernel])) {
        if (!before.contains(output) && origins.contains(output)) output = origins[output];
        if (before.contains(output)) givers.emplace(outermost(before, oldFusions, output), kernel);
      }
    }
  }
  return givers;
}

// Finds the instructions of a step that the names in the logs stand for.
class Resolver {
 public:
  Resolver(const Step& step, const FusionLog& log) : step_(step), roots_(*step.before, log) {
    if (!roots_.complete()) startFromLoggedModule(log);
    givers_ = findGivers(own_ ? *own_ : step);
  }

  // The kernel that ended up giving its result, or else the root itself.
  InstrId kernel(std::string_view name) const {
    const auto giver = givers_.find(roots_.of(name));
    return giver == givers_.end() ? root(name) : inStep(giver->second);
  }
  InstrId root(std::string_view name) const { return inStep(roots_.of(name)); }
  int64_t rootNumber(std::string_view name) const { return indexOf(roots_.of(name)); }

 private:
  // With few snapshots, none shows the module that the pass began with. The log has it.
  void startFromLoggedModule(const FusionLog& log) {
    Result<Module> logged = parseModule(log.moduleBefore);
    if (!logged) return;
    own_ = followSnapshot(std::make_shared<const Module>(std::move(*logged)), *step_.module, "");
    roots_ = Roots(*own_->before, log);
    addNames(*step_.module, names_);
  }

  InstrId inStep(InstrId id) const {
    if (!own_) return id;
    if (!own_->module->contains(id)) return InstrId::None;
    return names_.at((*own_->module)[id].name);
  }

  const Step& step_;
  Roots roots_;
  std::optional<Step> own_;
  Names names_;
  std::unordered_map<InstrId, InstrId> givers_;
};

Decision decisionOf(const FusionRecord& record, const Resolver& resolver) {
  using Kind = FusionRecord::Kind;
  const bool fused = record.kind == Kind::Fused;
  const Rule& rule = fused                               ? kFused
                     : record.kind == Kind::Ineligible   ? kIneligible
                     : record.fusedUs > record.unfusedUs ? kSlower
                                                         : kEstimate;
  Decision decision{.rule = &rule, .accepted = fused || &rule == &kEstimate};
  const auto name = [&](const std::string& logged) {
    const InstrId id = fused ? resolver.root(logged) : resolver.kernel(logged);
    if (id != InstrId::None) decision.instructions.push_back(id);
    return id != InstrId::None;
  };
  // Without its producer, the first instruction would be taken for it.
  if (name(record.producer)) std::ranges::for_each(record.consumers, name);
  std::vector<Fact>& facts = decision.facts;
  facts.push_back({"producer", record.producer});
  if (!record.consumers.empty())
    facts.push_back({"consumers", fmt::format("{}", fmt::join(record.consumers, ", "))});
  if (fused) facts.push_back({"fusion", record.fusion});
  if (record.kind == Kind::Ineligible) facts.push_back({"reason", record.reason});
  if (record.kind == Kind::Priority) {
    // As text, so that they read digit for digit as in the log.
    facts.push_back({"us_fused", fmt::format("{}", record.fusedUs)});
    facts.push_back({"us_unfused", fmt::format("{}", record.unfusedUs)});
  }
  facts.push_back({"root", resolver.rootNumber(record.producer)});
  return decision;
}

void noteDamage(Step& step, std::string_view pass, const std::string& file,
                const std::string& problem) {
  if (problem.empty()) return;
  step.notes.push_back(fmt::format("{}: {}", file, problem));
  step.decisions.push_back({&kDamagedLog,
                            false,
                            {},
                            {{"problem", problem}, {"pass", std::string(pass)}, {"file", file}}});
}

void addLog(Step& step, const FusionLog& log, const Resolver& resolver) {
  for (const FusionRecord& record : log.records) {
    Decision& decision = step.decisions.emplace_back(decisionOf(record, resolver));
    decision.facts.push_back({"pass", std::string(kPriorityFusion)});
    decision.facts.push_back({"file", log.file});
    decision.facts.push_back({"line", int64_t{record.line}});
  }
  noteDamage(step, kPriorityFusion, log.file, log.problem);
}

// The frames of priority fusion repeat its log, and those after a merge only name the result.
bool isWorthKeeping(const FusionFrame& frame) {
  return frame.names.size() >= 2 && frame.label.find("PriorityFusion") == std::string::npos;
}

void addFrames(Step& step, const FusionFrames& file, const Names& names, const Resolver* resolver) {
  std::set<std::string_view> said;  // the pass runs until nothing changes, and repeats itself
  for (const FusionFrame& frame : file.frames) {
    if (!isWorthKeeping(frame) || !said.insert(frame.label).second) continue;
    Decision decision{.rule = frame.reason.empty() ? &kFrame : &kFrameRefusal,
                      .accepted = frame.reason.empty()};
    for (const std::string& name : std::span(frame.names).first(2)) {
      InstrId id = resolver != nullptr ? resolver->kernel(name) : InstrId::None;
      if (id == InstrId::None && names.contains(name)) id = names.at(name);
      if (id != InstrId::None) decision.instructions.push_back(id);
    }
    decision.facts = {{"record", frame.label},
                      {"producer", frame.names[0]},
                      {"consumers", frame.names[1]},
                      {"pass", std::string(kMultiOutputFusion)},
                      {"file", file.file}};
    if (!frame.reason.empty()) decision.facts.push_back({"reason", frame.reason});
    step.decisions.push_back(std::move(decision));
  }
  noteDamage(step, kMultiOutputFusion, file.file, file.problem);
}

}  // namespace

size_t hostOf(std::string_view pass, const Compilation& compilation) {
  const std::vector<Snapshot>& all = compilation.snapshots;
  const auto find = [&](bool first, const auto& wanted) {
    std::optional<size_t> found;
    for (size_t index = 0; index < all.size() && !(first && found); ++index)
      if (all[index].kind != Snapshot::Kind::Missing && wanted(all[index])) found = index;
    return found;
  };
  // Each run of priority fusion writes its log anew, while the visualiser's frames add up.
  const bool isLog = pass == kPriorityFusion;
  if (const auto own = find(!isLog, [&](const Snapshot& each) { return each.after == pass; }))
    return *own;
  if (const auto near = find(isLog, [](const Snapshot& each) { return each.pipeline == "fusion"; }))
    return *near;
  return find(false, [](const Snapshot&) { return true; }).value_or(0);
}

void addRecords(Step& step, const Compilation& compilation) {
  const auto hosts = [&](std::string_view pass) {
    const Snapshot& host = compilation.snapshots[hostOf(pass, compilation)];
    return (host.text && host.text->path == step.file) ||
           (host.proto && host.proto->path == step.file);
  };
  FusionLog log;
  std::optional<Resolver> resolver;
  if (hosts(kPriorityFusion)) {
    log = readFusionLog(compilation);
    if (!log.file.empty()) addLog(step, log, resolver.emplace(step, log));
  }
  if (!hosts(kMultiOutputFusion)) return;
  Names names;
  addNames(*step.before, names);
  addNames(*step.module, names);
  for (const FusionFrames& file : readFusionFrames(compilation))
    addFrames(step, file, names, resolver ? &*resolver : nullptr);
}

}  // namespace hloscope::xla
