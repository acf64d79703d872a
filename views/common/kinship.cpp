#include "views/common/kinship.h"

#include <algorithm>
#include <array>
#include <deque>
#include <unordered_map>

#include "core/ir/hashing.h"
#include "core/timeline/lineage.h"

namespace hloscope::views {
namespace {

// One of the two modules, with the forebear of each instruction in the common one.
struct Descendant {
  Descendant(const Position& position, size_t common)
      : module(*position.step().module),
        fusions(findFusions(module)),
        partners(module.idLimit(), InstrId::None) {
    const std::vector<StepPtr>& steps = position.branch->steps;
    std::vector<LineageLink> lineage;
    for (size_t index = common + 1; index <= position.index; ++index)
      lineage.insert(lineage.end(), steps[index]->lineage.begin(), steps[index]->lineage.end());
    forebears = diffModules(*steps[common]->module, module, lineage).origins;
    for (const CompId computation : module.computations())
      for (const InstrId id : module[computation].instructions) order.push_back(id);
  }

  InstrId fusionAround(const Instruction& member) const { return fusions[indexOf(member.parent)]; }

  // What fusion puts around the work, and so differs whenever the kernels do.
  bool isWrapping(const Instruction& instruction) const {
    if (instruction.op == Op::Fusion) return true;
    if (instruction.op == Op::GetTupleElement)
      return module.operand(instruction, 0).op == Op::Fusion;
    return fusionAround(instruction) != InstrId::None &&
           (instruction.op == Op::Parameter || instruction.op == Op::Tuple);
  }

  const Module& module;
  std::vector<InstrId> fusions, partners, forebears, order;
};

class Pairing {
 public:
  Pairing(Descendant before, Descendant after) : a_(std::move(before)), b_(std::move(after)) {}

  ModuleDiff run() {
    // A producer that was copied into several kernels is told apart by its neighbours there.
    pairBy([&](const Descendant& side, const Instruction& x) {
      return side.isWrapping(x) ? 0
                                : mixHash(work(side, x), work(side, side.module.root(x.parent)));
    });
    pairBy([&](const Descendant& side, const Instruction& x) {
      return side.isWrapping(x) ? 0 : work(side, x);
    });
    pairFusions();
    pairBy([&](const Descendant& side, const Instruction& x) {
      return x.op == Op::GetTupleElement ? wrapping(side, x, x.operands[0], x.attrs.number) : 0;
    });
    pairBy([&](const Descendant& side, const Instruction& x) -> uint64_t {
      const InstrId fusion = side.fusionAround(x);
      if (fusion == InstrId::None || !side.isWrapping(x)) return 0;
      if (x.op != Op::Parameter) return wrapping(side, x, fusion, 0);
      const InstrId read = idAfter(side, side.module[fusion].operands[x.attrs.number]);
      return wrapping(side, x, fusion, static_cast<int64_t>(read));
    });
    return {.befores = b_.partners, .afters = a_.partners, .origins = findOrigins()};
  }

 private:
  using Key = std::function<uint64_t(const Descendant&, const Instruction&)>;  // 0 for none

  static uint64_t work(const Descendant& side, const Instruction& instruction) {
    return mixHash(mixHash(1, indexOf(side.forebears[indexOf(instruction.id)])),
                   static_cast<uint64_t>(instruction.op));
  }

  InstrId idAfter(const Descendant& side, InstrId id) const {
    const InstrId partner = side.partners[indexOf(id)];
    return &side == &a_ || partner == InstrId::None ? partner : id;
  }

  uint64_t wrapping(const Descendant& side, const Instruction& instruction, InstrId fusion,
                    int64_t detail) const {
    const InstrId anchor = idAfter(side, fusion);
    if (anchor == InstrId::None) return 0;
    return mixHash(mixHash(mixHash(1, indexOf(anchor)), static_cast<uint64_t>(instruction.op)),
                   detail);
  }

  void pair(InstrId was, InstrId is) {
    if (a_.partners[indexOf(was)] != InstrId::None || b_.partners[indexOf(is)] != InstrId::None)
      return;
    a_.partners[indexOf(was)] = is;
    b_.partners[indexOf(is)] = was;
  }

  // Those with equal keys, in listed order.
  void pairBy(const Key& key) {
    std::unordered_map<uint64_t, std::deque<InstrId>> open;
    for (const InstrId id : a_.order)
      if (a_.partners[indexOf(id)] == InstrId::None) open[key(a_, a_.module[id])].push_back(id);
    open.erase(0);
    for (const InstrId id : b_.order) {
      if (b_.partners[indexOf(id)] != InstrId::None) continue;
      const auto alike = open.find(key(b_, b_.module[id]));
      if (alike == open.end() || alike->second.empty()) continue;
      pair(alike->second.front(), id);
      alike->second.pop_front();
    }
  }

  // By their results first, and then by any other work that they share.
  void pairFusions() {
    for (const bool rootsOnly : {true, false})
      for (auto id = b_.order.rbegin(); id != b_.order.rend(); ++id) {
        const Instruction& member = b_.module[*id];
        const InstrId partner = b_.partners[indexOf(*id)];
        if (partner == InstrId::None) continue;
        const Instruction& old = a_.module[partner];
        const InstrId was = a_.fusionAround(old), is = b_.fusionAround(member);
        const bool roots =
            a_.module[old.parent].root == partner && b_.module[member.parent].root == *id;
        if (was != InstrId::None && is != InstrId::None && (roots || !rootsOnly)) pair(was, is);
      }
  }

  // A further copy of some work comes from one in the same kernel, or else from the first.
  std::vector<InstrId> findOrigins() const {
    const auto keysOf = [&](const Descendant& side, const Instruction& x) {
      const InstrId fusion = side.fusionAround(x);
      const InstrId kernel = fusion == InstrId::None ? fusion : idAfter(side, fusion);
      return std::array{mixHash(work(side, x), indexOf(kernel)), work(side, x)};
    };
    std::unordered_map<uint64_t, InstrId> doers;
    for (const InstrId id : a_.order)
      if (!a_.isWrapping(a_.module[id]))
        for (const uint64_t key : keysOf(a_, a_.module[id])) doers.try_emplace(key, id);
    std::vector<InstrId> origins = b_.partners;
    for (const InstrId id : b_.order)
      for (const uint64_t key : keysOf(b_, b_.module[id]))
        if (const auto doer = doers.find(key);
            origins[indexOf(id)] == InstrId::None && doer != doers.end())
          origins[indexOf(id)] = doer->second;
    return origins;
  }

  Descendant a_, b_;
};

}  // namespace

std::optional<ModuleDiff> pairByAncestry(const Position& before, const Position& after) {
  const std::span others(before.branch->steps.data(), before.index + 1);
  for (size_t index = after.index + 1; index-- > 0;) {
    const auto common = std::ranges::find(others, after.branch->steps[index]->module,
                                          [](const StepPtr& step) { return step->module; });
    if (common != others.end())
      return Pairing({before, static_cast<size_t>(common - others.begin())}, {after, index}).run();
  }
  return std::nullopt;
}

}  // namespace hloscope::views
