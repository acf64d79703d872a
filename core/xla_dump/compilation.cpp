#include "core/xla_dump/compilation.h"

#include <map>

#include "core/analysis/device_reader.h"
#include "core/ir/quoted.h"
#include "core/load/unpack.h"
#include "core/xla_dump/scanning.h"

namespace hloscope::xla {

const File* Compilation::find(std::string_view ending) const {
  const File* newest = nullptr;
  for (const File& file : files) {
    std::string_view path = file.path;
    takeEnding(path, ".gz");
    if (path.ends_with(ending) && (newest == nullptr || file.modifiedNs > newest->modifiedNs))
      newest = &file;
  }
  return newest;
}

Result<std::string> Compilation::read(const File& file) const {
  return unpack(HLO_TRY(storage->read(file)));
}

Result<std::string> Compilation::readReport(std::string_view ending, std::string& path) const {
  const File* file = find(ending);
  if (file == nullptr) return std::string();
  path = file->path;
  Result<std::string> text = read(*file);
  if (!text) return fail("{}: {}", file->name(), text.error().message);
  return text;
}

std::string Compilation::pathOf(const File& file) const {
  return fmt::format("{}{}{}", dumpPath, dumpPath.ends_with('/') ? "" : "/", file.path);
}

Result<std::vector<Option>> readOptions(const Compilation& compilation) {
  std::string path;
  return parseOptions(HLO_TRY(compilation.readReport(".debug_options", path)));
}

// A repeated field becomes a list, and a message stays one value.
std::vector<Option> parseOptions(std::string_view text) {
  std::map<std::string, std::string, std::less<>> values;
  std::string* value = nullptr;
  int64_t depth = 0;
  Lines lines(text);
  while (const std::optional<std::string_view> line = lines.next()) {
    ProtoLine field(*line);
    if (depth > 0) {
      value->append(" ").append(trimmed(*line));
    } else if (!field.name.empty()) {
      const auto [entry, isNew] = values.try_emplace(std::string(field.name));
      value = &entry->second;
      value->append(isNew ? "" : ", ");
      value->append(field.value.starts_with('"') ? takeValue(field.value)
                                                 : std::string(field.value));
    } else {
      continue;
    }
    depth += field.opens ? 1 : field.closes ? -1 : 0;
  }
  std::vector<Option> options;
  options.reserve(values.size());
  for (auto& [name, each] : values) options.push_back({name, std::move(each)});
  return options;
}

std::optional<Device> readTargetDevice(const Compilation& compilation) {
  std::string path;
  Result<Device> device =
      compilation.readReport(".gpu_target_config.pbtxt", path).and_then(readDevice);
  if (!device) return std::nullopt;
  return std::move(*device);
}

}  // namespace hloscope::xla
