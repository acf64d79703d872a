#include "core/xla_dump/snapshot_order.h"

#include <algorithm>
#include <map>

#include "core/support/units.h"

namespace hloscope::xla {
namespace {

using Kind = Snapshot::Kind;
using Role = SnapshotName::Role;
using Numbered = std::map<int64_t, Snapshot>;

constexpr std::string_view kPipelineStart = "pipeline-start";
constexpr std::string_view kEveryPass = ".*";

int64_t timeOf(const Snapshot& snapshot) { return snapshot.file().modifiedNs; }

// The text and the proto of one name are one snapshot. Of two names for one place, which only two
// runs can have written, the newer stands.
std::optional<Snapshot> newest(const std::vector<const SnapshotFile*>& files, bool& mixed) {
  if (files.empty()) return std::nullopt;
  const auto key = [](const SnapshotName& name) {
    return std::tie(name.pipeline, name.after, name.before, name.backend);
  };
  const SnapshotName& chosen = std::ranges::max(files, {}, [](const SnapshotFile* each) {
                                 return each->file.modifiedNs;
                               })->name;
  Snapshot snapshot{.pipeline = chosen.pipeline, .after = chosen.after, .before = chosen.before};
  for (const SnapshotFile* each : files)
    if (key(each->name) == key(chosen))
      (each->name.proto ? snapshot.proto : snapshot.text) = each->file;
    else
      mixed = true;
  return snapshot;
}

// A run overwrites the files of an earlier one, but not those past its own last number. They show
// by all being older than all the rest, which a copy in any order leaves only by a rare chance.
int64_t dropLeftovers(Numbered& numbered, int64_t leastGapNs) {
  std::map<int64_t, int64_t> oldestBefore;
  int64_t oldest = INT64_MAX;
  for (const auto& [number, snapshot] : numbered) {
    oldestBefore[number] = oldest;
    oldest = std::min(oldest, timeOf(snapshot));
  }
  int64_t newestSince = 0;
  for (auto at = numbered.rbegin();
       at != numbered.rend() && at.base() != std::next(numbered.begin()); ++at) {
    newestSince = std::max(newestSince, timeOf(at->second));
    if (oldestBefore[at->first] - newestSince < leastGapNs) continue;
    const int64_t count = std::distance(numbered.rbegin(), at) + 1;
    numbered.erase(std::prev(at.base()), numbered.end());
    return count;
  }
  return 0;
}

std::optional<std::string> passPattern(const Compilation& compilation) {
  for (const Option& option : readOptions(compilation).value_or(std::vector<Option>()))
    if (option.name == "xla_dump_hlo_pass_re") return option.value;
  return std::nullopt;
}

// With exactly ".*", XLA writes a snapshot after every pass that reports a change. With any other
// pattern it writes one on each side of the passes that match, whatever ran in between.
void classify(Numbered& numbered, bool everyChange) {
  // A word can name both a pipeline and a pass. It is the pipeline if that has begun since its
  // parent last wrote a snapshot.
  std::map<std::string_view, int64_t> begun, lastWritten;
  const Snapshot* previous = nullptr;
  for (auto& [number, snapshot] : numbered) {
    const bool follows =
        previous != nullptr &&
        (previous->before == snapshot.after ||
         (previous->kind == Kind::InsidePass && previous->pipeline == snapshot.after));
    if (snapshot.after == kPipelineStart)
      snapshot.kind = Kind::PipelineStart;
    else if (snapshot.before.empty())
      snapshot.kind = Kind::InsidePass;
    else if (begun.contains(snapshot.after) &&
             begun[snapshot.after] > lastWritten[snapshot.pipeline])
      snapshot.kind = Kind::PipelineEnd;
    else
      snapshot.kind = everyChange || follows ? Kind::Pass : Kind::AfterGap;
    if (snapshot.kind == Kind::PipelineStart) begun[snapshot.pipeline] = number;
    lastWritten[snapshot.pipeline] = number;
    previous = &snapshot;
  }
}

void placeByNumber(Compilation& compilation, Numbered& numbered, int64_t& missingLeft) {
  std::vector<std::string> gaps;
  for (auto& [number, snapshot] : numbered) {
    const int64_t next = std::ssize(compilation.snapshots);
    if (number - next > missingLeft) {
      compilation.problems.push_back(
          fmt::format("{} and later snapshots are left out: too many before them are missing",
                      snapshot.file().name()));
      break;
    }
    missingLeft -= number - next;
    if (number > next)
      gaps.push_back(number == next + 1 ? fmt::format("{:04}", next)
                                        : fmt::format("{:04} to {:04}", next, number - 1));
    compilation.snapshots.resize(number, {.pipeline = snapshot.pipeline});
    compilation.snapshots.push_back(std::move(snapshot));
  }
  if (!gaps.empty())
    compilation.problems.push_back(fmt::format("snapshots are missing: {}", fmt::join(gaps, ", ")));
}

bool sameBytes(const Compilation& compilation, const Snapshot& a, const Snapshot& b) {
  if (a.file().bytes != b.file().bytes) return false;
  const auto first = compilation.read(a.file()), second = compilation.read(b.file());
  return first && second && *first == *second;
}

void addEnds(Compilation& compilation) {
  std::vector<Snapshot>& snapshots = compilation.snapshots;
  const bool numbered = !snapshots.empty();
  if (compilation.input) compilation.input->kind = Kind::Input;
  if (compilation.final) compilation.final->kind = Kind::Final;
  if (!numbered && compilation.input) snapshots.push_back(*compilation.input);
  if (!compilation.final)
    compilation.problems.emplace_back(
        "there is no after_optimizations file: the compilation failed or is still running, or the "
        "file was not kept");
  else if (!numbered || !sameBytes(compilation, snapshots.back(), *compilation.final))
    snapshots.push_back(*compilation.final);
}

}  // namespace

void orderSnapshots(Compilation& compilation, std::span<const SnapshotFile> files,
                    int64_t& missingLeft) {
  std::vector<const SnapshotFile*> inputs, finals;
  std::map<int64_t, std::vector<const SnapshotFile*>> byNumber;
  for (const SnapshotFile& each : files)
    (each.name.role == Role::Input   ? inputs
     : each.name.role == Role::Final ? finals
                                     : byNumber[each.name.number])
        .push_back(&each);

  bool mixed = false;
  compilation.input = newest(inputs, mixed);
  compilation.final = newest(finals, mixed);
  if (compilation.final)
    compilation.backend = parseSnapshotName(compilation.final->file().path)->backend;
  Numbered numbered;
  for (const auto& [number, candidates] : byNumber) numbered[number] = *newest(candidates, mixed);
  const int64_t leftovers = dropLeftovers(numbered, mixed ? 1 : nanoseconds(1, 0));
  if (mixed || leftovers > 0)
    compilation.problems.push_back(fmt::format(
        "two runs are mixed in this folder: {}. Steps may still come from both, so dump each run "
        "to an empty folder",
        mixed ? "where two files claim one step, the newer is taken"
              : fmt::format("the last {} are older than the rest, and are left out",
                            countOf(leftovers, "snapshot"))));

  const std::optional<std::string> pattern = passPattern(compilation);
  const bool everyChange = pattern ? *pattern == kEveryPass
                                   : numbered.empty() || numbered.begin()->first > 0 ||
                                         numbered.begin()->second.after == kPipelineStart;
  classify(numbered, everyChange);
  const bool hasGaps = std::ranges::any_of(
      numbered, [](const auto& entry) { return entry.second.kind == Kind::AfterGap; });
  if (numbered.empty() || hasGaps)
    compilation.hint = fmt::format(
        "{}; add --xla_dump_hlo_pass_re=.* to XLA_FLAGS, or use 'hloscope capture', to get a step "
        "for each",
        hasGaps ? "only some of XLA's passes were dumped" : "none of XLA's passes was dumped");
  placeByNumber(compilation, numbered, missingLeft);
  addEnds(compilation);
}

}  // namespace hloscope::xla
