#include "passes/equivalence.h"

#include <algorithm>
#include <string_view>

namespace hloscope {

uint64_t mixHash(uint64_t seed, uint64_t value) {
  // The finaliser of SplitMix64.
  uint64_t bits = seed * 0x9e3779b97f4a7c15 + value + 1;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

uint64_t hashOperation(const Instruction& instruction) {
  const Attributes& attrs = instruction.attrs;
  auto hash = static_cast<uint64_t>(instruction.op);
  const auto add = [&](std::initializer_list<int64_t> values) {
    for (const int64_t value : values) hash = mixHash(hash, value);
  };
  const auto addText = [&](std::string_view text) {
    hash = mixHash(hash, std::hash<std::string_view>()(text));
  };
  add({static_cast<int64_t>(instruction.shape.type), attrs.number});
  for (const Dims* list : {&instruction.shape.dims, &instruction.shape.layout, &attrs.dimensions})
    for (const int64_t value : *list) add({value});
  for (const SliceDim& dim : attrs.slice) add({dim.start, dim.limit, dim.stride});
  for (const PadDim& dim : attrs.padding) add({dim.low, dim.high, dim.interior});
  for (const RawAttribute& attribute : attrs.other) addText(attribute.text);
  addText(attrs.verbatim);
  if (attrs.literal)
    for (const Literal* leaf : leaves(*attrs.literal))
      addText({reinterpret_cast<const char*>(leaf->bytes().data()), leaf->bytes().size()});
  return hash;
}

bool Equivalence::sameOperation(const Instruction& a, const Instruction& b) {
  // Two elided constants look alike, but nothing says that they are.
  return a.op == b.op && a.operands.size() == b.operands.size() && a.attrs == b.attrs &&
         !a.isElidedConstant() && std::ranges::equal(a.callees, b.callees, [&](CompId x, CompId y) {
           return x == y || representative(x) == representative(y);
         });
}

CompId Equivalence::representative(CompId computation) {
  if (const auto known = representatives_.find(computation); known != representatives_.end())
    return known->second;
  uint64_t hash = 0;
  for (const InstrId id : postOrder(module_, computation))
    hash = mixHash(hash, hashOperation(module_[id]));
  // A copy, because comparing the callees of these may add to the list.
  const std::vector<CompId> candidates = byHash_[hash];
  for (const CompId candidate : candidates)
    if (module_.contains(candidate) && sameContents(candidate, computation))
      return representatives_[computation] = candidate;
  byHash_[hash].push_back(computation);
  return representatives_[computation] = computation;
}

bool Equivalence::sameContents(CompId a, CompId b) {
  std::unordered_map<InstrId, InstrId> twins;
  const auto areTwins = [&](InstrId x, InstrId y) { return twins.at(x) == y; };
  const auto match = [&](InstrId x, InstrId y) {
    twins[x] = y;
    const Instruction &left = module_[x], &right = module_[y];
    return left.shape == right.shape && sameOperation(left, right) &&
           std::ranges::equal(left.operands, right.operands, areTwins) &&
           std::ranges::equal(left.controlPredecessors, right.controlPredecessors, areTwins);
  };
  return std::ranges::equal(postOrder(module_, a), postOrder(module_, b), match) &&
         areTwins(module_[a].root, module_[b].root);
}

}  // namespace hloscope
