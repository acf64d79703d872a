#include "core/xla_dump/dump.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "core/analysis/cost.h"
#include "core/support/units.h"
#include "core/text/suggestion.h"
#include "core/xla_dump/buffers.h"
#include "core/xla_dump/kernels.h"
#include "core/xla_dump/profile.h"
#include "core/xla_dump/scanning.h"
#include "core/xla_dump/snapshot_order.h"
#include "core/xla_dump/snapshots.h"

namespace hloscope::xla {
namespace {

constexpr int64_t kMaxMissingSnapshots = 100'000;

struct Group {
  Compilation compilation;
  std::vector<SnapshotFile> snapshots;
};
using Groups = std::map<std::string, Group, std::less<>>;  // by stem

std::string_view folderOf(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }
std::string_view nameOf(std::string_view path) { return path.substr(folderOf(path).size()); }

// --xla_dump_include_timestamp puts the time in front of most of a module's files, but not all.
std::string_view plainNameOf(std::string_view stem) {
  return nameOf(stem).substr(nameOf(stem).find("module_"));
}

using Owners = std::map<std::string, Group*, std::less<>>;  // by stem, with and without the time

Group* withLongestStem(const Owners& groups, std::string_view path) {
  for (size_t end = path.find_last_of("./"); end != path.npos && end > 0;
       end = path.find_last_of("./", end - 1))
    if (const auto found = groups.find(path.substr(0, end)); found != groups.end())
      return found->second;
  return nullptr;
}

Group* ownerOf(const Owners& groups, std::string_view path) {
  if (Group* group = withLongestStem(groups, path)) return group;
  const std::string_view folder = folderOf(path), name = nameOf(path);
  // The fusion visualiser puts the computation's name first.
  if (const size_t at = name.rfind(".module_");
      at != name.npos && at > 1 && name.ends_with(".html"))
    return withLongestStem(groups, fmt::format("{}{}", folder, name.substr(at + 1)));
  if (const size_t at = path.rfind("shardy/"); at != path.npos)
    return withLongestStem(groups, std::string(path).erase(at, std::size("shardy/") - 1));
  // module_0001.metadata.textproto has the number alone.
  if (!takeEnding(path, "metadata.textproto")) return nullptr;
  const auto found = groups.lower_bound(path);
  return found != groups.end() && found->first.starts_with(path) ? found->second : nullptr;
}

Groups sortFiles(const Storage& storage, Dump& dump) {
  Groups groups;
  std::vector<const File*> others;
  for (const File& file : storage.files) {
    if (std::optional<SnapshotName> name = parseSnapshotName(file.path)) {
      Group& group = groups[name->stem];
      group.compilation.files.push_back(file);
      group.snapshots.push_back({std::move(*name), file});
    } else {
      others.push_back(&file);
    }
  }
  Owners owners;
  for (auto& [stem, group] : groups)
    owners[stem] = owners[fmt::format("{}{}", folderOf(stem), plainNameOf(stem))] = &group;
  for (const File* file : others) {
    Group* owner = ownerOf(owners, file->path);
    if (owner != nullptr) owner->compilation.files.push_back(*file);
    if (!isProfileName(file->path) && (owner == nullptr || !isKnownReport(file->path)))
      dump.unknown.push_back(file->path);
  }
  return groups;
}

// What each module needs to know of the others: they share a name, an id or a number.
void relate(std::vector<Compilation>& modules, Dump& dump) {
  std::map<std::string_view, int> ids;
  std::map<std::pair<std::string_view, int64_t>, std::vector<std::string_view>> numbers;
  std::map<std::pair<std::string_view, std::string_view>, int> names;
  for (const Compilation& each : modules) {
    ++ids[plainNameOf(each.stem)];
    ++names[{folderOf(each.stem), each.name}];
    numbers[{folderOf(each.stem), each.number}].push_back(nameOf(each.stem));
  }
  for (Compilation& each : modules) {
    each.id = ids[plainNameOf(each.stem)] > 1 ? each.stem : plainNameOf(each.stem);
    each.hasNamesakes = names[{folderOf(each.stem), each.name}] > 1;
  }
  const auto clash =
      std::ranges::find_if(numbers, [](const auto& entry) { return entry.second.size() > 1; });
  if (clash != numbers.end())
    dump.problems.push_back(
        fmt::format("two runs are mixed in this folder: {} and {} have one number",
                    clash->second[0], clash->second[1]));
}

Error noDump(const Storage& storage, bool isFolder) {
  const std::string_view what = isFolder ? "folder" : "archive";
  const auto isArray = [](const File& file) { return file.path.ends_with(".npy"); };
  if (!isFolder && !storage.files.empty() && std::ranges::all_of(storage.files, isArray))
    return {.message = "this is an .npz file, not HLO; arrays go after run's --inputs"};
  const std::string holds =
      !storage.problems.empty() ? storage.problems.front()
      : storage.files.empty()
          ? "it is empty. XLA writes nothing for a program that it takes from JAX's compilation "
            "cache"
          : fmt::format("none of its {} is named like module_0001.jit_f.before_optimizations.txt",
                        countOf(std::ssize(storage.files), "file"));
  return {.message = fmt::format("this {} holds no XLA dump: {}. 'hloscope capture -- python "
                                 "train.py' makes one",
                                 what, holds)};
}

bool isFolder(const std::string& path) {
  std::error_code unreadable;
  return path != "-" && std::filesystem::is_directory(path, unreadable);
}

int64_t sizeOf(const CompilationPtr& compilation) {
  return compilation->snapshots.back().file().bytes;
}

bool isCalled(const Compilation& compilation, std::string_view choice) {
  return choice == compilation.name || choice == plainNameOf(compilation.stem) ||
         choice == fmt::format("module_{:04}", compilation.number) ||
         choice == fmt::format("{:04}", compilation.number);
}

std::string listIds(const std::vector<std::string_view>& ids) {
  constexpr size_t kMaxListed = 20;
  const size_t shown = std::min(ids.size(), kMaxListed);
  return fmt::format("{}{}", fmt::join(ids.begin(), ids.begin() + shown, ", "),
                     shown < ids.size() ? fmt::format(" and {} more", ids.size() - shown) : "");
}

std::string signatureOf(const Module& module) {
  constexpr size_t kMaxListed = 6;
  const auto listed = [&](const std::vector<Shape>& shapes) {
    std::vector<std::string> texts;
    for (const Shape& shape : std::span(shapes).first(std::min(shapes.size(), kMaxListed)))
      texts.push_back(toString(shape, false));
    if (shapes.size() > kMaxListed)
      texts.push_back(fmt::format("{} more", shapes.size() - kMaxListed));
    return fmt::format("({})", fmt::join(texts, ", "));
  };
  std::vector<Shape> parameters;
  for (const InstrId id : module.entry().parameters) parameters.push_back(module[id].shape);
  const Shape& result = module.root(module.header.entry).shape;
  return fmt::format("{} -> {}", listed(parameters),
                     result.isTuple() ? listed(result.elements) : toString(result, false));
}

}  // namespace

bool isDump(const std::string& path) { return isFolder(path) || isArchive(path); }

Result<Dump> openDump(const std::string& path, const std::stop_token& stop) {
  const StoragePtr storage =
      HLO_TRY(isFolder(path) ? openFolder(path, stop) : openArchive(path, stop));
  Dump dump{.path = path, .problems = storage->problems};
  std::vector<Compilation> modules;
  int64_t missingLeft = kMaxMissingSnapshots;
  for (auto& [stem, group] : sortFiles(*storage, dump)) {
    if (stop.stop_requested()) return fail("cancelled");
    Compilation& compilation = group.compilation;
    ModuleName named = *parseModuleName(nameOf(stem));
    compilation.name = std::move(named.name);
    compilation.number = named.number;
    compilation.stem = stem;
    compilation.dumpPath = path;
    compilation.storage = storage;
    std::ranges::sort(compilation.files, {}, &File::path);
    orderSnapshots(compilation, group.snapshots, missingLeft);
    if (compilation.snapshots.empty())
      dump.problems.push_back(compilation.problems.front());
    else
      modules.push_back(std::move(compilation));
  }
  if (modules.empty()) return tl::unexpected(noDump(*storage, isFolder(path)));
  std::ranges::stable_sort(modules, {}, [](const Compilation& each) {
    return std::pair(folderOf(each.stem), each.number);
  });
  relate(modules, dump);
  for (Compilation& each : modules)
    dump.modules.push_back(std::make_shared<const Compilation>(std::move(each)));
  return dump;
}

Result<size_t> findModule(const Dump& dump, const std::optional<std::string>& choice) {
  const std::vector<CompilationPtr>& modules = dump.modules;
  if (!choice) return std::ranges::max_element(modules, {}, sizeOf) - modules.begin();
  std::vector<std::string_view> ids, names, matches;
  size_t found = 0;
  for (size_t index = 0; index < modules.size(); ++index) {
    const Compilation& each = *modules[index];
    if (each.id == *choice) return index;
    ids.push_back(each.id);
    names.push_back(each.name);
    if (!isCalled(each, *choice)) continue;
    matches.push_back(each.id);
    found = index;
  }
  if (matches.size() == 1) return found;
  if (matches.size() > 1)
    return fail("'{}' names {} modules; give one of {}", *choice, matches.size(), listIds(matches));
  std::string_view digits = *choice;
  if (const auto position = takeNumber(digits);
      position && digits.empty() && !choice->starts_with('0') && *position <= std::ssize(modules))
    return *position - 1;
  return fail("there is no module '{}', only {}{}", *choice, listIds(ids),
              didYouMean(*choice, names));
}

Overview readOverview(const Compilation& compilation) {
  Overview overview{.allocatedBytes = readAllocatedBytes(compilation)};
  const auto last = loadLast(compilation);
  if (last) {
    overview.signature = signatureOf(*last->module);
    overview.instructions = last->module->instructionCount();
  }
  if (const Kernels kernels = readKernels(compilation);
      !kernels.file.empty() && kernels.damage() == nullptr)
    overview.kernels = kernels.launches();
  else if (last && last->module->header.scheduled && last->module->header.verified)
    overview.kernels = std::ssize(findLaunches(*last->module));
  return overview;
}

}  // namespace hloscope::xla
