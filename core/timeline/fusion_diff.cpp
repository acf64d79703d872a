#include "core/timeline/fusion_diff.h"

#include <algorithm>
#include <unordered_map>

#include "core/analysis/cost.h"
#include "core/support/saturating.h"

namespace hloscope {
namespace {

int64_t trafficOf(const Module& module, InstrId kernel) {
  return kernelCost(module, module[kernel]).bytes();
}

class FusionDiffer {
 public:
  FusionDiffer(const Module& before, const Module& after, const ModuleDiff& diff)
      : before_(before), after_(after), diff_(diff), kernels_(findLaunches(before)) {
    for (size_t position = 0; position < kernels_.size(); ++position) {
      bytes_.push_back(trafficOf(before, kernels_[position]));
      const std::vector<InstrId> members = kernelMembers(before, kernels_[position]);
      memberCounts_.push_back(members.size());
      for (const InstrId member : members) owners_[member] = position;
    }
    heirs_.assign(kernels_.size(), InstrId::None);
  }

  std::vector<KernelChange> run() {
    const std::vector<InstrId> launches = findLaunches(after_);
    for (const InstrId kernel : launches)
      for (const InstrId member : kernelMembers(after_, kernel)) claim(kernel, member);

    std::vector<KernelChange> changes;
    for (const InstrId kernel : launches)
      if (auto change = describe(kernel)) changes.push_back(std::move(*change));
    for (size_t position = 0; position < kernels_.size(); ++position)
      if (heirs_[position] == InstrId::None)
        changes.push_back(
            {.sources = {{kernels_[position], bytes_[position]}}, .bytesBefore = bytes_[position]});
    std::ranges::stable_sort(changes, std::greater(), [](const KernelChange& change) {
      return std::pair(change.sources.size() > 1, change.bytesSaved());
    });
    return changes;
  }

 private:
  std::optional<size_t> ownerOf(InstrId member) const {
    const auto found = owners_.find(diff_.originOf(member));
    return found == owners_.end() ? std::nullopt : std::optional(found->second);
  }

  // A kernel's heir is itself if it survives, and otherwise the first to take any of its work.
  void claim(InstrId kernel, InstrId member) {
    const std::optional<size_t> owner = ownerOf(member);
    if (owner && (heirs_[*owner] == InstrId::None || diff_.beforeOf(kernel) == kernels_[*owner]))
      heirs_[*owner] = kernel;
  }

  std::optional<KernelChange> describe(InstrId kernel) const {
    KernelChange change{.kernel = kernel, .bytesAfter = trafficOf(after_, kernel)};
    const bool fused = after_[kernel].op == Op::Fusion;
    const std::vector<InstrId> members = kernelMembers(after_, kernel);
    std::vector<size_t> owners;
    for (const InstrId member : members) {
      const std::optional<size_t> owner = ownerOf(member);
      if (owner) owners.push_back(*owner);
      if (fused && (!owner || kernels_[*owner] != diff_.beforeOf(kernel)))
        change.joined.push_back(member);
    }
    std::ranges::sort(owners);
    owners.erase(std::unique(owners.begin(), owners.end()), owners.end());

    if (owners.size() == 1 && bytes_[owners[0]] == change.bytesAfter &&
        memberCounts_[owners[0]] == members.size() &&
        (before_[kernels_[owners[0]]].op == Op::Fusion) == fused)
      return std::nullopt;
    for (const size_t owner : owners) {
      const bool duplicated = heirs_[owner] != kernel;
      change.sources.push_back({kernels_[owner], bytes_[owner], duplicated});
      if (!duplicated) change.bytesBefore = saturatingAdd(change.bytesBefore, bytes_[owner]);
    }
    return change;
  }

  const Module& before_;
  const Module& after_;
  const ModuleDiff& diff_;
  std::vector<InstrId> kernels_;  // before; the next three are by position in it
  std::vector<int64_t> bytes_;
  std::vector<size_t> memberCounts_;
  std::vector<InstrId> heirs_;
  std::unordered_map<InstrId, size_t> owners_;  // of each member before
};

}  // namespace

std::vector<InstrId> kernelMembers(const Module& module, InstrId kernel) {
  if (module[kernel].op != Op::Fusion) return {kernel};
  std::vector<InstrId> members;
  for (const InstrId id : module[module[kernel].callees.front()].instructions)
    if (module[id].op != Op::Parameter && facts(module[id].op).kind != OpKind::Tuple)
      members.push_back(id);
  // A fusion that only passes its operands on is still a kernel that can be followed.
  if (members.empty()) members.push_back(kernel);
  return members;
}

std::vector<KernelChange> diffFusions(const Module& before, const Module& after,
                                      const ModuleDiff& diff) {
  if (diff.empty()) return {};
  return FusionDiffer(before, after, diff).run();
}

}  // namespace hloscope
