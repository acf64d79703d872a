#include "core/xla_dump/kernels.h"

#include <map>
#include <unordered_map>

#include "core/analysis/cost.h"
#include "core/ir/quoted.h"
#include "core/xla_dump/scanning.h"

namespace hloscope::xla {
namespace {

using Annotations = std::unordered_map<int64_t, std::string>;

// A wrapper lacks its id, its annotation or both.
Annotations readAnnotations(std::string_view metadata) {
  Annotations annotations;
  std::string annotation;
  std::optional<int64_t> id;
  Lines lines(metadata);
  while (const std::optional<std::string_view> line = lines.next()) {
    ProtoLine field(*line);
    if (field.name == "profile_annotation") annotation = takeValue(field.value);
    if (field.name == "thunk_id") id = takeNumber(field.value);
    if (!field.closes) continue;
    if (id) annotations.try_emplace(*id, annotation);
    id.reset();
    annotation.clear();
  }
  return annotations;
}

// "[16, 1, 1]" or "{16, 1, 1}", after the marker.
std::optional<std::array<int64_t, 3>> sizesAfter(std::string_view text, std::string_view marker) {
  if (!skipPast(text, marker)) return std::nullopt;
  std::array<int64_t, 3> sizes{};
  for (int64_t& size : sizes) {
    text.remove_prefix(runLength(text, [](char c) { return isOneOf(c, " [{,"); }));
    const std::optional<int64_t> number = takeNumber(text);
    if (!number) return std::nullopt;
    size = *number;
  }
  return sizes;
}

// "NAME grid: [..] threads: [..] shared_memory: N bytes", or in older versions
// ", kernel = NAME, launch dimensions = blocks: {..}, threads/block: {..}".
void readLaunch(Thunk& thunk) {
  std::string_view name = thunk.detail;
  const bool older = skipPast(name, "kernel = ");
  const auto grid = sizesAfter(thunk.detail, older ? "blocks:" : " grid:");
  const auto threads = sizesAfter(thunk.detail, older ? "threads/block:" : " threads:");
  if (!grid || !threads) return;
  thunk.kernel = name.substr(0, name.find_first_of(" ,"));
  thunk.launch = Launch{*grid, *threads, numberAfter(thunk.detail, "shared_memory: ").value_or(0)};
}

bool startsThunk(std::string_view text) {
  text = withoutLeadingSpace(text);
  return takeNumber(text) && text.starts_with(": k");
}

// Children are indented further than their parent, but by no fixed amount. The first may share
// its parent's line, and the label of a branch may stand anywhere.
class SequenceReader {
 public:
  explicit SequenceReader(std::string_view metadata) : annotations_(readAnnotations(metadata)) {}

  Kernels read(std::string_view sequence) {
    Lines lines(sequence);
    while (const std::optional<std::string_view> line = lines.next()) {
      std::string_view rest = *line;
      for (size_t least = 0; startsThunk(rest); least = open_.back().indent + 1)
        rest = readThunk(rest, least, lines.number());
      std::string_view label = trimmed(rest);
      if (takeEnding(label, ":"))
        label_ = label;
      else if (!label.empty() && kernels_.thunks.empty() && kernels_.problems.empty())
        kernels_.problems.push_back(fmt::format("line {} is not a thunk", lines.number()));
    }
    if (kernels_.thunks.size() < annotations_.size())
      kernels_.problems.push_back(fmt::format("it lists {} of the {} thunks that have metadata",
                                              kernels_.thunks.size(), annotations_.size()));
    return std::move(kernels_);
  }

 private:
  struct Level {
    size_t indent;
    std::string branch;
  };

  // Returns what is left of the line: a child, or a label.
  std::string_view readThunk(std::string_view text, size_t leastIndent, int line) {
    const size_t indent = std::max(runLength(text, isSpace), leastIndent);
    text = withoutLeadingSpace(text);
    Thunk thunk{.id = *takeNumber(text), .line = line};
    take(text, ": ");
    thunk.kind = leadingWord(text);
    text.remove_prefix(thunk.kind.size());
    if (withoutLeadingSpace(text).starts_with('[') && skipPast(text, "]")) take(text, " ");
    place(thunk, indent);

    const std::string_view detail = trimmed(text);
    const bool goesOn = startsThunk(text) || (detail.ends_with(':') && !contains(detail, " "));
    if (!goesOn && detail != thunk.kind && detail != "(no description)") thunk.detail = detail;
    readLaunch(thunk);
    if (const auto found = annotations_.find(thunk.id);
        found != annotations_.end() && thunk.kind != "kCommandBuffer")
      thunk.instruction = found->second;
    kernels_.thunks.push_back(std::move(thunk));
    return goesOn ? text : std::string_view();
  }

  void place(Thunk& thunk, size_t indent) {
    for (; !open_.empty() && open_.back().indent >= indent; open_.pop_back())
      thunk.branch = open_.back().branch;
    if (open_.empty()) thunk.branch.clear();
    if (!label_.empty()) thunk.branch = std::exchange(label_, {});
    thunk.depth = static_cast<int>(open_.size());
    open_.push_back({indent, thunk.branch});
  }

  Annotations annotations_;
  Kernels kernels_;
  std::vector<Level> open_;  // the last thunk and its ancestors
  std::string label_;
};

std::optional<File> KernelCode::* slotOf(std::string_view path) {
  if (path.ends_with(".ptx")) return &KernelCode::ptx;
  if (!path.ends_with(".ll")) return nullptr;
  return contains(path, "ir-with-opt") ? &KernelCode::optimizedLlvm : &KernelCode::llvm;
}

}  // namespace

std::string toString(const std::array<int64_t, 3>& sizes) {
  const int shown = sizes[2] != 1 ? 3 : sizes[1] != 1 ? 2 : 1;
  return fmt::format("{}", fmt::join(sizes.begin(), sizes.begin() + shown, " × "));
}

int64_t Kernels::launches() const {
  return std::ranges::count_if(thunks, [](const Thunk& thunk) { return thunk.launch.has_value(); });
}

std::string Kernels::kernelOf(std::string_view instruction) const {
  bool listed = false;
  for (const Thunk& thunk : thunks) {
    if (thunk.instruction != instruction) continue;
    if (!thunk.kernel.empty()) return thunk.kernel;
    listed = true;
  }
  return listed ? "" : std::string(instruction);
}

std::string kernelSpelling(std::string_view instruction) {
  std::string name(instruction);
  std::ranges::replace_if(name, [](char c) { return c == '.' || c == '-'; }, '_');
  return name;
}

Kernels parseThunks(std::string_view sequence, std::string_view metadata) {
  return SequenceReader(metadata).read(sequence);
}

const std::string* Kernels::damage() const {
  const auto found = std::ranges::find_if(problems, [](const std::string& problem) {
    return contains(problem, ".thunk_sequence.txt");
  });
  return found == problems.end() ? nullptr : &*found;
}

Kernels readKernels(const Compilation& compilation) {
  std::string path, metadataPath;
  // The later file adds only the command buffers around the same thunks, and is not always there.
  const auto sequence = compilation.readReport(".thunk_sequence.txt", path);
  const auto metadata = compilation.readReport(".thunk_metadata.txt", metadataPath);
  Kernels kernels = parseThunks(sequence.value_or(""), metadata.value_or(""));
  for (std::string& problem : kernels.problems) problem = fmt::format("{}: {}", path, problem);
  for (const auto* text : {&sequence, &metadata})
    if (!*text) kernels.problems.push_back(text->error().message);
  if (sequence && !sequence->empty() && !sequence->ends_with('\n'))
    kernels.problems.push_back(fmt::format("{} is cut short", path));
  if (!kernels.thunks.empty() && metadata && metadata->empty())
    kernels.problems.emplace_back(
        "thunk_metadata.txt, which says what instruction each thunk runs, is missing or empty");
  kernels.file = std::move(path);
  return kernels;
}

std::vector<Thunk> inferThunks(const Module& module) {
  std::vector<Thunk> thunks;
  for (const InstrId id : findLaunches(module))
    thunks.push_back({.id = std::ssize(thunks) + 1,
                      .kind = std::string(module[id].opcode()),
                      .instruction = module[id].name});
  return thunks;
}

std::vector<std::string> kernelsDefinedIn(std::string_view code) {
  std::vector<std::string> names;
  Lines lines(code);
  while (std::optional<std::string_view> line = lines.next()) {
    const bool defines = line->starts_with("define ") && !line->starts_with("define internal") &&
                         !line->starts_with("define private") &&
                         !line->starts_with("define linkonce") && skipPast(*line, "@");
    if (!defines && !(line->starts_with('.') && skipPast(*line, ".entry "))) continue;
    take(*line, "\"");
    names.emplace_back(line->substr(0, line->find_first_of("(\" ")));
  }
  return names;
}

std::vector<KernelCode> indexCode(const Compilation& compilation) {
  std::map<std::string, KernelCode> byKernel;
  for (const File& file : compilation.files) {
    const auto slot = slotOf(file.path);
    if (slot == nullptr) continue;
    for (const std::string& kernel : kernelsDefinedIn(compilation.read(file).value_or(""))) {
      std::optional<File>& known =
          byKernel.try_emplace(kernel, KernelCode{kernel}).first->second.*slot;
      if (!known || known->modifiedNs < file.modifiedNs) known = file;
    }
  }
  std::vector<KernelCode> index;
  index.reserve(byKernel.size());
  for (auto& [kernel, code] : byKernel) index.push_back(std::move(code));
  return index;
}

const KernelCode* findCode(const std::vector<KernelCode>& index, std::string_view kernel) {
  for (const std::string& name : {std::string(kernel), kernelSpelling(kernel)})
    if (const auto found = std::ranges::lower_bound(index, name, {}, &KernelCode::kernel);
        found != index.end() && found->kernel == name)
      return &*found;
  return nullptr;
}

}  // namespace hloscope::xla
