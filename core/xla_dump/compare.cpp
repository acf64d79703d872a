#include "core/xla_dump/compare.h"

#include <algorithm>
#include <array>
#include <map>

#include "core/timeline/matching.h"
#include "core/xla_dump/buffers.h"
#include "core/xla_dump/kernels.h"
#include "core/xla_dump/snapshots.h"

namespace hloscope::xla {
namespace {

constexpr int64_t kMostPrintedElements = 10;  // by XLA, of one constant

// The name of a step that opens a pipeline depends on whether anything changed before it.
std::string_view passOf(const Step& step) {
  return step.pass == kSchedulingStep || step.pass == kUnlistedStep ? "pipeline-start"
                                                                    : std::string_view(step.pass);
}

bool samePass(const StepPtr& a, const StepPtr& b) {
  return passOf(*a) == passOf(*b) && a->pipeline == b->pipeline;
}

// A repeated flag has one entry for each value.
using Options = std::map<std::string, std::string>;

Options optionsOf(const Compilation& compilation, std::vector<std::string>& problems) {
  Options options;
  Result<std::vector<Option>> read = readOptions(compilation);
  if (compilation.find(".debug_options") == nullptr)
    read = fail("there is no debug_options file, so the options cannot be compared");
  if (!read) problems.push_back(fmt::format("{}: {}", compilation.dumpPath, read.error().message));
  for (const Option& option : read.value_or(std::vector<Option>())) {
    if (option.name.starts_with("xla_dump_")) continue;
    std::string& value = options[option.name];
    (value += value.empty() ? "" : ",") += option.value;
  }
  return options;
}

void compareOptions(const Compilation& before, const Compilation& after, CompilationDiff& diff) {
  std::map<std::string, OptionChange> all;
  for (auto& [name, value] : optionsOf(before, diff.problems)) all[name].before = std::move(value);
  for (auto& [name, value] : optionsOf(after, diff.problems)) all[name].after = std::move(value);
  if (!diff.problems.empty()) return;
  for (auto& [name, change] : all)
    if (change.before != change.after) diff.options.push_back({name, change.before, change.after});
}

// A product is a launch whether it goes to Triton or to cuBLAS. Loops and wrappers are none.
int64_t countLaunches(const std::vector<Thunk>& thunks) {
  constexpr std::array kNoLaunch{"Copy", "Memset", "Memzero", "Wait", "Done", "Sequential"};
  int64_t launches = 0;
  for (size_t at = 0; at < thunks.size(); ++at)
    launches += (at + 1 == thunks.size() || thunks[at + 1].depth <= thunks[at].depth) &&
                std::ranges::none_of(kNoLaunch, [&](const char* word) {
                  return thunks[at].kind.find(word) != std::string::npos;
                });
  return launches;
}

Totals totalsOf(const Compilation* compilation, std::vector<std::string>& damage) {
  if (compilation == nullptr) return {};
  Totals totals{.allocatedBytes = readBuffers(*compilation).allocatedBytes};
  const Kernels kernels = readKernels(*compilation);
  if (const std::string* fault = kernels.damage()) {
    damage.push_back(
        fmt::format("{}: XLA's launches are not counted: {}", compilation->dumpPath, *fault));
  } else if (!kernels.file.empty()) {
    totals.launches = countLaunches(kernels.thunks);
    totals.copies = std::ranges::count(kernels.thunks, "kCopy", &Thunk::kind);
  }
  return totals;
}

std::vector<InstrId> findLargeConstants(const Module& module) {
  std::vector<InstrId> ids;
  for (size_t index = 0; index < module.idLimit(); ++index)
    if (const auto id = static_cast<InstrId>(index);
        module.contains(id) && module[id].op == Op::Constant &&
        module[id].shape.elementCount() > kMostPrintedElements)
      ids.push_back(id);
  return ids;
}

bool differ(ModulePtr a, ModulePtr b) {
  if (a->instructionCount() != b->instructionCount()) return true;
  elideAlike(a, b);
  return a != b && !diffByStructure(*a, *b).empty();
}

// What the steps of one side tell of its module at each point of the alignment.
class Coverage {
 public:
  explicit Coverage(const Course& course) : steps_(course.steps) {
    const Compilation* dump = course.compilation;
    ends_ = dump == nullptr ||
            (dump->final && steps_.size() == dump->snapshots.size() && !isLost(*steps_.back()));
    if (dump == nullptr || dump->hint.empty())
      while (gapless_ < steps_.size() && !isLost(*steps_[gapless_])) ++gapless_;
    for (const StepPtr& step : steps_) ++runs_[{step->pipeline, step->pass}];
  }

  // Moves on to a pair. Whether every change up to there has a step, so that a pass which only the
  // other side has did nothing on this one.
  bool advance(std::optional<size_t> own) {
    if (own) next_ = *own + 1;
    return own ? *own < gapless_ : next_ < gapless_ || (ends_ && gapless_ == steps_.size());
  }

  // Past a gap, passes that recur may be aligned with the wrong run.
  bool isLandmark(std::optional<size_t> own) const {
    if (!own) return false;
    const Step& step = *steps_[*own];
    return !isLost(step) && step.pass != kUnlistedStep && runs_.at({step.pipeline, step.pass}) == 1;
  }

  bool hasEnded() const { return ends_ && next_ == steps_.size(); }

 private:
  std::span<const StepPtr> steps_;
  std::map<std::pair<std::string_view, std::string_view>, int64_t> runs_;
  size_t gapless_ = 0, next_ = 0;
  bool ends_;  // with the final module
};

void markComparable(const Course& before, const Course& after, std::vector<StepPair>& pairs) {
  Coverage first(before), second(after);
  for (StepPair& pair : pairs) {
    const bool firstShows = first.advance(pair.before), secondShows = second.advance(pair.after);
    pair.comparable = (firstShows && secondShows) ||
                      (first.isLandmark(pair.before) && second.isLandmark(pair.after)) ||
                      (first.hasEnded() && second.hasEnded());
  }
}

bool hasInput(const Course& course) {
  return course.compilation == nullptr || course.compilation->input;
}

void findParting(const Course& before, const Course& after, CompilationDiff& diff) {
  ModulePtr was = before.steps[0]->before, is = after.steps[0]->before;
  if (!diff.steps[0].comparable && hasInput(before) && hasInput(after) && differ(was, is)) {
    diff.parting = 0;
    return;
  }
  std::pair<ModulePtr, ModulePtr> alike;
  for (size_t at = 0; at < diff.steps.size(); ++at) {
    const StepPair& pair = diff.steps[at];
    if (pair.before) was = before.steps[*pair.before]->module;
    if (pair.after) is = after.steps[*pair.after]->module;
    if (!pair.comparable || std::exchange(alike, {was, is}) == std::pair(was, is)) continue;
    if (!differ(was, is)) continue;
    diff.parting = at;
    diff.partsExactly = at == 0 || diff.steps[at - 1].comparable;
    return;
  }
}

}  // namespace

void elideAlike(ModulePtr& a, ModulePtr& b) {
  const auto elides = [](const Module& module) {
    return std::ranges::any_of(findLargeConstants(module),
                               [&](InstrId id) { return module[id].isElidedConstant(); });
  };
  if (!elides(*a) && !elides(*b)) return;
  for (ModulePtr* module : {&a, &b}) {
    Module brief = **module;
    for (const InstrId id : findLargeConstants(brief)) {
      auto constant = std::make_shared<Instruction>(brief[id]);
      constant->attrs.literal = nullptr;
      constant->attrs.verbatim = "{...}";
      brief.setInstruction(id, std::move(constant));
    }
    *module = std::make_shared<const Module>(std::move(brief));
  }
}

// Quadratic in the number of steps that differ, of which XLA numbers at most 10,000.
std::vector<StepPair> alignSteps(std::span<const StepPtr> before, std::span<const StepPtr> after) {
  std::vector<StepPair> pairs;
  pairs.reserve(before.size() + after.size());
  const size_t common = std::ranges::mismatch(before, after, samePass).in1 - before.begin();
  for (size_t index = 0; index < common; ++index) pairs.push_back({index, index});
  const size_t rows = before.size() - common, columns = after.size() - common;
  std::vector<uint16_t> lengths((rows + 1) * (columns + 1));
  const auto longest = [&](size_t i, size_t j) -> uint16_t& {
    return lengths[i * (columns + 1) + j];
  };
  const auto same = [&](size_t i, size_t j) {
    return samePass(before[common + i], after[common + j]);
  };
  for (size_t i = rows; i-- > 0;)
    for (size_t j = columns; j-- > 0;)
      longest(i, j) =
          same(i, j) ? longest(i + 1, j + 1) + 1 : std::max(longest(i + 1, j), longest(i, j + 1));
  for (size_t i = 0, j = 0; i < rows || j < columns;) {
    if (i < rows && j < columns && same(i, j))
      pairs.push_back({common + i++, common + j++});
    else if (j == columns || (i < rows && longest(i + 1, j) >= longest(i, j + 1)))
      pairs.push_back({common + i++, std::nullopt});
    else
      pairs.push_back({std::nullopt, common + j++});
  }
  return pairs;
}

size_t alignedStep(std::span<const StepPtr> from, size_t index, std::span<const StepPtr> to) {
  if (index + 1 == from.size()) return to.size() - 1;
  size_t reached = 0;
  for (const StepPair& pair : alignSteps(from, to)) {
    reached = pair.after.value_or(reached);
    if (pair.before == index) break;
  }
  return reached;
}

std::optional<size_t> findCounterpart(const Dump& dump, const Compilation& compilation) {
  std::vector<size_t> namesakes;
  for (size_t index = 0; index < dump.modules.size(); ++index)
    if (dump.modules[index]->name == compilation.name) namesakes.push_back(index);
  if (namesakes.empty()) return std::nullopt;
  if (namesakes.size() == 1) return namesakes[0];
  const std::string signature = readOverview(compilation).signature;
  return std::ranges::max(namesakes, {}, [&](size_t index) {
    const Compilation& other = *dump.modules[index];
    return std::tuple(readOverview(other).signature == signature, other.id == compilation.id,
                      -std::abs(other.number - compilation.number));
  });
}

bool CompilationDiff::whollyComparable() const {
  return std::ranges::all_of(steps, &StepPair::comparable);
}

CompilationDiff compareCompilations(const Course& before, const Course& after) {
  CompilationDiff diff{.steps = alignSteps(before.steps, after.steps)};
  diff.before = totalsOf(before.compilation, diff.damage);
  diff.after = totalsOf(after.compilation, diff.damage);
  if (before.compilation != nullptr && after.compilation != nullptr)
    compareOptions(*before.compilation, *after.compilation, diff);
  markComparable(before, after, diff.steps);
  findParting(before, after, diff);
  return diff;
}

}  // namespace hloscope::xla
