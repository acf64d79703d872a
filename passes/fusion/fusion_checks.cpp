// Why priority fusion keeps a producer out of a kernel, whatever time that would save.

#include <algorithm>

#include "core/analysis/aliasing.h"
#include "core/analysis/kernel_shape.h"
#include "passes/fusion/fusible.h"
#include "passes/fusion/fusion_plan.h"

namespace hloscope {
namespace {

using Role = FusionGraph::Role;

const Rule kLastOnly{
    "fusion.ends-its-kernel", Rule::Legality,
    "A scatter, a sort or a reduction of several arrays feeds nothing in its kernel.",
    "The {opcode} {0} can end a kernel, but not feed {1} inside one."};
const Rule kTooManyCopies{"fusion.too-many-copies", Rule::Profit,
                          "An instruction would be in more than 8 kernels.",
                          "{0} stays out of the kernel of {1}: some of its code would be in "
                          "{count} kernels, and the limit is {limit}."};
const Rule kHeroShared{
    "fusion.shared-hero", Rule::Legality,
    "A parallel reduction, a scan or a tiled transpose is never duplicated. A force is left to "
    "`fusion-merging`, which can give the kernel a second output.",
    "{0} stays out of the kernel of {1}: it has other readers, and the "
    "{opcode} in it is too costly to do twice."};
const Rule kRecomputedOften{"fusion.recomputed-too-often", Rule::Profit,
                            "The reader asks for elements repeatedly, under a broadcast or a "
                            "stencil, and each takes 8 or more operations and loads.",
                            "The kernel of {1} reads each element of {0} {times} times, and each "
                            "takes {work} operations to compute; the limit for that is {limit}."};
const Rule kNotAnEpilogue{"fusion.not-an-epilogue", Rule::Legality,
                          "The reader of a parallel reduction or a scan has a hero of its own, or "
                          "does not follow this one element by element.",
                          "{0} ends in a parallel {opcode}, which the kernel of {1} cannot "
                          "follow element by element."};
const Rule kTwoHeroes{
    kNotAnEpilogue,
    "{0} ends in a parallel {opcode}, and the kernel of {1} is already built around a {other}."};
const Rule kSeveralBlocks{"fusion.reduction-spans-blocks", Rule::Profit,
                          "Multi-output fusion finds a reduction behind an epilogue only if one "
                          "block finishes it, so this epilogue waits for `fusion-merging`.",
                          "{0} reduces {count} elements into each result, which takes several "
                          "blocks, so {1} stays out until its siblings have had their chance."};
const Rule kHidesReduction{
    "fusion.kept-for-multi-output", Rule::Profit,
    "The epilogue would hide the reduction from a merge that saves a pass over its input.",
    "{0} stays out of the kernel of {1}, behind which multi-output fusion "
    "would not find its reduction to merge it with {evidence}."};
const Rule kTooLarge{"fusion.kernel-too-large", Rule::Legality,
                     "More than 512 instructions, 15 copies of one, or 96 buffers.",
                     "With {0} inside, the kernel of {1} would have {count} {what}, and the "
                     "limit is {limit}."};
const Rule kIsTarget{"fusion.scatter-target", Rule::Legality,
                     "The array that a scatter changes has to be in memory first.",
                     "{0} stays out of the kernel of {1}, which scatters into {evidence} where it "
                     "lies in memory."};
const Rule kReadsTarget{
    "fusion.reads-what-is-overwritten", Rule::Profit,
    "The producer reads other elements of the array that the kernel updates, so together they "
    "could not work in place.",
    "{0} stays out of the kernel of {1}: it reads {evidence}, which that kernel would then have to "
    "copy, all {bytes}, instead of updating it in place."};

// In operations. Each load of a transpose costs a cache line.
constexpr double kTransposedLoad = 8;

// A few on either side, so that an input with thousands of readers does not take quadratic time.
std::vector<int> nearest(const std::set<int>& nodes, int centre) {
  constexpr int kEachSide = 16;
  auto first = nodes.lower_bound(centre), last = first;
  std::ranges::advance(first, -kEachSide, nodes.begin());
  std::ranges::advance(last, kEachSide + 1, nodes.end());
  return {first, last};
}

// Whether the slice starts where the update does.
bool isWindowOf(const Instruction& slice, const Instruction& update) {
  return slice.op == Op::DynamicSlice && update.op == Op::DynamicUpdateSlice &&
         std::ranges::equal(std::span(slice.operands).subspan(1),
                            std::span(update.operands).subspan(2));
}

}  // namespace

// Leaves the merged kernel in the offer if nothing refuses.
FusionPlan::Refusal FusionPlan::checkOffer(int producer, Proposal::Offer& offer) {
  const int consumer = offer.consumer;
  const Kernel& source = *kernel(producer);
  Ruling& ruling = offer.ruling;
  if (Refusal veto = ruling.veto()) return veto;
  if (graph_[producer].role == Role::LastOnly)
    return no(kLastOnly, {graph_.idOf(producer), graph_.idOf(consumer)},
              {opcodeFact(*graph_[producer].instruction)});
  if (Refusal refusal = checkTarget(producer, source.members, consumer)) return refusal;
  if (Refusal refusal = ruling.uphold(checkOverwritten(producer, consumer))) return refusal;
  if (Refusal refusal = source.hero >= 0 ? checkEpilogue(producer, consumer, ruling)
                                         : checkSharing(producer, consumer, ruling))
    return refusal;
  offer.merged = merge(source.members, consumer);
  return checkMerged(producer, consumer, offer.merged);
}

FusionPlan::Refusal FusionPlan::checkTarget(int producer, const std::vector<int>& members,
                                            int consumer) const {
  if (graph_[consumer].instruction->op != Op::Scatter) return std::nullopt;
  for (const int target : graph_[consumer].targets)
    if (std::ranges::binary_search(members, target))
      return no(kIsTarget, {graph_.idOf(producer), graph_.idOf(consumer)}, {},
                {graph_.idOf(target)});
  return std::nullopt;
}

FusionPlan::Refusal FusionPlan::checkOverwritten(int producer, int consumer) const {
  const Instruction& update = *graph_[consumer].instruction;
  for (const int target : graph_[consumer].targets) {
    const Instruction& array = *graph_[target].instruction;
    // A copy of a small array is cheaper than another launch, and a read-only one needs one anyway.
    if (isReadOnly(module_, array.id) || kernel(consumer)->contains(target) ||
        kernel(producer)->contains(target) ||
        graph_[target].elements < 4 * graph_[producer].elements)
      continue;
    const auto readsElsewhere = [&](int member) {
      const Instruction& reader = *graph_[member].instruction;
      if (reader.op == Op::Bitcast || isWindowOf(reader, update)) return false;
      return std::ranges::any_of(reader.operands, [&](InstrId operand) {
        while (operand != array.id && module_[operand].op == Op::Bitcast)
          operand = module_[operand].operands[0];
        return operand == array.id;
      });
    };
    if (std::ranges::any_of(kernel(producer)->members, readsElsewhere))
      return no(kReadsTarget, {graph_.idOf(producer), update.id},
                {{"bytes", Bytes{array.shape.byteSize()}}}, {array.id});
  }
  return std::nullopt;
}

FusionPlan::Refusal FusionPlan::checkSharing(int producer, int consumer, Ruling& ruling) const {
  if (Refusal refusal = ruling.uphold(checkRecomputation(producer, consumer))) return refusal;
  if (isSoleReader(producer)) return std::nullopt;
  const std::vector<InstrId> pair{graph_.idOf(producer), graph_.idOf(consumer)};
  const Kernel& source = *kernel(producer);
  if (source.transposes) return no(kHeroShared, pair, {{"opcode", "transpose"}});
  int64_t copies = 1;
  for (const int member : source.members)
    if (graph_[member].role != Role::Free)
      copies = std::max<int64_t>(copies, states_[member].copies);
  copies += std::ssize(readers(producer)) - (states_[producer].neededOutside ? 0 : 1);
  if (copies <= kMaxKernelsPerInstruction) return std::nullopt;
  return ruling.uphold(
      no(kTooManyCopies, pair, {{"count", copies}, {"limit", kMaxKernelsPerInstruction}}));
}

FusionPlan::Refusal FusionPlan::checkRecomputation(int producer, int consumer) const {
  const Kernel& source = *kernel(producer);
  Repetition repetition{static_cast<double>(graph_[producer].elements),
                        kernel(consumer)->findInput(producer)->reads,
                        static_cast<double>(source.cost.flops)};
  for (const FusionGraph::Input& input : source.inputs)
    if (graph_[input.node].elements > 1) repetition.work += input.reads;
  if (source.transposes) repetition.work += kTransposedLoad * repetition.elements;
  if (!repetition.isCostly()) return std::nullopt;
  return no(kRecomputedOften, {graph_.idOf(producer), graph_.idOf(consumer)}, repetition.facts());
}

FusionPlan::Refusal FusionPlan::checkEpilogue(int producer, int consumer, Ruling& ruling) {
  const std::vector<InstrId> pair{graph_.idOf(producer), graph_.idOf(consumer)};
  const Instruction& hero = *graph_[kernel(producer)->hero].instruction;
  const Kernel& target = *kernel(consumer);
  if (target.hero >= 0)
    return no(kTwoHeroes, pair,
              {opcodeFact(hero), opcodeFact(*graph_[target.hero].instruction, "other")});
  if (!target.findInput(producer)->inPlace || !hero.shape.isRowMajor() ||
      !module_.operand(hero, 0).shape.isRowMajor())
    return no(kNotAnEpilogue, pair, {opcodeFact(hero)});
  if (!isSoleReader(producer)) return no(kHeroShared, pair, {opcodeFact(hero)});
  const std::optional<ReductionForm> form = reductionForm(module_, hero);
  if (!form) return std::nullopt;
  if (!form->finishesInBlock())
    return ruling.uphold(
        no(kSeveralBlocks, pair, {{"count", form->reduced * (form->isRow ? form->outer : 1)}}));
  const bool hides = std::ranges::any_of(
      target.members, [&](int member) { return graph_[member].reads.size() > 1; });
  const int partner = hides ? findMultiOutputPartner(producer) : -1;
  if (partner < 0) return std::nullopt;
  return ruling.uphold(no(kHidesReduction, pair, {}, {graph_.idOf(partner)}));
}

// A kernel that multi-output fusion is likely to merge with this one, or -1: a reduction of the
// same form over a shared input, or the producer of such an input. Either saves a pass over it.
int FusionPlan::findMultiOutputPartner(int reducing) {
  const Kernel& own = *kernel(reducing);
  const Instruction& reduce = *graph_[own.hero].instruction;
  const auto reaches = [&](int from, int to) {
    return !reachability_.findPath(graph_.idOf(from), graph_.idOf(to)).empty();
  };
  const auto isSibling = [&](int other) {
    const int twin = kernel(other)->hero;
    return other != reducing && twin >= 0 &&
           reductionForm(module_, *graph_[twin].instruction) == reductionForm(module_, reduce) &&
           !reaches(std::min(other, reducing), std::max(other, reducing));
  };
  for (const FusionGraph::Input& input : own.inputs) {
    if (graph_[input.node].elements != module_.operand(reduce, 0).shape.elementCount()) continue;
    for (const int other : nearest(readers(input.node), reducing))
      if (isSibling(other)) return other;
    const Kernel* source = kernel(input.node);
    if (source != nullptr && source->hero < 0 && !source->transposes && !isSoleReader(input.node) &&
        std::ranges::none_of(
            own.inputs, [&](const auto& x) { return reaches(input.node, x.node); }))
      return input.node;
  }
  return -1;
}

FusionPlan::Refusal FusionPlan::checkMerged(int producer, int consumer,
                                            const Kernel& merged) const {
  const InstrId first = graph_.idOf(producer), second = graph_.idOf(consumer);
  return checkBudgets(kTooLarge, first, second,
                      {{"instructions", merged.codeSize, kMaxCodeSize},
                       {"copies of one instruction", merged.codeCopies, kMaxCodeCopies},
                       {"buffers", std::ssize(merged.inputs) + 1, kMaxKernelBuffers}});
}

}  // namespace hloscope
