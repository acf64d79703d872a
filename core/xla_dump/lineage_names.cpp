#include "core/xla_dump/lineage_names.h"

#include <algorithm>
#include <unordered_map>

#include "core/ir/name_table.h"

namespace hloscope::xla {
namespace {

class Pairing {
 public:
  Pairing(const Module& before, const Module& after)
      : before_(before),
        after_(after),
        found_{std::vector(before.idLimit(), InstrId::None),
               std::vector(after.idLimit(), InstrId::None)} {}

  void byPosition() {
    std::vector<bool> seen(after_.computationLimit());
    std::vector<std::pair<CompId, CompId>> pending = sameNamedComputations();
    pending.emplace_back(before_.header.entry, after_.header.entry);
    while (!pending.empty()) {
      const auto [was, is] = pending.back();
      pending.pop_back();
      if (seen[indexOf(is)] || !linesUp(before_[was], after_[is])) continue;
      seen[indexOf(is)] = true;
      for (size_t at = 0; at < after_[is].instructions.size(); ++at) {
        const Instruction &old = before_[before_[was].instructions[at]],
                          &now = after_[after_[is].instructions[at]];
        offer(old.id, now.id);
        for (size_t slot = 0; slot < now.callees.size(); ++slot)
          pending.emplace_back(old.callees[slot], now.callees[slot]);
      }
    }
  }

  void byName() {
    for (const auto& [was, is] : sameNamedComputations()) {
      const std::vector<InstrId>&old = before_[was].instructions, &now = after_[is].instructions;
      // Most lines stay where they are, and those need no table.
      size_t at = 0;
      for (; at < std::min(old.size(), now.size()); ++at) {
        if (before_[old[at]].name != after_[now[at]].name) break;
        offer(old[at], now[at]);
      }
      byName(std::span(old).subspan(at), std::span(now).subspan(at));
    }
    byName(leftOver(before_, found_.afters), leftOver(after_, found_.befores));
  }

  Namesakes take() { return std::move(found_); }

 private:
  std::vector<std::pair<CompId, CompId>> sameNamedComputations() const {
    std::unordered_map<std::string_view, CompId> old;
    for (size_t index = 0; index < before_.computationLimit(); ++index)
      if (const auto id = static_cast<CompId>(index); before_.contains(id))
        old.emplace(before_[id].name, id);
    std::vector<std::pair<CompId, CompId>> pairs;
    for (size_t index = 0; index < after_.computationLimit(); ++index)
      if (const auto id = static_cast<CompId>(index); after_.contains(id))
        if (const auto was = old.find(after_[id].name); was != old.end())
          pairs.emplace_back(was->second, id);
    return pairs;
  }

  bool linesUp(const Computation& was, const Computation& is) const {
    return std::ranges::equal(was.instructions, is.instructions, [&](InstrId x, InstrId y) {
      const Instruction &old = before_[x], &now = after_[y];
      return old.op == now.op && old.shape == now.shape &&
             old.operands.size() == now.operands.size() && old.callees.size() == now.callees.size();
    });
  }

  static std::vector<InstrId> leftOver(const Module& module, const std::vector<InstrId>& partners) {
    std::vector<InstrId> ids;
    for (size_t index = 0; index < partners.size(); ++index)
      if (const auto id = static_cast<InstrId>(index);
          partners[index] == InstrId::None && module.contains(id))
        ids.push_back(id);
    return ids;
  }

  void byName(std::span<const InstrId> old, std::span<const InstrId> now) {
    if (old.empty() || now.empty()) return;
    NameTable table(old.size());
    for (const InstrId id : old) table.insert(before_[id].name, id);
    for (const InstrId id : now)
      if (const InstrId was = table.find(after_[id].name); was != InstrId::None) offer(was, id);
  }

  void offer(InstrId was, InstrId is) {
    InstrId &after = found_.afters[indexOf(was)], &before = found_.befores[indexOf(is)];
    if (after != InstrId::None || before != InstrId::None ||
        before_[was].opcode() != after_[is].opcode())
      return;
    after = is;
    before = was;
    ++found_.count;
  }

  const Module& before_;
  const Module& after_;
  Namesakes found_;
};

}  // namespace

Namesakes findNamesakes(const Module& before, const Module& after, bool renamed) {
  Pairing pairing(before, after);
  if (renamed) pairing.byPosition();
  pairing.byName();
  return pairing.take();
}

std::string_view stemOf(std::string_view name) { return name.substr(0, name.find('.')); }

std::string_view placeOf(const Instruction& instruction) {
  if (!instruction.metadata) return {};
  const std::string_view text = *instruction.metadata;
  const std::string_view place = text.substr(0, text.rfind("scheduling_name="));
  return place.substr(0, place.find_last_not_of(' ') + 1);
}

}  // namespace hloscope::xla
