#include "views/graph/grouping.h"

#include <fmt/format.h>
#include <algorithm>
#include <climits>
#include <map>
#include <numeric>

#include "views/graph/repeats.h"
#include "views/graph/scopes.h"

namespace hloscope::views {
namespace {

constexpr int kMostBoxes = 160;    // that an open group shows
constexpr int kMostUnscoped = 40;  // a larger group is divided by its scopes, if it has any
constexpr int kLeastScope = 6;     // a smaller scope, such as an einsum's, is no group
constexpr int kMostBetween = 8;    // members that may stand by themselves beside groups
constexpr int kPartSize = 90, kMostParts = 12;
constexpr int kBlocksInRange = 10, kMostBlocks = 16;
constexpr size_t kMostRepeats = 6;  // without a scope, side by side
constexpr const char* kRepeatName = "repeated block";

// A run of one scope's members, or a single member.
struct Item {
  int begin, end;
  int scope = Scopes::kNone;
};

using Items = std::span<const Item>;

bool isScope(const Item& item) { return item.scope != Scopes::kNone; }

uint64_t mixed(uint64_t seed, uint64_t value) {
  return (seed ^ value) * 0x100000001b3 + (seed >> 29);
}

uint64_t mixed(uint64_t seed, const Shape& shape) {
  for (const int64_t dim : shape.dims) seed = mixed(seed, dim);
  return mixed(mixed(seed, static_cast<uint64_t>(shape.type)), shape.elements.size());
}

// What an instruction has in common with its like in another layer.
uint64_t kindOf(const Module& module, const Instruction& instruction) {
  uint64_t kind = mixed(std::hash<std::string_view>()(instruction.opcode()), instruction.shape);
  // A sum, because passes swap the operands of what commutes.
  uint64_t operands = 0;
  for (const InstrId operand : instruction.operands) operands += mixed(1, module[operand].shape);
  for (const CompId callee : instruction.callees)
    kind = mixed(kind, module[callee].instructions.size());
  return mixed(kind, operands);
}

// "layers_12" is "layers_*".
std::string withoutNumbers(const std::string& name) {
  std::string pattern;
  for (const char c : name)
    if (c < '0' || c > '9')
      pattern += c;
    else if (!pattern.ends_with('*'))
      pattern += '*';
  return pattern;
}

// Numbers the groups that have no name, and those that share one.
void nameApart(std::vector<Group>& groups) {
  std::map<std::string, int> uses;
  for (Group& group : groups) {
    const int use = ++uses[group.name];
    if (group.name.empty())
      group.name = fmt::format("part {}", use);
    else if (group.name == kRepeatName)
      group.name += use <= 26 ? fmt::format(" {:c}", 'A' + use - 1) : fmt::format(" {}", use);
    else if (use > 1)
      group.name += fmt::format(" ({})", use);
  }
}

// Replaces the groups by groups of so many of them each.
void bundle(std::vector<Group>& groups, size_t each, const std::function<void(Group&)>& finish) {
  std::vector<Group> bundles;
  for (size_t index = 0; index < groups.size(); ++index) {
    if (index % each == 0) bundles.push_back({.begin = groups[index].begin});
    bundles.back().end = groups[index].end;
    bundles.back().children.push_back(std::move(groups[index]));
  }
  for (Group& group : bundles) finish(group);
  nameApart(bundles);
  groups = std::move(bundles);
}

// Recurses on the depth of scopes, which is limited, and on ranges that at least halve.
class Grouper {
 public:
  Grouper(const Flow& flow, const Comparison& comparison)
      : flow_(flow), scopes_(flow), order_(flow.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    positions_ = order_;
    for (const Member& member : flow.members())
      kinds_.push_back(kindOf(*comparison.side(member.side).module, *member.instruction));
  }

  const std::vector<int>& order() const { return order_; }

  std::vector<Group> divide(int begin, int end, size_t depth) {
    if (end - begin <= kMostUnscoped) return {};
    while (isMostlyOneScope(begin, end, depth)) ++depth;
    gather(begin, end, depth);
    const std::vector<Item> items = itemsOf(begin, end, depth);
    // What follows the last scope, such as an optimiser's update, is a group of its own.
    const auto last = std::find_if(items.rbegin(), items.rend(), isScope);
    if (last == items.rend() || end - last->end <= kMostUnscoped) return arrange(items, depth);
    std::vector<Group> groups = arrange({items.begin(), last.base()}, depth);
    groups.push_back({.kind = Group::Kind::Scope,
                      .name = "after " + scopes_.name(last->scope),
                      .begin = last->end,
                      .end = end,
                      .children = arrange({last.base(), items.end()}, depth)});
    return groups;
  }

 private:
  int scopeAt(int position, size_t depth) const { return scopes_.of(order_[position], depth); }

  bool isMostlyOneScope(int begin, int end, size_t depth) const {
    std::map<int, int64_t> counts;
    for (int at = begin; at < end; ++at)
      if (const int scope = scopeAt(at, depth);
          scope != Scopes::kNone && 10 * ++counts[scope] > 9 * int64_t{end - begin})
        return true;
    return false;
  }

  void gather(int begin, int end, size_t depth) {
    const std::vector<int> members(order_.begin() + begin, order_.begin() + end);
    std::vector<int> scopes;
    std::map<int, int> sizes;
    for (int at = begin; at < end; ++at) ++sizes[scopes.emplace_back(scopeAt(at, depth))];
    for (int& scope : scopes)
      if (sizes[scope] < kLeastScope) scope = Scopes::kNone;
    // Where scopes say little, gathering them would only spoil the order in which layers repeat.
    if (4 * std::ranges::count(scopes, Scopes::kNone) > 3 * std::ssize(scopes)) return;
    int position = begin;
    for (const int at : gatherScopes(flow_, members, scopes, [&](int member) {
           return positions_[member] < end ? positions_[member] - begin : -1;
         })) {
      order_[position] = members[at];
      positions_[members[at]] = position++;
    }
  }

  std::vector<Item> itemsOf(int begin, int end, size_t depth) const {
    std::vector<Item> runs;
    for (int at = begin, next = begin; at < end; at = next) {
      const int scope = scopeAt(at, depth);
      while (next < end && scopeAt(next, depth) == scope) ++next;
      if (scope == Scopes::kNone) continue;
      if (!runs.empty() && runs.back().scope == scope && at - runs.back().end <= kMostBetween)
        runs.back().end = next;
      else if (next - at >= kLeastScope)
        runs.push_back({at, next, scope});
    }
    std::vector<Item> items;
    auto run = runs.begin();
    for (int at = begin; at < end; at = items.back().end)
      items.push_back(run != runs.end() && run->begin == at ? *run++ : Item{at, at + 1});
    return items;
  }

  // For each position from `begin` to `end`, the edges of at most that reach that pass before it.
  std::vector<int> crossings(int begin, int end, int reach) const {
    std::vector<int> counts(end - begin + 2);
    for (int to = begin; to < std::min(end + reach, flow_.size()); ++to) {
      for (const FlowEdge& edge : flow_.edgesInto(order_[to])) {
        const int from = positions_[edge.from];
        if (to - from > reach || from >= end) continue;
        ++counts[std::max(from + 1, begin) - begin];
        --counts[std::min(to, end) + 1 - begin];
      }
    }
    std::partial_sum(counts.begin(), counts.end(), counts.begin());
    return counts;
  }

  std::vector<Repeat> repeatsIn(Items items) const {
    if (items.back().end - items.front().begin <= kMostBoxes) return {};
    std::vector<Token> tokens;
    for (const Item& item : items)
      tokens.push_back({item.scope == Scopes::kNone
                            ? kinds_[order_[item.begin]]
                            : std::hash<std::string>()(withoutNumbers(scopes_.name(item.scope))),
                        item.end - item.begin});
    return findRepeats(tokens, [&](int start, int end) {
      const int first = items[start].begin;
      const int last = items[end - 1].end;
      const std::vector<int> counts = crossings(first, last, last - first);
      std::vector<int> costs;
      for (int item = start; item < end; ++item) costs.push_back(counts[items[item].begin - first]);
      costs.push_back(counts[last - first]);
      return costs;
    });
  }

  // Many small repeats, as an optimiser's update has, would crowd out the layers in an overview.
  static void keepLargest(std::vector<Repeat>& repeats, Items items) {
    const auto unnamedSize = [&](const Repeat& repeat) {
      return std::ranges::any_of(items.subspan(repeat.start, repeat.length), isScope)
                 ? INT_MAX
                 : repeat.end() - repeat.start;
    };
    std::ranges::stable_sort(repeats, std::greater(), unnamedSize);
    const auto named = static_cast<size_t>(std::ranges::count(repeats, INT_MAX, unnamedSize));
    repeats.resize(std::min(repeats.size(), named + kMostRepeats));
    std::ranges::sort(repeats, {}, &Repeat::start);
  }

  // A loop or a conditional may be most of a model, so it is not hidden in a part.
  int nextLoop(int begin, int end) const {
    for (; begin < end; ++begin)
      if (const Op op = flow_.members()[order_[begin]].instruction->op;
          op == Op::While || op == Op::Conditional)
        break;
    return begin;
  }

  std::vector<Group> arrange(Items items, size_t depth) {
    std::vector<Group> described;
    int next = 0;
    const auto addScopesUpTo = [&](int64_t limit) {
      for (; next < limit; ++next)
        if (items[next].scope != Scopes::kNone) described.push_back(scopeGroup(items[next], depth));
    };
    std::vector<Repeat> repeats = repeatsIn(items);
    keepLargest(repeats, items);
    for (const Repeat& repeat : repeats) {
      addScopesUpTo(repeat.start);
      described.push_back(repeatGroup(items, repeat, depth));
      next = repeat.end();
    }
    addScopesUpTo(std::ssize(items));

    Group whole{.begin = items.front().begin, .end = items.back().end};
    if (described.empty() &&
        (whole.size() <= kMostBoxes || nextLoop(whole.begin, whole.end) == whole.end))
      return partsOf(whole.begin, whole.end);
    int position = whole.begin;
    const auto addStretchUpTo = [&](int limit) {
      for (int stop = 0; position < limit; position = stop + 1)
        if (stop = nextLoop(position, limit); stop - position > kMostBetween)
          whole.children.push_back(
              {.begin = position, .end = stop, .children = partsOf(position, stop)});
    };
    for (Group& group : described) {
      addStretchUpTo(group.begin);
      position = group.end;
      whole.children.push_back(std::move(group));
    }
    addStretchUpTo(whole.end);
    nameApart(whole.children);
    while (whole.boxCount() > kMostBoxes && std::ssize(whole.children) > kMostParts)
      bundle(whole.children, kMostParts, [](Group&) {});
    return std::move(whole.children);
  }

  Group scopeGroup(const Item& item, size_t depth) {
    return {.kind = Group::Kind::Scope,
            .name = scopes_.name(item.scope),
            .begin = item.begin,
            .end = item.end,
            .children = divide(item.begin, item.end, depth + 1)};
  }

  // A block with one scope in it is that scope, with what stands beside it, such as a residual sum.
  Group blockGroup(Items items, int number, size_t depth) {
    Group block;
    if (std::ranges::count_if(items, isScope) == 1 && std::ssize(items) <= kMostBetween)
      block = scopeGroup(*std::ranges::find_if(items, isScope), depth);
    else
      block = {.name = fmt::format("block {}", number), .children = arrange(items, depth)};
    block.begin = items.front().begin;
    block.end = items.back().end;
    return block;
  }

  Group repeatGroup(Items items, const Repeat& repeat, size_t depth) {
    std::vector<Group> blocks;
    blocks.reserve(repeat.count);
    for (int block = 0; block < repeat.count; ++block)
      blocks.push_back(blockGroup(
          items.subspan(repeat.start + block * repeat.length, repeat.length), block + 1, depth));
    Group group{
        .kind = Group::Kind::Repeat,
        .name = blocks[0].kind == Group::Kind::Scope ? withoutNumbers(blocks[0].name) : kRepeatName,
        .begin = blocks.front().begin,
        .end = blocks.back().end,
        .count = repeat.count};
    nameApart(blocks);
    while (std::ssize(blocks) > kMostBlocks)
      bundle(blocks, kBlocksInRange, [](Group& range) {
        const Group *first = &range.children.front(), *last = &range.children.back();
        while (first->kind == Group::Kind::Repeat) first = &first->children.front();
        while (last->kind == Group::Kind::Repeat) last = &last->children.back();
        range.kind = Group::Kind::Repeat;
        range.name = first->name + " to " + last->name;
        range.count = 0;
        for (const Group& child : range.children) range.count += child.count;
      });
    group.children = std::move(blocks);
    return group;
  }

  std::vector<Group> partsOf(int begin, int end) const {
    if (end - begin <= kMostBoxes) return {};
    const int count = std::min((end - begin + kPartSize - 1) / kPartSize, kMostParts);
    const int size = (end - begin) / count;
    const std::vector<int> costs = crossings(begin, end, size);
    std::vector<Group> parts;
    for (int part = 1, start = begin; part <= count; start = parts.back().end, ++part) {
      int cut = end;
      if (const auto even = costs.begin() + part * size; part < count)
        cut = begin +
              static_cast<int>(std::min_element(even - size / 3, even + size / 3) - costs.begin());
      parts.push_back({.begin = start, .end = cut, .children = partsOf(start, cut)});
    }
    nameApart(parts);
    return parts;
  }

  const Flow& flow_;
  Scopes scopes_;
  std::vector<int> order_, positions_;  // the member at each position, and the inverse
  std::vector<uint64_t> kinds_;         // by member
};

}  // namespace

int Group::boxCount() const {
  int boxes = size();
  for (const Group& child : children) boxes -= child.size() - 1;
  return boxes;
}

Group groupFlow(Flow& flow, const Comparison& comparison) {
  Grouper grouper(flow, comparison);
  Group whole{.end = flow.size(), .children = grouper.divide(0, flow.size(), 0)};
  flow.reorder(grouper.order());
  return whole;
}

}  // namespace hloscope::views
