#include "gpu/compile/memory_map.h"

#include <algorithm>

#include "core/support/saturating.h"

namespace hloscope::gpu {

MemoryMap::MemoryMap(const Module& module, Plan& plan)
    : module_(module),
      plan_(plan),
      profile_(profileMemory(module, module.header.entry)),
      assignment_(assignBuffers(profile_)) {
  plan_.memoryBytes = assignment_.arenaBytes;
}

Region MemoryMap::reserve(int64_t bytes) {
  const int64_t offset =
      saturatingAdd(plan_.memoryBytes, kBufferAlignment - 1) / kBufferAlignment * kBufferAlignment;
  plan_.memoryBytes = saturatingAdd(offset, bytes);
  return {offset, bytes};
}

Region MemoryMap::scratch(int64_t bytes) {
  auto fits = std::find_if(scratch_.begin() + static_cast<int64_t>(scratchInUse_), scratch_.end(),
                           [&](const Region& region) { return region.bytes >= bytes; });
  if (fits == scratch_.end()) fits = scratch_.insert(fits, reserve(bytes));
  std::swap(*fits, scratch_[scratchInUse_]);
  return {scratch_[scratchInUse_++].offset, bytes};
}

Region MemoryMap::fixedRegion(ValueRef value) {
  if (const auto known = fixed_.find(value); known != fixed_.end()) return known->second;
  const Instruction& instruction = module_[value.id];
  const Shape& shape = leafOf(module_, value);
  const Region region = fixed_[value] = reserve(shape.byteSize());
  if (instruction.op != Op::Constant) return region;
  // An elided constant has no literal, and stays zero.
  std::string data(region.bytes, '\0');
  if (instruction.attrs.literal) {
    Literal literal = *leaves(*instruction.attrs.literal)[value.leaf];
    literal.setLayouts(shape);
    literal.toMemory(std::as_writable_bytes(std::span(data)));
  }
  plan_.constants.push_back({region.offset, std::move(data)});
  return region;
}

// Before layout assignment, a tuple may declare other layouts than its elements have.
const Shape& MemoryMap::storedShape(ValueRef value) const {
  while (forwardsBuffers(module_[value.id]) && module_[value.id].op != Op::Bitcast)
    value = forwardedFrom(module_, value);
  return leafOf(module_, value);
}

Stored MemoryMap::find(ValueRef value) {
  if (module_[value.id].op == Op::Constant) return {fixedRegion(value), storedShape(value)};
  const int64_t index = profile_.held.at(value.id)[value.leaf];
  const Buffer& buffer = profile_.buffers[index];
  return {buffer.fixed ? fixedRegion({buffer.definer, buffer.leaf})
                       : Region{assignment_.offsets[index], buffer.bytes},
          storedShape(value)};
}

}  // namespace hloscope::gpu
