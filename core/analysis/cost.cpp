#include "core/analysis/cost.h"

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "core/analysis/kernel_shape.h"
#include "core/analysis/memory.h"
#include "core/support/saturating.h"

namespace hloscope {
namespace {

// count * part / whole
int64_t share(int64_t count, int64_t part, int64_t whole) {
  if (whole == 0) return 0;
  return static_cast<int64_t>(
      std::min(static_cast<__int128_t>(count) * part / whole, __int128_t{INT64_MAX}));
}

// The elements under one position of window={size=3x3 ...}.
int64_t windowElements(const Instruction& instruction) {
  const std::string_view window = instruction.attrs.find("window").value_or("");
  const size_t start = window.find("size=");
  if (start == window.npos) return 1;
  int64_t elements = 1;
  const char* end = window.data() + window.size();
  for (const char* at = window.data() + start + 4; at != end && (*at == '=' || *at == 'x');) {
    int64_t size = 1;
    at = std::from_chars(at + 1, end, size).ptr;
    elements = saturatingMultiply(elements, std::max<int64_t>(size, 0));
  }
  return elements;
}

// The terms that are combined into one element of the result.
int64_t termsPerElement(const Module& module, const Instruction& instruction) {
  const auto sizeOf = [&](const Dims& dims) {
    int64_t size = 1;
    for (const int64_t dim : dims)
      size = saturatingMultiply(size, module.operand(instruction, 0).shape.dims[dim]);
    return size;
  };
  switch (instruction.op) {
    case Op::Reduce: return sizeOf(instruction.attrs.dimensions);
    case Op::Dot: return sizeOf(instruction.attrs.lhs.contracting);
    case Op::ReduceWindow: return windowElements(instruction);
    case Op::Convolution: {
      // In dim_labels=b01f_01io->b01f, 'o' marks the filter's output features.
      const std::string_view labels = instruction.attrs.find("dim_labels").value_or("");
      const Shape& filter = module.operand(instruction, 1).shape;
      const size_t features = labels.substr(labels.find('_') + 1).find('o');
      return features < filter.dims.size() ? share(1, filter.elementCount(), filter.dims[features])
                                           : 1;
    }
    default: return 1;
  }
}

// The positions at which a kernel evaluates it. The results of a variadic op share theirs.
int64_t positions(const Shape& shape) {
  return shape.isTuple() && !shape.elements.empty() ? positions(shape.elements.front())
                                                    : shape.elementCount();
}

// How often `evaluations` elements of the instruction ask for an element of one operand.
int64_t readsOf(const Module& module, const Instruction& instruction, size_t number,
                int64_t evaluations) {
  const int64_t size = positions(module.operand(instruction, number).shape);
  switch (instruction.op) {
    case Op::Reduce:
    case Op::ReduceWindow:
      if (number >= instruction.operands.size() / 2) return evaluations;
      [[fallthrough]];
    case Op::Dot:
    case Op::Convolution:
      return saturatingMultiply(evaluations, termsPerElement(module, instruction));
    case Op::Concatenate: return share(evaluations, size, positions(instruction.shape));
    case Op::Pad:
      return number == 0
                 ? std::min(evaluations, share(evaluations, size, positions(instruction.shape)))
                 : evaluations;
    default:
      const OpKind kind = facts(instruction.op).kind;
      const bool oneEach = kind == OpKind::Elementwise || kind == OpKind::Broadcast ||
                           kind == OpKind::Reindex || kind == OpKind::Tuple;
      return oneEach ? evaluations : share(evaluations, size, positions(instruction.shape));
  }
}

void addFlops(const Module& module, const Instruction& instruction, int64_t evaluations,
              KernelCost& cost) {
  const int64_t terms = saturatingMultiply(evaluations, termsPerElement(module, instruction));
  const int64_t flops = saturatingMultiply(terms, facts(instruction.op).flops);
  cost.flops = saturatingAdd(cost.flops, flops);
  // An f32 product is computed in true f32, which the matrix units do not offer.
  if (facts(instruction.op).kind == OpKind::Contraction &&
      bitWidth(module.operand(instruction, 0).shape.type) <= 16)
    cost.matrixFlops = saturatingAdd(cost.matrixFlops, flops);
}

// The indices at which a fused instruction is asked for. Requests with one source are for the
// same elements at the same time, and so are computed once.
class Demand {
 public:
  // The kernel's own loop over this many positions, which its outputs and reductions share.
  static int64_t loopSource(int64_t size) { return -1 - size; }

  void add(int64_t source, int64_t count) {
    if (const auto same = std::ranges::find(requests_, source, &Request::source);
        same != requests_.end()) {
      same->count = std::max(same->count, count);
    } else if (requests_.size() < kMaxSources) {
      requests_.push_back({source, count});
    } else {
      requests_.back().count = saturatingAdd(requests_.back().count, count);
    }
  }

  void add(const Demand& other) {
    for (const Request& request : other.requests_) add(request.source, request.count);
  }

  int64_t total() const {
    int64_t sum = 0;
    for (const Request& request : requests_) sum = saturatingAdd(sum, request.count);
    return sum;
  }

 private:
  // Bounds the work per instruction. Further sources are counted, but no longer recognised.
  static constexpr size_t kMaxSources = 32;
  struct Request {
    int64_t source, count;
  };
  std::vector<Request> requests_;
};

void addFusionWork(const Module& module, const Instruction& fusion, KernelCost& cost) {
  std::unordered_map<InstrId, Demand> demands;
  for (const InstrId output : kernelOutputs(module, fusion)) {
    const int64_t size = positions(module[output].shape);
    demands[output].add(Demand::loopSource(size), size);
  }
  const std::vector<InstrId> order = postOrder(module, fusion.callees[0]);
  for (auto id = order.rbegin(); id != order.rend(); ++id) {
    const Instruction& member = module[*id];
    const Demand& demand = demands[*id];
    const int64_t evaluations =
        isComputedOnce(module, member) ? positions(member.shape) : demand.total();
    if (member.op == Op::Parameter) cost.operandReads[member.attrs.number] = evaluations;
    addFlops(module, member, evaluations, cost);
    const OpKind kind = facts(member.op).kind;
    const bool sameIndex = kind == OpKind::Elementwise || kind == OpKind::Tuple ||
                           member.op == Op::Bitcast || member.op == Op::Reshape;
    const bool drivesLoop = member.op == Op::Reduce && evaluations == positions(member.shape);
    for (size_t number = 0; number < member.operands.size(); ++number) {
      Demand& next = demands[member.operands[number]];
      const int64_t reads = readsOf(module, member, number, evaluations);
      if (sameIndex)
        next.add(demand);
      else
        next.add(drivesLoop ? Demand::loopSource(reads) : static_cast<int64_t>(*id), reads);
    }
  }
}

bool runsCallees(const Instruction& instruction) {
  return facts(instruction.op).kind == OpKind::Control;
}

void collectLaunches(const Module& module, CompId computation, std::vector<bool>& seen,
                     std::vector<InstrId>& launches) {
  if (seen[indexOf(computation)]) return;
  seen[indexOf(computation)] = true;
  for (const InstrId id : module[computation].instructions) {
    if (isLaunch(module[id])) launches.push_back(id);
    if (runsCallees(module[id]))
      for (const CompId callee : module[id].callees)
        collectLaunches(module, callee, seen, launches);
  }
}

const ModuleSummary& summarizeWork(const Module& module, CompId computation, const Device& device,
                                   std::unordered_map<CompId, ModuleSummary>& known) {
  if (const auto found = known.find(computation); found != known.end()) return found->second;
  ModuleSummary total;
  const auto add = [&total](const ModuleSummary& part) {
    total.kernels = saturatingAdd(total.kernels, part.kernels);
    total.trafficBytes = saturatingAdd(total.trafficBytes, part.trafficBytes);
    total.estimateUs += part.estimateUs;
  };
  for (const InstrId id : module[computation].instructions) {
    if (isLaunch(module[id])) {
      const KernelCost cost = kernelCost(module, module[id]);
      add({.kernels = 1, .trafficBytes = cost.bytes(), .estimateUs = estimateUs(cost, device)});
    }
    if (runsCallees(module[id]))
      for (const CompId callee : module[id].callees)
        add(summarizeWork(module, callee, device, known));
  }
  return known[computation] = total;
}

}  // namespace

bool isLaunch(const Instruction& instruction) {
  const Op op = instruction.op;
  return op != Op::Parameter && op != Op::Constant && op != Op::AfterAll && op != Op::AsyncUpdate &&
         !instruction.opcode().ends_with("-done") && !forwardsBuffers(instruction) &&
         !runsCallees(instruction);
}

int64_t KernelCost::bytes() const { return saturatingAdd(bytesRead, bytesWritten); }

KernelCost kernelCost(const Module& module, const Instruction& instruction) {
  KernelCost cost{.bytesWritten = instruction.shape.byteSize()};
  cost.operandReads.resize(instruction.operands.size());
  if (instruction.op == Op::Fusion) {
    addFusionWork(module, instruction, cost);
  } else {
    const int64_t evaluations = positions(instruction.shape);
    addFlops(module, instruction, evaluations, cost);
    for (size_t number = 0; number < instruction.operands.size(); ++number)
      cost.operandReads[number] = readsOf(module, instruction, number, evaluations);
  }

  std::unordered_map<InstrId, int64_t> reads;
  for (size_t number = 0; number < instruction.operands.size(); ++number) {
    int64_t& sum = reads[instruction.operands[number]];
    sum = saturatingAdd(sum, cost.operandReads[number]);
  }
  for (const auto& [operand, count] : reads) {
    const Shape& shape = module[operand].shape;
    const int64_t bytes = shape.isArray() && count < shape.elementCount()
                              ? count * byteWidth(shape.type)
                              : shape.byteSize();
    cost.bytesRead = saturatingAdd(cost.bytesRead, bytes);
  }
  return cost;
}

double estimateUs(const KernelCost& cost, const Device& device) {
  const double moving = static_cast<double>(cost.bytes()) / device.bytesPerSecond;
  const double computing =
      static_cast<double>(cost.flops - cost.matrixFlops) / device.flopsPerSecond +
      static_cast<double>(cost.matrixFlops) / device.matrixFlopsPerSecond;
  return device.launchUs + 1e6 * std::max(moving, computing);
}

std::vector<InstrId> findLaunches(const Module& module) {
  std::vector<bool> seen(module.computationLimit());
  std::vector<InstrId> launches;
  collectLaunches(module, module.header.entry, seen, launches);
  return launches;
}

ModuleSummary summarize(const Module& module, const Device& device) {
  std::unordered_map<CompId, ModuleSummary> known;
  ModuleSummary summary = summarizeWork(module, module.header.entry, device, known);
  summary.instructions = module.instructionCount();
  summary.peakBytes = profileMemory(module, module.header.entry).peakBytes;
  return summary;
}

}  // namespace hloscope
