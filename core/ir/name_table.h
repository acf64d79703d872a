#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "core/ir/instruction.h"

namespace hloscope {

// The instructions of one computation by name. It is one flat array because the nodes of a
// std::unordered_map took a third of the time to open a large module. Names are not copied.
class NameTable {
 public:
  InstrId find(std::string_view name) const { return slots_[position(name, hashOf(name))].id; }

  // Gives the id that holds the name afterwards, which is another one if it was taken.
  InstrId insert(std::string_view name, InstrId id) {
    if (2 * ++count_ > slots_.size())
      for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size())))
        if (slot.id != InstrId::None) slots_[position(slot.name, slot.hash)] = slot;
    const uint32_t hash = hashOf(name);
    Slot& slot = slots_[position(name, hash)];
    if (slot.id == InstrId::None) slot = {name, hash, id};
    return slot.id;
  }

 private:
  struct Slot {
    std::string_view name;
    uint32_t hash = 0;
    InstrId id = InstrId::None;
  };

  static uint32_t hashOf(std::string_view name) { return std::hash<std::string_view>()(name); }

  // Of the name, or else of the empty slot where it belongs.
  size_t position(std::string_view name, uint32_t hash) const {
    const size_t mask = slots_.size() - 1;
    size_t at = hash & mask;
    while (slots_[at].id != InstrId::None && (slots_[at].hash != hash || slots_[at].name != name))
      at = (at + 1) & mask;
    return at;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);  // a power of two, at most half full
  size_t count_ = 0;
};

}  // namespace hloscope
