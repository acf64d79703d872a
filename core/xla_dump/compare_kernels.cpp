#include <algorithm>
#include <array>
#include <deque>
#include <unordered_map>

#include "core/analysis/cost.h"
#include "core/analysis/kernel_shape.h"
#include "core/analysis/source_lines.h"
#include "core/ir/hashing.h"
#include "core/timeline/fusion_diff.h"
#include "core/xla_dump/compare.h"
#include "core/xla_dump/lineage_flow.h"

namespace hloscope::xla {
namespace {

using Kind = KernelPair::Kind;

struct Kernel {
  InstrId id;
  std::vector<uint64_t> results;  // what each computes from the program's parameters
  uint64_t structure = 0;         // of its own operations and shapes
  uint64_t source = 0;            // of its line numbers, since the two files may differ in name
  bool marked = false;            // as a recomputation, by JAX or by XLA
  InstrId repeats = InstrId::None;
  const Kernel* partner = nullptr;

  bool recomputes() const { return marked || repeats != InstrId::None; }
  uint64_t allResults() const {
    uint64_t sum = 0;
    for (const uint64_t result : results) sum += result;
    return sum;
  }
};

// A sum, since the order in a body means nothing. Tuning and numbering are in backend_config.
uint64_t hashStructure(const Module& module, InstrId kernel) {
  uint64_t sum = 0;
  for (const InstrId member : kernelMembers(module, kernel)) {
    Instruction plain{
        .op = module[member].op, .shape = module[member].shape, .attrs = module[member].attrs};
    std::erase_if(plain.attrs.other, [](const RawAttribute& each) {
      return each.key == "backend_config" || each.key == "frontend_attributes";
    });
    if (plain.op != Op::Bitcast && plain.op != Op::Constant) sum += hashOperation(plain);
  }
  return sum;
}

bool isMarkedAsRecomputed(const Instruction& instruction) {
  return instruction.name.find(".remat") != std::string::npos ||
         instruction.metadataField("op_name").value_or("").find("rematted_computation") !=
             std::string::npos;
}

std::vector<Kernel> describeKernels(const Module& module) {
  const std::vector closed(module.idLimit(), InstrId::None);
  Flow flow(module, closed);
  for (NodeId node = 0; node < flow.size(); ++node) flow.hash(node);
  const SourceLines source(module);
  std::vector<Kernel> kernels;
  std::unordered_map<uint64_t, InstrId> firstToGive;
  for (const InstrId id : findLaunches(module)) {
    Kernel& kernel = kernels.emplace_back(Kernel{.id = id});
    kernel.structure = hashStructure(module, id);
    for (const SourceLine& line : source.linesOf(module[id]))
      kernel.source = mixHash(kernel.source, line.line);
    const std::vector<InstrId> outputs = kernelOutputs(module, module[id]);
    for (const InstrId output : outputs) kernel.results.push_back(flow[flow.first(output)].work);
    kernel.marked =
        isMarkedAsRecomputed(module[id]) || std::ranges::all_of(outputs, [&](InstrId output) {
          return isMarkedAsRecomputed(module[output]);
        });
    // A copy has the values of what it copies, and computes nothing again.
    if (module[id].operands.empty() ||
        std::ranges::all_of(kernelMembers(module, id),
                            [&](InstrId member) { return flow.onlyMoves(flow.first(member)); }))
      continue;
    const uint64_t key =
        mixHash(mixHash(kernel.allResults(), kernel.structure), indexOf(module[id].parent));
    if (const InstrId first = firstToGive.emplace(key, id).first->second; first != id)
      kernel.repeats = first;
  }
  return kernels;
}

using Keys = std::vector<uint64_t> (*)(const Kernel&);

// Kernels that share a key are paired in order, and a recomputation only with its like.
void pairBy(Keys keysOf, std::vector<Kernel>& before, std::vector<Kernel>& after) {
  std::unordered_map<uint64_t, std::deque<Kernel*>> open;
  for (Kernel& was : before)
    if (was.partner == nullptr)
      for (const uint64_t key : keysOf(was)) open[mixHash(key, was.recomputes())].push_back(&was);
  for (Kernel& is : after)
    for (const uint64_t key : keysOf(is)) {
      std::deque<Kernel*>& alike = open[mixHash(key, is.recomputes())];
      while (!alike.empty() && alike.front()->partner != nullptr) alike.pop_front();
      if (is.partner != nullptr || alike.empty()) continue;
      is.partner = alike.front();
      alike.front()->partner = &is;
    }
}

// From the surest evidence to the weakest.
constexpr std::array<Keys, 5> kEvidence{
    [](const Kernel& k) { return std::vector{mixHash(k.allResults(), k.structure)}; },
    [](const Kernel& k) { return k.results; },
    [](const Kernel& k) { return std::vector{mixHash(k.structure, k.source)}; },
    [](const Kernel& k) { return std::vector{k.structure}; },
    [](const Kernel& k) {
      return k.source == 0 ? std::vector<uint64_t>() : std::vector{k.source};
    }};

}  // namespace

std::string_view spelling(Kind kind) {
  constexpr std::array kSpellings{"same",  "changed",    "removed",
                                  "added", "recomputed", "not-recomputed"};
  return kSpellings[static_cast<size_t>(kind)];
}

bool isMatrixProduct(const Module& module, InstrId launch) {
  return std::ranges::any_of(kernelMembers(module, launch), [&](InstrId id) {
    const Instruction& member = module[id];
    const std::string_view target = member.attrs.find("custom_call_target").value_or("");
    return (facts(member.op).kind == OpKind::Contraction && member.op != Op::Convolution) ||
           target.find("gemm") != target.npos || target.find("matmul") != target.npos ||
           (id != launch && member.op == Op::Fusion && isMatrixProduct(module, id));
  });
}

std::vector<KernelPair> pairKernels(const Module& before, const Module& after) {
  std::vector<Kernel> old = describeKernels(before), now = describeKernels(after);
  for (const Keys keys : kEvidence) pairBy(keys, old, now);
  std::vector<KernelPair> pairs;
  for (const Kernel& is : now) {
    if (is.partner != nullptr)
      pairs.push_back({is.partner->structure == is.structure ? Kind::Same : Kind::Changed,
                       is.partner->id, is.id});
    else
      pairs.push_back(
          {is.recomputes() ? Kind::Recomputed : Kind::Added, InstrId::None, is.id, is.repeats});
  }
  for (const Kernel& was : old)
    if (was.partner == nullptr)
      pairs.push_back({was.recomputes() ? Kind::NotRecomputed : Kind::Removed, was.id,
                       InstrId::None, was.repeats});
  return pairs;
}

}  // namespace hloscope::xla
