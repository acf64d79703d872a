#include "core/xla_dump/lineage_match.h"

#include <algorithm>
#include <unordered_map>

#include "core/ir/hashing.h"
#include "core/ir/name_table.h"
#include "core/xla_dump/lineage_evidence.h"

// Two sweeps. The first goes from parameters to results and hashes what each new node computes;
// a namesake takes the hashes that it had, so one rewrite does not hide everything after it. The
// second goes back from the results, where each tied node proposes its origin's inputs as the
// origins of its own. A new node then takes the candidate with the most evidence.

namespace hloscope::xla {
namespace {

// Bounds on the candidates of one node, which keep the whole near-linear.
constexpr size_t kMostProposals = 12, kMostFromIndex = 8;
constexpr int kLongestDetour = 6;

uint64_t hashText(std::string_view text) { return NameHash()(text); }

// Nodes by a hash, the retired ones first.
class Index {
 public:
  void add(uint64_t key, NodeId node, bool retired) { entries_.push_back({key, !retired, node}); }
  void finish() { std::ranges::sort(entries_); }

  struct Entry {
    uint64_t key;
    bool stays;
    NodeId node;
    auto operator<=>(const Entry&) const = default;
  };
  std::span<const Entry> find(uint64_t key) const {
    const auto range = std::ranges::equal_range(entries_, key, {}, &Entry::key);
    return {range.begin(), range.end()};
  }
  // The one retired node with the key, if there is just one.
  NodeId soleRetired(uint64_t key) const {
    const std::span<const Entry> found = find(key);
    return !found.empty() && !found[0].stays && (found.size() == 1 || found[1].stays)
               ? found[0].node
               : kNoNode;
  }

 private:
  std::vector<Entry> entries_;
};

class Matcher {
 public:
  Matcher(FlowMatch& match, const Namesakes& namesakes)
      : match_(match), a_(match.before), b_(match.after), claimed_(a_.size()) {
    tieNamesakes(namesakes);
    indexBefore();
    hashAfter();
    follow(a_.root(), b_.root(), true);
    for (NodeId node = b_.size(); node-- > 0;) {
      if (!match_.origins[node] && !b_.isPlumbing(node)) decide(node);
      proposeToInputs(node);
      proposals_.erase(node);
    }
    followDuplicates();
    findAbsorbed();
  }

 private:
  const Instruction& was(NodeId node) const { return *a_[node].instruction; }
  const Instruction& is(NodeId node) const { return *b_[node].instruction; }
  bool isRetired(NodeId node) const { return match_.retired[node]; }

  void tieNamesakes(const Namesakes& namesakes) {
    for (NodeId node = 0; node < a_.size(); ++node) {
      const InstrId heir = namesakes.afters[indexOf(was(node).id)];
      if (heir == InstrId::None || !a_.isFirst(node)) {
        match_.retired[node] = heir == InstrId::None || !b_[b_.first(heir)].live;
        continue;
      }
      const NodeId kept = b_.first(heir);
      match_.origins[kept] = {node, true, true};
      match_.retired[node] =
          a_[node].live && !b_[b_[kept].source].live && was(node).op != Op::Tuple;
    }
  }

  // The scalars in a reducer's body have the metadata of its reduction.
  static uint64_t placeKey(const Instruction& instruction) {
    return mixHash(mixHash(hashText(placeOf(instruction)), static_cast<uint64_t>(instruction.op)),
                   instruction.shape.isScalar());
  }

  void indexBefore() {
    for (NodeId node = 0; node < a_.size(); ++node) {
      a_.hash(node);
      if (a_.isPlumbing(node)) continue;
      byValue_.add(a_[node].value, node, isRetired(node));
      if (!a_.onlyMoves(node)) byWork_.add(a_[node].work, node, isRetired(node));
      if (isRetired(node) && !placeOf(was(node)).empty())
        byPlace_.add(placeKey(was(node)), node, true);
      if (isRetired(node) && facts(was(node).op).kind == OpKind::Contraction)
        for (const NodeId factor : a_.operands(node)) byFactor_.add(a_[factor].work, node, true);
    }
    for (Index* index : {&byValue_, &byWork_, &byPlace_, &byFactor_}) index->finish();
  }

  void hashAfter() {
    for (NodeId node = 0; node < b_.size(); ++node) {
      if (const Tie tie = match_.origins[node]; tie && !b_.isPlumbing(node)) {
        b_.takeHashes(node, a_[tie.node]);
        continue;
      }
      b_.hash(node);
      if (b_.isPlumbing(node) || b_.onlyMoves(node) || placeOf(is(node)).empty() ||
          !byWork_.find(b_[node].work).empty())
        continue;
      // Only its metadata can bring what follows back into step.
      if (const NodeId same = byPlace_.soleRetired(placeKey(is(node))); same != kNoNode) {
        b_.takeHashes(node, a_[same]);
        unproven_[node] = true;
      }
    }
  }

  void propose(NodeId node, Candidate candidate) {
    if (match_.origins[node]) return;
    std::vector<Candidate>& list = proposals_[node];
    const auto known = std::ranges::find(list, candidate.node, &Candidate::node);
    if (known != list.end()) {
      if (std::pair(candidate.lead, candidate.certain) > std::pair(known->lead, known->certain))
        *known = candidate;
    } else if (list.size() < kMostProposals) {
      list.push_back(candidate);
    } else if (auto weakest = std::ranges::min_element(list, {}, &Candidate::lead);
               weakest->lead < candidate.lead) {
      *weakest = candidate;
    }
  }

  void noteStandIn(NodeId old, NodeId now, bool certain) {
    if (isRetired(old) && !match_.standIns[old] && compatible(was(old).shape, is(now).shape))
      match_.standIns[old] = {now, certain, a_[old].value == b_[now].value};
  }

  // `now` is read where `old` was.
  void follow(NodeId old, NodeId now, bool certain) {
    propose(now, {old, Lead::InPlace, certain});
    noteStandIn(old, now, certain);
    for (int hop = 0; hop < kLongestDetour && b_.onlyMoves(now); ++hop) now = b_.inputs(now)[0];
    for (int hop = 0; hop < kLongestDetour && a_.onlyMoves(old); ++hop) old = a_.inputs(old)[0];
    propose(now, {old, Lead::Behind, certain});
    noteStandIn(old, now, false);
  }

  void proposeToInputs(NodeId node) {
    const Tie tie = match_.origins[node];
    if (!tie) return passOnProposals(node);
    if (b_.isPlumbing(node) || a_.isPlumbing(tie.node)) {
      propose(b_[node].source, {a_[tie.node].source, Lead::Nearby});
      return;
    }
    const std::span<const NodeId> old = a_.inputs(tie.node), now = b_.inputs(node);
    const bool alike = tie.same && old.size() == now.size();
    const bool swapped = alike && old.size() == 2 && a_[old[0]].work != a_[old[1]].work &&
                         (a_[old[0]].work == b_[now[1]].work || a_[old[1]].work == b_[now[0]].work);
    for (size_t slot = 0; slot < now.size(); ++slot) {
      if (alike) follow(old[swapped ? 1 - slot : slot], now[slot], tie.certain && !swapped);
      if (match_.origins[now[slot]] || slot >= is(node).operands.size()) continue;
      if (isRetired(tie.node) && (a_[tie.node].value != b_[node].value || unproven_[node]) &&
          was(tie.node).op != Op::Tuple)
        propose(now[slot], {tie.node, Lead::Rewrite});
      if (!alike && old.size() <= kMostProposals)
        for (const NodeId input : a_.operands(tie.node)) propose(now[slot], {input, Lead::Nearby});
    }
  }

  // A node that came from nothing, such as a new copy, must not hide what it reads.
  void passOnProposals(NodeId node) {
    const auto found = proposals_.find(node);
    if (found == proposals_.end()) return;
    const std::vector<Candidate> list = std::move(found->second);
    for (const NodeId input : b_.operands(node))
      for (const Candidate& each : list) propose(input, {each.node, Lead::Nearby});
  }

  // Twins that nothing tells apart are paired in order, and this sweep goes backwards.
  NodeId lastUnclaimed(uint64_t value) {
    const std::span<const Index::Entry> twins = byValue_.find(value);
    if (twins.size() < 2) return kNoNode;
    size_t& left = unclaimed_.try_emplace(value, twins.size()).first->second;
    while (left > 0 && (twins[left - 1].stays || claimed_[twins[left - 1].node])) --left;
    return left > 0 ? twins[left - 1].node : kNoNode;
  }

  std::vector<Candidate> candidatesOf(NodeId node) {
    std::vector<Candidate> list = proposals_[node];
    const auto add = [&](NodeId old, Lead lead) {
      if (std::ranges::count(list, old, &Candidate::node) == 0) list.push_back({old, lead});
    };
    for (size_t at = 0; at < list.size() && list.size() < 2 * kMostProposals; ++at)
      if (const NodeId old = list[at].node;
          isRetired(old) && a_[old].value != b_[node].value && a_[old].inputCount <= kMostFromIndex)
        for (const NodeId input : a_.operands(old))
          if (isRetired(input)) add(input, Lead::Nearby);
    const auto addAll = [&](std::span<const Index::Entry> found) {
      for (const Index::Entry& entry : found.first(std::min(found.size(), kMostFromIndex)))
        add(entry.node, Lead::Index);
    };
    if (const NodeId twin = lastUnclaimed(b_[node].value); twin != kNoNode) add(twin, Lead::Index);
    addAll(byValue_.find(b_[node].value));
    addAll(byWork_.find(b_[node].work));
    addAll(byPlace_.find(placeKey(is(node))));
    if (is(node).op == Op::CustomCall && b_.operands(node).size() >= 2)
      for (const NodeId factor : b_.operands(node).first(2))
        addAll(byFactor_.find(b_[factor].work));
    return list;
  }

  bool isCertain(const Candidate& best, std::span<const Candidate> all, NodeId node) const {
    const Likeness like = compare(match_, best.node, node);
    if (!like.work || unproven_[node] || is(node).op == Op::GetTupleElement ||
        (!like.value && (like.otherPlace || b_.onlyMoves(node))))
      return false;
    if (best.lead >= Lead::Behind && best.certain)
      return std::ranges::none_of(all, [&](const Candidate& rival) {
        return rival.node != best.node && rival.lead >= Lead::Behind && rival.score > 0 &&
               a_[rival.node].work == a_[best.node].work && rival.score >= best.score - 2;
      });
    return !isCommonplace(b_, node) && like.value && byValue_.find(b_[node].value).size() == 1;
  }

  void decide(NodeId node) {
    std::vector<Candidate> list = candidatesOf(node);
    for (Candidate& each : list) each.score = weigh(match_, each, node);
    const auto home = homes_.find(is(node).parent);
    const auto best = std::ranges::max_element(list, {}, [&](const Candidate& each) {
      return std::tuple(each.score, home != homes_.end() && home->second == was(each.node).parent,
                        !claimed_[each.node]);
    });
    if (best == list.end() || best->score == 0) return;
    const Likeness like = compare(match_, best->node, node);
    const bool same =
        like.opcode &&
        (like.work || (best->lead != Lead::Rewrite && !like.otherPlace) || like.place);
    match_.origins[node] = {best->node, isCertain(*best, list, node), same};
    claimed_[best->node] = true;
    homes_.emplace(is(node).parent, was(best->node).parent);
    if (like.work || !like.opcode) return;
    // As when two multiplications of slices become slices of one multiplication.
    for (const Candidate& each : list)
      if (each.node != best->node && each.lead == Lead::Rewrite && was(each.node).op == is(node).op)
        match_.merged.emplace_back(each.node, node);
  }

  // A duplicate that gave way to its twin takes its inputs with it.
  void followDuplicates() {
    for (NodeId old = a_.size(); old-- > 0;) {
      const Tie twin = match_.standIns[old];
      if (!twin || !twin.same || a_[old].inputCount != b_[twin.node].inputCount) continue;
      for (size_t slot = 0; slot < a_[old].inputCount; ++slot)
        if (const NodeId from = a_.inputs(old)[slot], to = b_.inputs(twin.node)[slot];
            isRetired(from) && !match_.standIns[from] && a_[from].value == b_[to].value)
          match_.standIns[from] = {to, twin.certain, true};
    }
  }

  // A library call takes in a product with its bias and activation, and nothing is left of them.
  void findAbsorbed() {
    std::vector<NodeId> calls(a_.size(), kNoNode);
    std::vector<bool> survives(a_.size());
    for (NodeId node = 0; node < b_.size(); ++node)
      if (const Tie tie = match_.origins[node]; tie.same)
        survives[tie.node] = true;
      else if (tie && is(node).op == Op::CustomCall &&
               facts(was(tie.node).op).kind == OpKind::Contraction)
        calls[tie.node] = node;
    for (NodeId old = 0; old < a_.size(); ++old) {
      if (calls[old] != kNoNode || survives[old] || !isRetired(old)) continue;
      // Of two products the later one takes the sum, with the earlier as its addend.
      for (const NodeId input : a_.operands(old))
        if (calls[input] != kNoNode && (calls[old] == kNoNode || calls[input] > calls[old]))
          calls[old] = calls[input];
      if (calls[old] != kNoNode && !a_.onlyMoves(old)) match_.merged.emplace_back(old, calls[old]);
    }
  }

  FlowMatch& match_;
  Flow& a_;
  Flow& b_;
  std::vector<bool> claimed_;
  std::unordered_map<uint64_t, size_t> unclaimed_;  // by value: a position among its twins
  std::vector<bool> unproven_ = std::vector<bool>(b_.size());
  Index byValue_, byWork_, byPlace_, byFactor_;
  // For each computation after, the one that the first of its tied nodes came from.
  std::unordered_map<CompId, CompId> homes_;
  std::unordered_map<NodeId, std::vector<Candidate>> proposals_;
};

}  // namespace

FlowMatch::FlowMatch(const Module& oldModule, const Module& newModule, const Namesakes& namesakes)
    : before(oldModule, namesakes.afters),
      after(newModule, namesakes.befores),
      retired(before.size()),
      origins(after.size()),
      standIns(before.size()) {
  const Matcher matcher(*this, namesakes);
}

}  // namespace hloscope::xla
