// Plans every kernel of a computation first, and then builds each fusion in one rewrite. Growing
// real fusions one producer at a time would edit each instruction many times over.

#include <algorithm>

#include "core/ir/behind_bitcasts.h"
#include "passes/computations.h"
#include "passes/fusion/fusible.h"
#include "passes/fusion/fusion_plan.h"
#include "passes/fusion/merging.h"
#include "passes/passes.h"

namespace hloscope {
namespace {

const Rule kFormed{"fusion.kernel-formed", Rule::Yes, "The fusion was built.",
                   "{0} and {count} more become one {kind} fusion, which reads {read}, writes "
                   "{written} and takes {time}."};
const Rule kWrapped{
    "fusion.wrapped", Rule::Yes,
    "A lone instruction that shares an input becomes a fusion, which siblings can join.",
    "{0} gets a {kind} fusion of its own, so that the other readers of "
    "{evidence} can join it as siblings."};
const Rule kNotFusible{"fusion.not-fusible", Rule::Legality,
                       "One of the two is a library call or a fusion, has an effect or control "
                       "edges, or cannot be in a fusion.",
                       "{0} and {1} stay apart, because the {opcode} {evidence} {reason}."};

const char* whyOutside(const Editor& editor, const Instruction& instruction) {
  if (const char* reason = whyNeverFused(editor, instruction)) return reason;
  return instruction.op == Op::Fusion ? "is already a finished kernel" : "has control edges";
}

class Builder {
 public:
  Builder(Gate& gate, FusionPlan& plan)
      : gate_(gate), editor_(gate.editor()), plan_(plan), graph_(plan.graph()) {}

  void run() {
    std::vector<std::vector<Decision>> refusals = explainBoundaries();
    // Consumers first: a producer that several kernels compute moves into the last of them.
    for (int node = graph_.size() - 1; node >= 0; --node) {
      for (Decision& refusal : refusals[node]) gate_.note(std::move(refusal));
      if (const FusionPlan::Kernel* kernel = plan_.kernel(node)) build(*kernel);
    }
  }

 private:
  bool isOutside(int node) const { return graph_[node].role == FusionGraph::Role::Outside; }

  // For each launch, why it does not compute the launches that it reads.
  std::vector<std::vector<Decision>> explainBoundaries() {
    std::vector<std::vector<Decision>> refusals(graph_.size());
    for (int node = 0; node < graph_.size(); ++node) {
      const Instruction& instruction = *graph_[node].instruction;
      if (plan_.kernel(node) != nullptr)
        for (FusionPlan::Proposal::Offer& offer : plan_.propose(node).offers)
          if (!offer.verdict.accepted) refusals[offer.consumer].push_back(std::move(offer.verdict));
      if (!isOutside(node) || !isLaunch(instruction)) continue;
      const std::vector<Fact> facts{opcodeFact(instruction),
                                    {"reason", whyOutside(editor_, instruction)}};
      for (const int reader : plan_.readers(node))
        refusals[reader].push_back(
            no(kNotFusible, {instruction.id, graph_.idOf(reader)}, facts, {instruction.id}));
      for (InstrId operand : std::set(instruction.operands.begin(), instruction.operands.end())) {
        operand = behindBitcasts(editor_.module(), operand);
        if (isLaunch(editor_[operand]))
          refusals[node].push_back(
              no(kNotFusible, {operand, instruction.id}, facts, {instruction.id}));
      }
    }
    return refusals;
  }

  // An input that another kernel reads too, or None.
  InstrId findSharedInput(const FusionPlan::Kernel& kernel) const {
    for (const FusionGraph::Input& input : kernel.inputs)
      if (plan_.readers(input.node).size() > 1) return graph_.idOf(input.node);
    return InstrId::None;
  }

  bool canHaveSiblings(InstrId id) const {
    const Op op = editor_[id].op;
    return op != Op::Scatter && op != Op::Sort && op != Op::Topk;
  }

  // An input fusion has a hero, or a tiled transpose that only one-operand steps
  // follow.
  FusionKind kindOf(const FusionPlan::Kernel& kernel) const {
    int hero = kernel.members.back();
    const auto stepsBack = [&](const FusionGraph::Node& node) {
      return node.reads.size() == 1 && node.reads[0].indexing == 0 &&
             kernel.contains(node.reads[0].node);
    };
    while (stepsBack(graph_[hero])) hero = graph_[hero].reads[0].node;
    return kernel.hero >= 0 || graph_[hero].transposes ? FusionKind::Input : FusionKind::Loop;
  }

  void build(const FusionPlan::Kernel& kernel) {
    const std::vector<InstrId> members = graph_.idsOf(kernel.members);
    const FusionKind kind = kindOf(kernel);
    const Fact kindFact{"kind", std::string(spelling(kind))};
    const auto apply = [&] {
      for (auto member = kernel.members.rbegin(); member != kernel.members.rend(); ++member)
        for (Decision& reason : plan_.takeReasons(*member)) gate_.note(std::move(reason));
      buildFusion(editor_, members, kind);
    };
    if (members.size() > 1) {
      gate_.rewrite(
          yes(kFormed, {members.rbegin(), members.rend()},
              {{"count", std::ssize(members) - 1},
               kindFact,
               {"read", Bytes{kernel.cost.bytesRead}},
               {"written", Bytes{kernel.cost.bytesWritten}},
               {"time", EstimatedMicros{estimateUs(kernel.cost, gate_.options().device)}}}),
          apply);
    } else if (const InstrId shared = findSharedInput(kernel);
               shared != InstrId::None && canHaveSiblings(members[0])) {
      gate_.rewrite(yes(kWrapped, members, {kindFact}, {shared}), apply);
    }
  }

  Gate& gate_;
  Editor& editor_;
  FusionPlan& plan_;
  const FusionGraph& graph_;
};

}  // namespace

void fuseByPriority(Gate& gate) {
  const std::vector<CompId> computations = launchingComputations(gate.module());
  Reachability reachability(gate.editor(), computations);
  for (const CompId computation : computations) {
    FusionPlan plan(gate, computation, reachability);
    Builder(gate, plan).run();
  }
}

}  // namespace hloscope
