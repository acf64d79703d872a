#include "passes/fusion/fusion_graph.h"

#include <algorithm>

#include "core/analysis/kernel_shape.h"
#include "core/support/saturating.h"
#include "passes/equivalence.h"

namespace hloscope {
namespace {

constexpr uint64_t kSamePosition = 0;
constexpr uint64_t kOnlyElement = 1;
// Bounds the work per node. Further requests are counted, but no longer told apart.
constexpr size_t kMaxRequests = 32;

int64_t toCount(double value) { return static_cast<int64_t>(std::min(value, 9e18)); }

}  // namespace

const FusionGraph::Input* FusionGraph::Kernel::findInput(int node) const {
  const auto found = std::ranges::find(inputs, node, &Input::node);
  return found == inputs.end() ? nullptr : &*found;
}

FusionGraph::FusionGraph(const Module& module, const std::vector<InstrId>& order,
                         const std::function<Role(const Instruction&)>& roleOf)
    : requests_(order.size()) {
  for (const InstrId id : order) {
    const Instruction& instruction = module[id];
    const std::vector<const Shape*> results = leaves(instruction.shape);
    numbers_[id] = size();
    Node& node = nodes_.emplace_back(
        Node{&instruction, roleOf(instruction), results.empty() ? 0 : results[0]->elementCount()});
    if (node.role == Role::Outside) continue;
    const KernelCost cost = kernelCost(module, instruction);
    const auto elements = static_cast<double>(std::max<int64_t>(node.elements, 1));
    const bool inPlace = keepsPositions(module, instruction);
    node.flopsPerElement = static_cast<double>(cost.flops) / elements;
    node.reduces = isParallelReduction(module, instruction);
    node.transposes = isTiledTranspose(module, instruction);
    for (size_t i = 0; i < instruction.operands.size(); ++i)
      node.reads.push_back({nodeOf(instruction.operands[i]),
                            static_cast<double>(cost.operandReads[i]) / elements,
                            inPlace ? kSamePosition : mixHash(indexOf(id), i)});
  }
}

void FusionGraph::request(int node, Request wanted, std::vector<int>& touched) {
  std::vector<Request>& known = requests_[node];
  if (known.empty()) touched.push_back(node);
  auto same = std::ranges::find(known, wanted.index, &Request::index);
  if (same == known.end() && !known.empty() && nodes_[node].elements == 1) {
    same = known.begin();
    same->index = kOnlyElement;
  }
  if (same != known.end())
    same->count = std::max(same->count, wanted.count);
  else if (known.size() < kMaxRequests)
    known.push_back(wanted);
  else
    known.back().count += wanted.count;
}

FusionGraph::Kernel FusionGraph::measure(std::vector<int> members) {
  Kernel kernel{std::move(members)};
  const int root = kernel.members.back();
  std::vector<int> touched;
  request(root, {kSamePosition, static_cast<double>(nodes_[root].elements)}, touched);
  double flops = 0;
  for (auto member = kernel.members.rbegin(); member != kernel.members.rend(); ++member) {
    const Node& node = nodes_[*member];
    std::vector<Request>& requests = requests_[*member];
    for (const Request& own : requests) {
      flops += own.count * node.flopsPerElement;
      for (const Read& read : node.reads)
        request(read.node,
                {read.indexing == kSamePosition ? own.index : mixHash(own.index, read.indexing),
                 own.count * read.perElement},
                touched);
    }
    kernel.codeSize += std::ssize(requests);
    if (node.role != Role::Free)
      kernel.codeCopies = std::max(kernel.codeCopies, std::ssize(requests));
    if (node.reduces) kernel.reduction = *member;
    kernel.transposes |= node.transposes;
    requests.clear();
  }

  kernel.cost.flops = toCount(flops);
  kernel.cost.bytesWritten = nodes_[root].instruction->shape.byteSize();
  for (const int node : touched) {
    std::vector<Request>& requests = requests_[node];
    if (requests.empty()) continue;
    Input input{node, 0, requests.size() == 1 && requests[0].index == kSamePosition};
    for (const Request& each : requests) input.reads += each.count;
    const int64_t elements = std::min(toCount(input.reads), nodes_[node].elements);
    kernel.cost.bytesRead = saturatingAdd(
        kernel.cost.bytesRead, elements * byteWidth(nodes_[node].instruction->shape.type));
    kernel.inputs.push_back(input);
    requests.clear();
  }
  return kernel;
}

}  // namespace hloscope
