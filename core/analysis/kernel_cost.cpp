// Prices a kernel by following its outputs' demand back to its inputs.

#include <algorithm>
#include <unordered_map>

#include "core/analysis/aliasing.h"
#include "core/analysis/cost.h"
#include "core/analysis/kernel_shape.h"
#include "core/analysis/operation_work.h"
#include "core/ir/behind_bitcasts.h"
#include "core/support/saturating.h"

namespace hloscope {
namespace {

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

  int64_t sources() const { return std::ssize(requests_); }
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

void grow(int64_t& total, int64_t amount) { total = saturatingAdd(total, amount); }

class Pricer {
 public:
  // With a `fusion`, the members are its body, whose parameters stand for its operands.
  Pricer(const Module& module, std::span<const InstrId> members, const Instruction* fusion)
      : module_(module), members_(members), fusion_(fusion) {
    if (fusion != nullptr) cost_.operandReads.resize(fusion->operands.size());
  }

  KernelCost price(const KernelShape& shape) {
    if (shape.parts.empty()) addPart(shape);
    for (const KernelShape& part : shape.parts) addPart(part);
    return std::move(cost_);
  }

 private:
  InstrId outside(InstrId input) const {
    input = behindBitcasts(module_, input);
    const bool standsIn = fusion_ != nullptr && module_[input].op == Op::Parameter;
    return standsIn ? fusion_->operands[module_[input].attrs.number] : input;
  }

  void addPart(const KernelShape& part) {
    demands_.clear();
    for (const InstrId output : part.outputs) {
      const int64_t size = positionsOf(module_[output].shape);
      demands_[output].add(Demand::loopSource(size), size);
      grow(cost_.bytesWritten, module_[output].shape.byteSize());
    }
    std::unordered_map<InstrId, int64_t> reads;
    for (auto id = members_.rbegin(); id != members_.rend(); ++id) {
      auto node = demands_.extract(*id);
      if (node.empty()) continue;
      const Instruction& member = module_[*id];
      if (member.op != Op::Parameter) {
        addMember(member, node.mapped(), part);
      } else {
        grow(cost_.operandReads[member.attrs.number], node.mapped().total());
        grow(reads[fusion_->operands[member.attrs.number]], node.mapped().total());
      }
    }
    for (const auto& [input, demand] : demands_) grow(reads[input], demand.total());
    for (const auto& [input, count] : reads) {
      const Shape& shape = module_[input].shape;
      if (shape.elementCount() > 1) grow(cost_.loads, count);
      grow(cost_.bytesRead, shape.isArray() && count < shape.elementCount()
                                ? count * byteWidth(shape.type)
                                : shape.byteSize());
    }
    if (part.kind == KernelKind::RowFusion) cost_.blocks = std::min(cost_.blocks, part.form.kept);
  }

  // Whether it writes only its patch. A scatter that may not do so copies its target first.
  bool accountForPatch(const Instruction& member, const KernelShape& part) {
    if ((part.kind != KernelKind::InPlaceUpdate && part.kind != KernelKind::Scatter) ||
        std::ranges::count(part.heroes, member.id) == 0)
      return false;
    if (!isReadOnly(module_, outside(member.operands[0]))) {
      cost_.bytesWritten -= member.shape.byteSize() - patchBytes(module_, member);
      return true;
    }
    if (member.op == Op::Scatter) {
      grow(cost_.bytesRead, member.shape.byteSize());
      grow(cost_.bytesWritten, patchBytes(module_, member));
    }
    return false;
  }

  void addMember(const Instruction& member, const Demand& demand, const KernelShape& part) {
    const int64_t size = positionsOf(member.shape);
    const bool oncePerRow = part.kind == KernelKind::RowFusion && size == part.form.kept;
    const bool once = oncePerRow || isComputedOnce(module_, member);
    const int64_t evaluations = once ? size : demand.total();
    const int64_t flops = countFlops(module_, member, evaluations);
    grow(cost_.flops, flops);
    if (usesMatrixUnits(module_, member)) grow(cost_.matrixFlops, flops);
    if (flops > 0 && size > 1) cost_.codeCopies = std::max(cost_.codeCopies, demand.sources());

    const bool skipsTarget = accountForPatch(member, part) && member.op == Op::DynamicUpdateSlice;
    const OpKind kind = facts(member.op).kind;
    const bool sameIndex = !once && (kind == OpKind::Elementwise || kind == OpKind::Tuple ||
                                     member.op == Op::Bitcast || member.op == Op::Reshape);
    const bool drivesLoop = once || (member.op == Op::Reduce && evaluations == size);
    for (size_t number = skipsTarget ? 1 : 0; number < member.operands.size(); ++number) {
      Demand& next = demands_[member.operands[number]];
      const int64_t reads = countReads(module_, member, number, evaluations);
      if (sameIndex)
        next.add(demand);
      else
        next.add(drivesLoop ? Demand::loopSource(reads) : static_cast<int64_t>(member.id), reads);
    }
  }

  const Module& module_;
  std::span<const InstrId> members_;
  const Instruction* fusion_;
  std::unordered_map<InstrId, Demand> demands_;  // on what the walk has yet to reach
  KernelCost cost_;
};

}  // namespace

int64_t KernelCost::bytes() const { return saturatingAdd(bytesRead, bytesWritten); }

KernelCost kernelCost(const Module& module, const Instruction& instruction) {
  return kernelCost(module, instruction, classifyKernel(module, instruction));
}

KernelCost kernelCost(const Module& module, const Instruction& instruction,
                      const KernelShape& shape) {
  if (instruction.op == Op::Fusion)
    return Pricer(module, listedOrder(module, instruction.callees[0]), &instruction).price(shape);
  if (shape.kind == KernelKind::None) return {};
  KernelCost cost = membersCost(module, {&instruction.id, 1}, shape);
  for (size_t number = 0; number < instruction.operands.size(); ++number)
    cost.operandReads.push_back(
        countReads(module, instruction, number, positionsOf(instruction.shape)));
  return cost;
}

KernelCost membersCost(const Module& module, std::span<const InstrId> members,
                       const KernelShape& shape) {
  return Pricer(module, members, nullptr).price(shape);
}

double estimateUs(const KernelCost& cost, const Device& device) {
  const double moving = static_cast<double>(cost.bytes()) / device.bytesPerSecond;
  const double computing =
      static_cast<double>(cost.flops - cost.matrixFlops) / device.flopsPerSecond +
      static_cast<double>(cost.matrixFlops) / device.matrixFlopsPerSecond;
  const double idling = std::max(1.0, device.cores / static_cast<double>(cost.blocks));
  return device.launchUs + 1e6 * std::max(moving, computing) * idling;
}

}  // namespace hloscope
