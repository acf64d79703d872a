// Multi-output fusion judges pairs by fixed rules, and leaves some that one kernel could well do:
// the arithmetic behind a reduction with several results, a loop beside a reduction of the same
// input, the readers of a row fusion. This pass asks the code generator's own classifier whether a
// pair is one kernel, and the cost model whether that is faster.

#include <algorithm>
#include <set>

#include "core/analysis/aliasing.h"
#include "core/analysis/operation_work.h"
#include "core/ir/behind_bitcasts.h"
#include "passes/computations.h"
#include "passes/fusion/fusible.h"
#include "passes/fusion/merging.h"
#include "passes/fusion/reachability.h"
#include "passes/fusion/trial.h"
#include "passes/memory/step_graph.h"
#include "passes/passes.h"

namespace hloscope {
namespace {

const Rule kMerged{"merge.merged", Rule::Yes, "A producer or a sibling joins a finished kernel.",
                   "{0} joins {1} in one {kind} kernel: {after} in place of {before}."};
const Rule kCycle{"merge.would-create-cycle", Rule::Legality,
                  "Another kernel lies between them. The decision gives the path, or says that the "
                  "search gave up.",
                  "With {0} inside, {1} would need its own output: {evidence}."};
const Rule kCycleFar{
    kCycle, "With {0} inside, {1} would need its own output, by a path of {length} instructions."};
const Rule kCycleInDoubt{
    kCycle,
    "{0} and {1} stay apart: they are so far from each other that {limit} steps "
    "of search could not rule out a cycle."};
const Rule kNoShape{"merge.no-kernel-shape", Rule::Legality,
                    "Together they are none of the kernel shapes.",
                    "The {first} kernel {0} and the {second} kernel {1} are together none of the "
                    "kernel shapes."};
const Rule kNeverFused{kNoShape, "{0} and {1} stay apart, because {evidence} {reason}."};
const Rule kNoSharedLoop{"merge.no-shared-loop", Rule::Profit,
                         "They would be two parts of one launch, and each would still read or "
                         "compute what it needs.",
                         "The {first} kernel {0} and the {second} kernel {1} cannot share a loop, "
                         "so together they would save no traffic."};
const Rule kTooLarge{"merge.too-large", Rule::Legality,
                     "More than 512 instructions, 15 copies of one, 96 buffers or 8 reductions, "
                     "or too large for a row fusion.",
                     "With {0} inside, {1} would have {count} {what}, and the limit is {limit}."};
const Rule kLosesTiles{"merge.loses-tiling", Rule::Profit,
                       "A large transpose would no longer go through tiles.",
                       "With {0} inside, {1} would transpose {bytes} without tiles, so "
                       "neighbouring threads would read far-apart addresses."};
const Rule kRecomputed{"merge.recomputed-too-often", Rule::Profit,
                       "As `fusion.recomputed-too-often`, and that comes to more than 16 million "
                       "operations in all or 512 for one element.",
                       "With {0} inside, {1} would compute each of its elements {times} times, and "
                       "each takes {work} operations; the limit for that is {limit}."};
const Rule kRaisesPeak{"merge.raises-peak", Rule::Profit,
                       "The operands and results of the row fusion would be an eighth more than "
                       "the computation's peak.",
                       "With {0} inside, {1} would hold {needed} at once, and the peak is {peak}."};
const Rule kReadsTarget{"merge.reads-what-is-overwritten", Rule::Profit,
                        "As `fusion.reads-what-is-overwritten`.",
                        "{0} and {1} stay apart: one reads {evidence} and the other updates it in "
                        "place, so together they would have to copy all {bytes} of it."};
const Rule kSlower{"merge.slower", Rule::Profit, "The estimate for one kernel is no better.",
                   "With {0} inside, {1} would take {after}, against {before} for the two."};

// Keeps the search linear where one value has very many readers.
constexpr size_t kMaxSiblings = 8;
// An array of this size stays in the cache however it is read.
constexpr int64_t kCachedBytes = 1 << 20;

double workOf(const KernelCost& cost) {
  return static_cast<double>(cost.flops) + static_cast<double>(cost.loads);
}

class Merger {
 public:
  Merger(Gate& gate, std::span<const CompId> computations)
      : gate_(gate),
        editor_(gate.editor()),
        reachability_(editor_, computations),
        trial_(editor_) {}

  void run(CompId computation) {
    const Instruction& root = gate_.module().root(computation);
    resultBytes_ =
        footprint(gate_.module(), root.op == Op::Tuple ? root.operands : std::vector{root.id});
    peak_.reset();
    const auto isHere = [&](InstrId id) {
      return gate_.module().contains(id) && editor_[id].parent == computation;
    };
    for (auto [first, second] : gate_.forcedPairs(computation)) {
      const auto launchesHere = [&](InstrId id) { return isHere(id) && isLaunch(editor_[id]); };
      if (!launchesHere(first) || !launchesHere(second)) continue;
      reachability_.limitSearches(INT64_MAX);
      if (!reachability_.findPath(second, first).empty()) std::swap(first, second);
      tryMerge(first, second);
    }
    for (const InstrId id : postOrder(gate_.module(), computation))
      if (isHere(id) && isKernel(id)) grow(id);
  }

 private:
  bool isKernel(InstrId id) const {
    return isLaunch(editor_[id]) && !editor_.isUnused(id) &&
           whyNeverFused(editor_, editor_[id]) == nullptr;
  }

  InstrId producerOf(InstrId operand) const {
    return editor_[operand].op == Op::GetTupleElement ? editor_[operand].operands[0] : operand;
  }

  // The latest first, so that what lies between two kernels has joined before the earlier is tried.
  InstrId nextProducer(InstrId kernel, const std::set<InstrId>& tried) {
    InstrId latest = InstrId::None;
    for (const InstrId operand : editor_[kernel].operands) {
      const InstrId producer = producerOf(operand);
      if (!tried.contains(producer) && isKernel(producer) &&
          (latest == InstrId::None ||
           reachability_.position(producer) > reachability_.position(latest)))
        latest = producer;
    }
    return latest;
  }

  // An earlier reader of an operand that is a good part of what the kernel reads.
  InstrId nextSibling(InstrId kernel, const std::set<InstrId>& tried) {
    for (const InstrId operand : editor_[kernel].operands) {
      const std::span<const InstrId> users = editor_.users(operand);
      if (users.size() == 1 || users.size() > kMaxSiblings ||
          editor_[operand].shape.byteSize() < trial_.alone(kernel).cost.bytesRead / 8)
        continue;
      for (const InstrId user : users)
        if (user != kernel && !tried.contains(user) && visited_.contains(user) &&
            reachability_.findPath(kernel, user).empty())
          return user;
    }
    return InstrId::None;
  }

  void grow(InstrId kernel) {
    std::set<InstrId> tried;
    while (true) {
      InstrId other = nextProducer(kernel, tried);
      if (other == InstrId::None) other = nextSibling(kernel, tried);
      if (other == InstrId::None) break;
      tried.insert(other);
      kernel = tryMerge(other, kernel);
    }
    visited_.insert(kernel);
  }

  // Returns what `second` is afterwards.
  InstrId tryMerge(InstrId first, InstrId second) {
    Trial::Kernel merged;
    Ruling ruling = gate_.ruling(first, second);
    if (Ruling::Refusal refusal = ruling.uphold(check(first, second, ruling, merged))) {
      gate_.note(std::move(*refusal));
      return second;
    }
    std::vector<Fact> facts = times(first, second, merged);
    facts.push_back({"kind", std::string(spelling(merged.shape.kind))});
    gate_.rewrite(ruling.approve(yes(kMerged, {first, second}, std::move(facts))), [&] {
      reachability_.prepareMerge(first, second);
      const InstrId fusion = mergeKernels(editor_, second, first, merged.fusionKind());
      reachability_.inherit(fusion, second);
      trial_.forget(fusion);
      second = fusion;
    });
    return second;
  }

  double timeOf(const Trial::Kernel& kernel) const {
    return estimateUs(kernel.cost, gate_.options().device);
  }
  double timeApart(InstrId first, InstrId second) {
    return timeOf(trial_.alone(first)) + timeOf(trial_.alone(second));
  }
  std::vector<Fact> times(InstrId first, InstrId second, const Trial::Kernel& merged) {
    return timeFacts(timeApart(first, second), timeOf(merged));
  }

  // A path to `second` that does not just hand it a result of `first`.
  std::vector<InstrId> findCycle(InstrId first, InstrId second) {
    if (!editor_[first].shape.isTuple()) return reachability_.findDetour(first, second);
    const Instruction& reader = editor_[second];
    for (const auto* list : {&reader.operands, &reader.controlPredecessors}) {
      for (const InstrId needed : *list) {
        if (needed == first || (producerOf(needed) == first && !editor_.hasControlEdges(needed)))
          continue;
        if (std::vector<InstrId> path = reachability_.findPath(first, needed); !path.empty()) {
          if (!Reachability::gaveUp(path)) path.push_back(second);
          return path;
        }
      }
    }
    return {};
  }

  Ruling::Refusal check(InstrId first, InstrId second, Ruling& ruling, Trial::Kernel& merged) {
    const std::vector<InstrId> pair{first, second};
    if (Ruling::Refusal veto = ruling.veto()) return veto;
    for (const InstrId id : pair)
      if (const char* reason = whyNeverFused(editor_, editor_[id]))
        return no(kNeverFused, pair, {{"reason", reason}}, {id});
    reachability_.limitSearches(ruling.forced() ? INT64_MAX : kMaxCycleSearch);
    std::vector<InstrId> path = findCycle(first, second);
    if (Reachability::gaveUp(path)) return no(kCycleInDoubt, pair, {{"limit", kMaxCycleSearch}});
    if (!path.empty()) return refuseForPath(kCycle, kCycleFar, pair, std::move(path));
    merged = trial_.merged(first, second);
    const auto kinds = [&] {
      return std::vector<Fact>{{"first", std::string(spelling(trial_.alone(first).shape.kind))},
                               {"second", std::string(spelling(trial_.alone(second).shape.kind))}};
    };
    if (merged.shape.kind == KernelKind::Irregular) return no(kNoShape, pair, kinds());
    if (Ruling::Refusal refusal = checkSize(kTooLarge, first, second, merged)) return refusal;
    if (merged.shape.kind == KernelKind::Horizontal)
      return ruling.uphold(no(kNoSharedLoop, pair, kinds()));
    if (Ruling::Refusal refusal = ruling.uphold(checkOverwritten(first, second))) return refusal;
    if (Ruling::Refusal refusal = ruling.uphold(checkTiles(first, second, merged))) return refusal;
    if (Ruling::Refusal refusal = ruling.uphold(checkWork(first, second, merged))) return refusal;
    if (Ruling::Refusal refusal = ruling.uphold(checkPeak(first, second, merged))) return refusal;
    if (timeOf(merged) < timeApart(first, second)) return std::nullopt;
    return ruling.uphold(no(kSlower, pair, times(first, second, merged)));
  }

  Ruling::Refusal checkOverwritten(InstrId first, InstrId second) {
    const Module& module = gate_.module();
    const auto sourceOf = [&](InstrId id) { return behindBitcasts(module, id); };
    for (const auto& [reader, updater] : {std::pair(first, second), {second, first}}) {
      const KernelKind kind = trial_.alone(updater).shape.kind;
      if (kind != KernelKind::Scatter && kind != KernelKind::InPlaceUpdate) continue;
      const Instruction& update = module[updater];
      for (size_t number = 0; number < update.operands.size(); ++number) {
        const InstrId array = sourceOf(update.operands[number]);
        const int64_t bytes = module[array].shape.byteSize();
        if (std::ranges::count(module[reader].operands, array, sourceOf) > 0 &&
            bytes >= 4 * module[reader].shape.byteSize() && !isReadOnly(module, array) &&
            mayOverwrite(module, update, number, 0))
          return no(kReadsTarget, {first, second}, {{"bytes", Bytes{bytes}}}, {array});
      }
    }
    return std::nullopt;
  }

  Ruling::Refusal checkTiles(InstrId first, InstrId second, const Trial::Kernel& merged) {
    for (const InstrId id : {first, second}) {
      const KernelShape& shape = trial_.alone(id).shape;
      if (shape.kind != KernelKind::Transpose) continue;
      for (const InstrId hero : shape.heroes)
        if (const int64_t bytes = editor_[hero].shape.byteSize();
            bytes > kCachedBytes && std::ranges::count(merged.shape.heroes, hero) == 0)
          return no(kLosesTiles, {first, second}, {{"bytes", Bytes{bytes}}});
    }
    return std::nullopt;
  }

  // A row fusion overwrites none of its operands, so it holds all of them beside its results.
  Ruling::Refusal checkPeak(InstrId first, InstrId second, const Trial::Kernel& merged) {
    const Module& module = gate_.module();
    const CompId computation = module[first].parent;
    if (merged.shape.kind != KernelKind::RowFusion || !raisesPeak(merged.footprint, resultBytes_))
      return std::nullopt;
    if (!peak_) {
      const StepGraph graph(module, computation);
      peak_ = graph.play(searchOrder(graph, startingOrders(module, computation, graph)))
                  .score.peakWithoutReuse;
    }
    if (!raisesPeak(merged.footprint, *peak_)) return std::nullopt;
    return no(kRaisesPeak, {first, second},
              {{"needed", Bytes{merged.footprint}}, {"peak", Bytes{*peak_}}});
  }

  // Whatever work the merged kernel has beyond that of `second` is the work of `first`.
  Ruling::Refusal checkWork(InstrId first, InstrId second, const Trial::Kernel& merged) {
    const Trial::Kernel& source = trial_.alone(first);
    const double work = std::max(workOf(source.cost), 1.0);
    const auto elements = static_cast<double>(positionsOf(editor_[first].shape));
    const double times = (workOf(merged.cost) - workOf(trial_.alone(second).cost)) / work;
    const Repetition repetition{elements, times * elements, work};
    if (!repetition.outweighsALaunch()) return std::nullopt;
    return no(kRecomputed, {first, second}, repetition.facts());
  }

  Gate& gate_;
  Editor& editor_;
  Reachability reachability_;
  Trial trial_;
  std::set<InstrId> visited_;
  int64_t resultBytes_ = 0;  // of the computation at hand, whose peak is no lower
  std::optional<int64_t> peak_;
};

}  // namespace

void mergeFusions(Gate& gate) {
  const std::vector<CompId> computations = launchingComputations(gate.module());
  Merger merger(gate, computations);
  for (const CompId computation : computations) merger.run(computation);
}

}  // namespace hloscope
