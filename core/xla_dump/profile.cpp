#include "core/xla_dump/profile.h"

#include <cmath>
#include <filesystem>
#include <map>
#include <set>
#include <unordered_map>

#include "core/analysis/cost.h"
#include "core/analysis/kernel_shape.h"
#include "core/support/files.h"
#include "core/support/units.h"
#include "core/timeline/samples.h"
#include "core/xla_dump/kernels.h"
#include "core/xla_dump/scanning.h"

namespace hloscope::xla {
namespace {

namespace fs = std::filesystem;
using Ops = std::vector<const ProfiledOp*>;

// Keeps those that pass the test, if any does.
template <typename Test>
void prefer(Ops& ops, Test test) {
  if (std::ranges::any_of(ops, test)) std::erase_if(ops, std::not_fn(test));
}

template <typename Value>
std::set<Value> distinct(const Ops& ops, Value ProfiledOp::* field) {
  std::set<Value> values;
  for (const ProfiledOp* op : ops) values.insert(op->*field);
  return values;
}

Result<Ops> opsOfModule(const Profile& profile, std::string_view name) {
  Ops all, ops;
  for (const ProfiledOp& op : profile.ops) (op.module == name ? ops : all).push_back(&op);
  if (!ops.empty()) return ops;
  constexpr size_t kMaxListed = 10;
  std::set<std::string> others = distinct(all, &ProfiledOp::module);
  while (others.size() > kMaxListed) others.erase(std::prev(others.end()));
  return fail("the profile has no times for {}, only for {}", name, fmt::join(others, ", "));
}

// One function is compiled once for each shape of its arguments, always under the same name.
Status chooseProgram(Ops& ops, const Compilation* compilation, std::vector<std::string>& warnings) {
  if (compilation != nullptr)
    prefer(ops, [&](const ProfiledOp* op) { return op->program == compilation->number; });
  const std::set<int64_t> programs = distinct(ops, &ProfiledOp::program);
  const int64_t program = *programs.begin();
  const std::string& name = ops.front()->module;
  const bool ambiguous = compilation != nullptr && compilation->hasNamesakes;
  if (programs.size() > 1 || (ambiguous && program >= 0 && program != compilation->number))
    return fail("the profile has {} as number {}, which cannot be told to be this module", name,
                fmt::join(programs, " and "));
  if (ambiguous && program < 0)
    warnings.push_back(
        fmt::format("several modules are called {}, and this trace does not say which ran; the "
                    ".xplane.pb file does",
                    name));
  return {};
}

// On a GPU, the host's events time the launch and not the kernel.
std::string chooseDevice(Ops& ops, std::vector<std::string>& warnings) {
  prefer(ops, [](const ProfiledOp* op) { return contains(op->device, "/device:"); });
  prefer(ops, [](const ProfiledOp* op) { return !op->derived; });
  const std::set<std::string> devices = distinct(ops, &ProfiledOp::device);
  std::string device = *devices.begin();
  prefer(ops, [&](const ProfiledOp* op) { return op->device == device; });
  if (devices.size() > 1)
    warnings.push_back(fmt::format("the module ran on {} devices; these times are those of {}",
                                   devices.size(), device));
  return device;
}

struct Matches {
  std::unordered_map<InstrId, Ops> byInstruction;
  std::set<std::string_view> unknown;
  bool byKernelName = false;
};

// Inside a command buffer an event names only its kernel, and that is named after an instruction.
Matches match(const Ops& ops, const Module& module) {
  std::unordered_map<std::string_view, InstrId> byName;
  std::unordered_map<std::string, InstrId> byKernel;
  for (const CompId computation : module.computations())
    for (const InstrId id : module[computation].instructions) {
      byName[module[id].name] = id;
      if (module[id].op == Op::Fusion) byKernel[kernelSpelling(module[id].name)] = id;
    }
  Matches matches;
  for (const ProfiledOp* op : ops) {
    const auto named = byName.find(op->instruction);
    const auto kernel = byKernel.find(op->event);
    if (named != byName.end() && (isLaunch(module[named->second]) || kernel == byKernel.end())) {
      if (isLaunch(module[named->second])) matches.byInstruction[named->second].push_back(op);
    } else if (kernel != byKernel.end()) {
      matches.byInstruction[kernel->second].push_back(op);
      matches.byKernelName = true;
    } else {
      matches.unknown.insert(op->instruction);
    }
  }
  return matches;
}

// A trace does not count the runs of the module, but most instructions of the entry run once in
// each.
int64_t countRuns(const Matches& matches, const Module& module) {
  std::vector<int64_t> counts;
  for (const auto& [id, ops] : matches.byInstruction)
    if (module[id].parent == module.header.entry) counts.push_back(std::ssize(ops.front()->micros));
  std::ranges::sort(counts);
  return counts.empty() ? 1 : counts[(counts.size() - 1) / 2];
}

void addKernels(Timings& timings, const Module& module, const Instruction& instruction,
                const Ops& ops, const Device& device) {
  std::map<std::string_view, std::vector<double>> byEvent;
  for (const ProfiledOp* op : ops) {
    std::vector<double>& micros = byEvent[op->event];
    micros.insert(micros.end(), op->micros.begin(), op->micros.end());
  }
  KernelTiming kernel{.name = instruction.name, .instruction = instruction.name};
  const KernelShape shape = classifyKernel(module, instruction);
  const KernelCost cost = kernelCost(module, instruction, shape);
  kernel.kind = spelling(shape.kind);
  kernel.bytes = cost.bytes();
  kernel.flops = cost.flops;
  kernel.estimateUs = estimateUs(cost, device);
  for (int launch = 1; auto& [event, micros] : byEvent) {
    kernel.calls = std::max<int64_t>(
        1, std::llround(static_cast<double>(micros.size()) / static_cast<double>(timings.repeats)));
    kernel.measured = spreadOf(std::move(micros));
    timings.kernels.push_back(kernel);
    // The cost is that of the whole instruction, and must count once.
    kernel = {fmt::format("{}#{}", instruction.name, ++launch), instruction.name, kernel.kind};
  }
}

// A trace that may have the module, and how to read it.
struct Candidate {
  std::string path;
  int64_t modifiedNs;
  std::function<Result<std::string>()> read;
};

void addTraces(const StoragePtr& storage, const fs::path& root, std::vector<Candidate>& out) {
  for (const File& file : storage->files)
    if (isProfileName(file.path))
      out.push_back(
          {root / file.path, file.modifiedNs, [storage, file] { return storage->read(file); }});
}

// jax.profiler.trace(D) writes below D/plugins/profile. D may be the folder that holds the dump,
// or one next to the dump. An older trace cannot be of this compilation.
void addTracesBeside(const Compilation& compilation, std::vector<Candidate>& out) {
  std::error_code error;
  const fs::path dump = fs::canonical(compilation.dumpPath, error);
  if (error) return;
  std::vector<fs::path> folders = {dump.parent_path()};
  for (fs::directory_iterator entry(dump.parent_path(), error), end; !error && entry != end;
       entry.increment(error))
    if (entry->path() != dump) folders.push_back(entry->path());
  std::vector<Candidate> beside;
  for (const fs::path& folder : folders)
    if (const auto storage = openFolder(folder / "plugins/profile"))
      addTraces(*storage, folder / "plugins/profile", beside);
  const int64_t compiled = compilation.snapshots.back().file().modifiedNs;
  std::ranges::copy_if(beside, std::back_inserter(out),
                       [&](const Candidate& each) { return each.modifiedNs >= compiled; });
}

// The newest folder first, and in it the xplane file: only that numbers the modules, and the JSON
// is cut off after a million events.
Result<ProfileTimes> firstThatMatches(std::vector<Candidate> candidates, const Module& module,
                                      const Compilation* compilation, const Device& device) {
  std::map<fs::path, int64_t> newest;
  std::set<fs::path> decided;
  for (const Candidate& each : candidates) {
    int64_t& time = newest[fs::path(each.path).parent_path()];
    time = std::max(time, each.modifiedNs);
  }
  std::ranges::stable_sort(candidates, std::greater(), [&](const Candidate& each) {
    return std::pair(newest[fs::path(each.path).parent_path()], contains(each.path, ".xplane.pb"));
  });
  std::optional<Error> firstError;
  for (const Candidate& each : candidates) {
    const fs::path folder = fs::path(each.path).parent_path();
    const bool isPlanes = contains(each.path, ".xplane.pb");
    if (!isPlanes && decided.contains(folder)) continue;
    Result<Profile> profile = each.read().and_then(parseProfile);
    if (profile) profile->file = each.path;
    if (profile && isPlanes) decided.insert(folder);
    Result<ProfileTimes> times = profile.and_then(
        [&](const Profile& read) { return matchProfile(read, module, compilation, device); });
    if (times) return times;
    if (!firstError)
      firstError = Error{.message = fmt::format("{}: {}", each.path, times.error().message)};
  }
  return tl::unexpected(*firstError);
}

}  // namespace

Result<ProfileTimes> matchProfile(const Profile& profile, const Module& module,
                                  const Compilation* compilation, const Device& estimateDevice) {
  HLO_CHECK(requireVerified(module));
  ProfileTimes times{.file = profile.file};
  Ops ops = HLO_TRY(opsOfModule(profile, module.header.name));
  times.timings = {.target = std::string(kProfileTarget),
                   .device = chooseDevice(ops, times.warnings),
                   .estimateDevice = estimateDevice.name};
  HLO_CHECK(chooseProgram(ops, compilation, times.warnings));
  const Matches matches = match(ops, module);
  if (matches.byInstruction.empty() || matches.unknown.size() > matches.byInstruction.size())
    return fail("the profile is of another compilation of {}{}", module.header.name,
                matches.unknown.empty()
                    ? ""
                    : fmt::format(": this one has no {}", *matches.unknown.begin()));
  if (!matches.unknown.empty())
    times.warnings.push_back(
        fmt::format("the profile also times {} that this module lacks, such as {}",
                    countOf(std::ssize(matches.unknown), "instruction"), *matches.unknown.begin()));
  if (matches.byKernelName)
    times.warnings.emplace_back(
        "command buffers hide the instructions, so times are matched by kernel name, and equal "
        "fusions count as one; profile with --xla_gpu_enable_command_buffer= to tell them apart");
  times.timings.repeats = countRuns(matches, module);
  for (const InstrId id : findLaunches(module))
    if (const auto found = matches.byInstruction.find(id); found != matches.byInstruction.end())
      addKernels(times.timings, module, module[id], found->second, estimateDevice);
  return times;
}

Result<ProfileTimes> importProfile(const std::string& path, const Module& module,
                                   const Compilation* compilation, const Device& estimateDevice) {
  std::error_code unreadable;
  const bool isFolder = fs::is_directory(path, unreadable);
  std::vector<Candidate> candidates;
  if (isFolder || isArchive(path)) {
    const Result<StoragePtr> storage = isFolder ? openFolder(path) : openArchive(path);
    if (!storage) return fail("{}: {}", path, storage.error().message);
    addTraces(*storage, path, candidates);
  } else {
    candidates.push_back({path, 0, [&] { return readFile(path); }});
  }
  if (candidates.empty()) return fail("{} holds no .xplane.pb or .trace.json.gz file", path);
  return firstThatMatches(std::move(candidates), module, compilation, estimateDevice);
}

Result<ProfileTimes> findProfile(const Compilation& compilation, const Module& module,
                                 const Device& estimateDevice) {
  std::vector<Candidate> candidates;
  addTraces(compilation.storage, compilation.dumpPath, candidates);
  // Of several dumps in one folder, each may have a trace of its own.
  const std::string own =
      fs::path(compilation.dumpPath) / compilation.stem.substr(0, compilation.stem.rfind('/') + 1);
  const auto isElsewhere = [&](const Candidate& each) { return !each.path.starts_with(own); };
  if (!std::ranges::all_of(candidates, isElsewhere)) std::erase_if(candidates, isElsewhere);
  if (candidates.empty()) addTracesBeside(compilation, candidates);
  if (candidates.empty()) return fail("there is no profile in or beside the dump");
  return firstThatMatches(std::move(candidates), module, &compilation, estimateDevice);
}

}  // namespace hloscope::xla
