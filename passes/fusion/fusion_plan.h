#pragma once

#include <optional>
#include <set>
#include <vector>

#include "passes/fusion/fusion_graph.h"
#include "passes/fusion/reachability.h"
#include "passes/gate.h"

namespace hloscope {

// Which instructions of one computation each kernel computes. It starts with one kernel for each
// instruction, and a kernel goes by the node of its root. Nothing here changes the module.
class FusionPlan {
 public:
  using Kernel = FusionGraph::Kernel;

  // What would come of computing one producer inside the kernels that read it.
  struct Proposal {
    struct Offer {
      int consumer;
      Decision verdict;
      Kernel merged;
      Ruling ruling;
    };
    std::vector<Offer> offers;
    double savedUs = 0;  // by the accepted offers together
  };

  FusionPlan(Gate& gate, CompId computation, Reachability& reachability);

  const FusionGraph& graph() const { return graph_; }
  // Null if no kernel has this root.
  const Kernel* kernel(int root) const {
    return states_[root].kernel ? &*states_[root].kernel : nullptr;
  }
  const std::set<int>& readers(int node) const { return states_[node].readers; }

  // Whether something other than a planned kernel reads it.
  bool isNeededOutside(int node) const { return states_[node].neededOutside; }

  // The decisions that put producers into the kernel of this root. They are given out once.
  std::vector<Decision> takeReasons(int root) { return std::exchange(states_[root].reasons, {}); }
  // Why the producer's kernel is not part of each of those that read it.
  Proposal propose(int producer);

 private:
  // On small arrays a launch outweighs any arithmetic, so time alone does not bound duplication.
  static constexpr int64_t kMaxKernelsPerInstruction = 8;

  struct State {
    std::optional<Kernel> kernel;
    std::set<int> readers;  // the kernels that have it as an input
    bool neededOutside = false;
    int copies = 0;  // the number of kernels that compute it
    std::vector<Decision> reasons;
  };

  void growRegions();
  void inlineEverywhere(int node);
  void fuseBySavings(bool withEpilogues);
  void accept(int producer, Proposal proposal);
  void setKernel(int root, std::optional<Kernel> kernel);

  using Refusal = std::optional<Decision>;
  Ruling rulingFor(const std::vector<int>& members, int consumer) const;
  void weigh(int producer, std::vector<Proposal::Offer> legal, Proposal& proposal) const;
  Refusal checkOffer(int producer, Proposal::Offer& offer);
  Refusal checkOverwritten(int producer, int consumer) const;
  Refusal checkTarget(int producer, const std::vector<int>& members, int consumer) const;
  Refusal checkSharing(int producer, int consumer, Ruling& ruling) const;
  Refusal checkEpilogue(int producer, int consumer, Ruling& ruling);
  Refusal checkRecomputation(int producer, int consumer) const;
  Refusal checkMerged(int producer, int consumer, const Kernel& merged) const;
  int findMultiOutputPartner(int reducing);
  bool isSoleReader(int producer) const;
  double timeOf(const Kernel& kernel) const { return estimateUs(kernel.cost, device_); }
  Kernel merge(const std::vector<int>& members, int consumer);

  const Gate& gate_;
  const Module& module_;
  const Device& device_;
  Reachability& reachability_;
  FusionGraph graph_;
  std::vector<State> states_;
};

}  // namespace hloscope
