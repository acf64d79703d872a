#include "core/xla_dump/file_names.h"

#include "core/xla_dump/scanning.h"

namespace hloscope::xla {
namespace {

bool allDigits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, isDigit);
}

// Takes ".last" off the end.
std::string_view takeField(std::string_view& text) {
  const size_t dot = text.rfind('.');
  const std::string_view field = text.substr(dot + 1);
  text = text.substr(0, dot == text.npos ? 0 : dot);
  return field;
}

// STEM.cpu_, STEM.sm_9.0a_gpu_ or just STEM., with "after_optimizations" gone already.
void readFinal(std::string_view& name, SnapshotName& parsed) {
  parsed.role = SnapshotName::Role::Final;
  const std::string_view target = takeField(name);
  parsed.backend = target.ends_with("gpu_") ? "gpu" : target == "cpu_" ? "cpu" : "";
  if (std::string_view rest = name;
      !target.empty() && isDigit(target.front()) && takeField(rest).starts_with("sm_"))
    name = rest;
}

// STEM.NNNN.PIPELINE.after_PASS[.before_NEXT]. A module's name can end in a number too, as
// SyncTensorsGraph.1234 does, so the number is the last one in front of the pass.
bool readNumbered(std::string_view& name, SnapshotName& parsed) {
  constexpr std::string_view kAfter = ".after_", kBefore = ".before_";
  constexpr size_t kLeastDigits = 4;
  const size_t after = name.rfind(kAfter);
  if (after == name.npos) return false;
  const std::string_view passes = name.substr(after + kAfter.size());
  const size_t before = passes.rfind(kBefore);
  parsed.after = passes.substr(0, before);
  if (before != passes.npos) parsed.before = passes.substr(before + kBefore.size());

  const std::string_view head = name.substr(0, after);
  for (name = head; !name.empty();) {
    const size_t end = name.size();
    std::string_view field = takeField(name);
    if (field.size() < kLeastDigits || !allDigits(field) || end == head.size()) continue;
    parsed.pipeline = head.substr(end + 1);
    parsed.number = takeNumber(field).value_or(INT64_MAX);
    return true;
  }
  return false;
}

}  // namespace

std::optional<SnapshotName> parseSnapshotName(std::string_view path) {
  const std::string_view folder = path.substr(0, path.rfind('/') + 1);
  std::string_view name = path.substr(folder.size());
  SnapshotName parsed;
  takeEnding(name, ".gz");
  parsed.proto = takeEnding(name, ".hlo.pb");
  if (!parsed.proto && !takeEnding(name, ".txt")) return std::nullopt;
  if (!readNumbered(name, parsed)) {
    name = path.substr(folder.size());
    name = name.substr(0, name.rfind(parsed.proto ? ".hlo.pb" : ".txt"));
    parsed = {.role = SnapshotName::Role::Input, .proto = parsed.proto};
    if (takeEnding(name, "after_optimizations"))
      readFinal(name, parsed);
    else if (!takeEnding(name, ".before_optimizations"))
      return std::nullopt;
  }
  if (!parseModuleName(name)) return std::nullopt;
  parsed.stem = std::string(folder).append(name);
  return parsed;
}

std::optional<ModuleName> parseModuleName(std::string_view fileName) {
  // --xla_dump_include_timestamp puts the time in front.
  if (takeNumber(fileName) && !take(fileName, ".")) return std::nullopt;
  if (!take(fileName, "module_")) return std::nullopt;
  const std::optional<int64_t> number = takeNumber(fileName);
  if (!number || !(fileName.empty() || take(fileName, "."))) return std::nullopt;
  // Some builds add the change list that they were made from.
  if (std::string_view rest = fileName; contains(rest, ".cl_")) {
    std::string_view last = takeField(rest);
    if (take(last, "cl_") && allDigits(last)) fileName = rest;
  }
  return ModuleName{*number, std::string(fileName)};
}

bool isKnownReport(std::string_view path) {
  static constexpr std::string_view kEndings[] = {".after_spmd_partitioner.txt",
                                                  ".after_spmd_partitioner.hlo.pb",
                                                  "-buffer-assignment.txt",
                                                  "-buffer-assignment-values.txt",
                                                  "-live-range.txt",
                                                  "-memory-usage-report.txt",
                                                  "-memory-usage-report.pb",
                                                  ".priority_fusion_dump.txt",
                                                  ".thunk_sequence.txt",
                                                  ".thunk_sequence_after_thunk_passes.txt",
                                                  ".thunk_metadata.txt",
                                                  ".debug_options",
                                                  ".config.pbtxt",
                                                  ".gpu_target_config.pbtxt",
                                                  ".autotune_results.pbtxt",
                                                  ".metadata.textproto",
                                                  "/compile_options.textproto",
                                                  "/topology.textproto",
                                                  "/compile_options.pb",
                                                  "/topology.pb",
                                                  ".mlir",
                                                  ".ll",
                                                  ".ptx",
                                                  ".o",
                                                  ".dot",
                                                  ".html"};
  takeEnding(path, ".gz");
  return std::ranges::any_of(kEndings, [&](std::string_view end) { return path.ends_with(end); });
}

}  // namespace hloscope::xla
