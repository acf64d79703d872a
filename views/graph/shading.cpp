#include "views/graph/shading.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/timeline/lineage.h"
#include "views/common/shown_kind.h"
#include "views/common/wording.h"

namespace hloscope::views {
namespace {

// Values further below the greatest than this all get the coldest shade.
constexpr double kHeatRange = 1000;

template <typename Visit>
void forNodes(Scenes scenes, const Visit& visit) {
  for (const auto& scene : scenes)
    for (int node = 0; node < std::ssize(scene->nodes()); ++node)
      // The frame around one of several callees has no instructions of its own.
      if (!scene->nodes()[node].isGroup() || scene->nodes()[node].openable)
        visit(*scene, node, scene->nodes()[node]);
}

const Instruction* fusionAround(const Scene& scene, const SceneNode& node) {
  for (int above = node.parent; above >= 0; above = scene.nodes()[above].parent)
    if (const SceneNode& outer = scene.nodes()[above];
        !outer.isGroup() && outer.members[0].instruction->op == Op::Fusion)
      return outer.members[0].instruction;
  return nullptr;
}

// The legend's place and name for an op's fill; no name for the plain one.
std::pair<int, const char*> fillName(const Instruction& instruction) {
  if (instruction.op == Op::Parameter) return {0, "parameter"};
  switch (shownKindOf(instruction)) {
    case OpKind::Broadcast: return {1, "broadcast"};
    case OpKind::Reindex: return {2, "data movement"};
    case OpKind::Contraction: return {3, "dot, convolution"};
    case OpKind::Reduction: return {4, "reduction"};
    case OpKind::Fusion: return {5, "fusion"};
    case OpKind::Collective:
    case OpKind::Transfer: return {6, "communication"};
    case OpKind::Control: return {7, "call, loop"};
    default: return {8, nullptr};
  }
}

Legend shadeByOp(Scenes scenes) {
  std::map<int, std::pair<QString, Shade>> used;
  forNodes(scenes, [&](Scene& scene, int index, const SceneNode& node) {
    if (node.isGroup()) return;
    const Shade shade{.byOp = node.members[0].instruction};
    scene.setShade(index, shade, {});
    if (const auto [place, name] = fillName(*shade.byOp); name != nullptr)
      used.try_emplace(place, name, shade);
  });
  Legend legend;
  for (const auto& [place, entry] : used) legend.entries.push_back(entry);
  return legend;
}

using CategoryNames = std::array<const char*, kCategoryCount>;

Legend legendOfCategories(Scenes scenes, const CategoryNames& names, QString title) {
  std::array<bool, kCategoryCount> used{};
  forNodes(scenes, [&](Scene&, int, const SceneNode& node) {
    if (node.shade.category >= 0) used[node.shade.category] = true;
  });
  Legend legend{std::move(title)};
  for (int category = 0; category < kCategoryCount; ++category)
    if (used[category]) legend.entries.push_back({names[category], {.category = category}});
  return legend;
}

constexpr CategoryNames kKernelNames{"loop fusion", "not fused", "input fusion",
                                     "product or library call", "other fusion"};

int kernelCategory(const Instruction& instruction) {
  if (instruction.op == Op::Fusion) {
    const FusionKind kind = instruction.attrs.fusionKind;
    return kind == FusionKind::Loop ? 0 : kind == FusionKind::Input ? 2 : 4;
  }
  if (instruction.op == Op::CustomCall || facts(instruction.op).kind == OpKind::Contraction)
    return 3;
  return isLaunch(instruction) ? 1 : -1;
}

// A group takes its commonest kind of kernel.
Legend shadeByFusion(Scenes scenes) {
  forNodes(scenes, [&](Scene& scene, int index, const SceneNode& node) {
    if (const Instruction* fusion = fusionAround(scene, node))
      return scene.setShade(index, {.category = kernelCategory(*fusion)}, {});
    std::array<int64_t, kCategoryCount> counts{};
    int64_t kernels = 0;
    for (const Member& member : node.members)
      if (const int category = kernelCategory(*member.instruction); category >= 0) {
        ++counts[category];
        ++kernels;
      }
    if (kernels == 0) return;
    const QString tag = node.isGroup() ? counted(kernels, "kernel") : QString();
    scene.setShade(
        index, {.category = static_cast<int>(std::ranges::max_element(counts) - counts.begin())},
        tag);
  });
  return legendOfCategories(scenes, kKernelNames, "Kernels:");
}

constexpr CategoryNames kLayoutNames{"row-major", "column-major", "another order",
                                     "copy or transpose that moves data", ""};

int layoutCategory(const Module& module, const Instruction& instruction) {
  if (module.header.verified && instruction.shape.isArray() && !instruction.operands.empty()) {
    const Shape& source = module.operand(instruction, 0).shape;
    if ((instruction.op == Op::Copy && !sameMemoryOrder(source, instruction.shape)) ||
        (instruction.op == Op::Transpose &&
         !transposeIsFree(source, instruction.shape, instruction.attrs.dimensions)))
      return 3;
  }
  int category = -1;
  for (const Shape* leaf : leaves(instruction.shape))
    if (leaf->rank() > 1)
      category = std::max(category, leaf->isRowMajor()                     ? 0
                                    : std::ranges::is_sorted(leaf->layout) ? 1
                                                                           : 2);
  return category;
}

// A group takes the most unusual of its members' layouts, and counts those.
Legend shadeByLayout(Scenes scenes) {
  forNodes(scenes, [&](Scene& scene, int index, const SceneNode& node) {
    std::map<int, int64_t> counts;
    for (const Member& member : node.members)
      ++counts[layoutCategory(scene.moduleOf(member), *member.instruction)];
    const auto [category, count] = *counts.rbegin();
    scene.setShade(index, {.category = category},
                   node.isGroup() && category > 0 ? numberText(count) + " of these" : QString());
  });
  return legendOfCategories(scenes, kLayoutNames, "Result's layout:");
}

// Then the whole would outshine them. A kernel is one thing even when it is open.
bool isSeenInParts(const SceneNode& node) {
  return node.open && (node.isGroup() || node.members[0].instruction->op != Op::Fusion);
}

using Measure = std::function<double(const Scene&, const SceneNode&)>;  // 0 for nothing to show

Legend shadeByHeat(Scenes scenes, const Measure& measure,
                   const std::function<QString(double)>& format, QString title) {
  std::vector<double> values;
  double low = INFINITY, high = 0;
  forNodes(scenes, [&](Scene& scene, int, const SceneNode& node) {
    const double value = values.emplace_back(measure(scene, node));
    if (value <= 0 || isSeenInParts(node)) return;
    low = std::min(low, value);
    high = std::max(high, value);
  });
  if (high == 0) return {title + ": none here"};
  low = std::max(low, high / kHeatRange);
  auto next = values.begin();
  forNodes(scenes, [&](Scene& scene, int index, const SceneNode& node) {
    const double value = *next++;
    if (value <= 0) return;
    const double heat = high > low ? std::log(value / low) / std::log(high / low) : 1;
    scene.setShade(index, {.heat = isSeenInParts(node) ? -1 : std::clamp(heat, 0.0, 1.0)},
                   format(value));
  });
  return {.title = std::move(title), .low = format(low), .high = format(high)};
}

Legend shadeByBytes(Scenes scenes) {
  return shadeByHeat(
      scenes,
      [](const Scene&, const SceneNode& node) {
        int64_t largest = 0;
        // A tuple only points to what others hold.
        for (const Member& member : node.members)
          if (member.instruction->op != Op::Tuple)
            largest = std::max(largest, member.instruction->shape.byteSize());
        return static_cast<double>(largest);
      },
      [](double bytes) { return bytesText(std::llround(std::min(bytes, 9e18))); },
      "Size of the result; for a group, of its largest");
}

// The time of each instruction that launches kernels, with all that it calls.
std::vector<double> timesById(const Module& module, const Timings& timings, bool measured) {
  std::unordered_map<std::string_view, double> byName;
  for (const KernelTiming& kernel : timings.kernels)
    byName[kernel.instruction] +=
        measured ? kernel.measured.value_or(Measured()).medianUs * static_cast<double>(kernel.calls)
                 : kernel.estimateUs;
  std::vector<double> times(module.idLimit());
  if (byName.empty() || !module.header.verified) return times;
  const std::vector<InstrId> fusions = findFusions(module);
  std::vector<double> totals(module.computationLimit());
  for (const CompId computation : module.computations()) {
    if (fusions[indexOf(computation)] != InstrId::None) continue;
    for (const InstrId id : module[computation].instructions) {
      double& time = times[indexOf(id)];
      if (const auto own = byName.find(module[id].name); own != byName.end())
        time = own->second;
      else if (facts(module[id].op).kind == OpKind::Control)
        for (const CompId callee : module[id].callees) time += totals[indexOf(callee)];
      totals[indexOf(computation)] += time;
    }
  }
  return times;
}

Legend shadeByTime(Scenes scenes, const Timings* run) {
  const Comparison& comparison = *scenes.front()->comparison();
  if (!comparison.verified()) return {"Time: only a whole, well-typed module has estimates"};
  // A measurement and an estimate are for different devices, and share no scale.
  const bool measured = run != nullptr && scenes.back()->side() == Side::After &&
                        std::ranges::any_of(run->kernels, [](const KernelTiming& k) {
                          return k.measured.has_value();
                        });
  std::array<std::vector<double>, 2> times;
  times[0] = timesById(*comparison.before.module,
                       measured ? Timings() : comparison.before.estimates, false);
  times[1] =
      timesById(*comparison.after.module, measured ? *run : comparison.after.estimates, measured);
  QString title = "Time, estimated for the " + shown(comparison.after.estimates.estimateDevice, 40);
  if (const std::string& other = comparison.before.estimates.estimateDevice;
      scenes.front()->side() == Side::Before && other != comparison.after.estimates.estimateDevice)
    title += ", and before for the " + shown(other, 40);
  if (measured)
    title = QString("Time, measured on %1 (target %2)%3")
                .arg(shown(run->device, 48), shown(run->target, 16),
                     scenes.size() > 1 ? "; only the side after" : "");
  return shadeByHeat(
      scenes,
      [&](const Scene& scene, const SceneNode& node) {
        double total = 0;
        // In an overlay, a group counts what it holds now.
        for (const Member& member : node.members)
          if (node.ghost || member.side == scene.side())
            total += times[static_cast<size_t>(member.side)][indexOf(member.id())];
        return total;
      },
      [&](double micros) { return (measured ? "" : "≈ ") + microsText(micros); }, title);
}

// Each kernel before that went into a fusion names it.
void tagJoins(Scenes scenes) {
  const Comparison& comparison = *scenes.front()->comparison();
  const Module& after = *comparison.after.module;
  std::unordered_map<InstrId, InstrId> joins;
  for (const KernelChange& change : comparison.fusions)
    for (const KernelSource& source : change.sources)
      if (after.contains(change.kernel) && after[change.kernel].op == Op::Fusion &&
          comparison.diff.afterOf(source.kernel) != change.kernel)
        joins.emplace(source.kernel, change.kernel);
  forNodes(scenes, [&](Scene& scene, int index, const SceneNode& node) {
    if (const auto join = joins.find(node.id);
        join != joins.end() && node.members[0].side == Side::Before && node.tag.isEmpty())
      scene.setShade(index, node.shade, "→ " + shown(after[join->second].name, 28));
  });
}

Legend shade(Scenes scenes, Coloring coloring, const Timings* run) {
  switch (coloring) {
    case Coloring::Fusion: return shadeByFusion(scenes);
    case Coloring::Layout: return shadeByLayout(scenes);
    case Coloring::Bytes: return shadeByBytes(scenes);
    case Coloring::Time: return shadeByTime(scenes, run);
    case Coloring::Op: break;
  }
  return shadeByOp(scenes);
}

}  // namespace

void shadeScenes(Scenes scenes, const SceneOptions& options, const Timings* run) {
  Legend legend = shade(scenes, options.coloring, run);
  if (options.coloring == Coloring::Fusion || options.onlyChanges || scenes.front()->overlaid())
    tagJoins(scenes);
  forNodes(scenes, [&](Scene&, int, const SceneNode& node) { legend.dead |= node.dead; });
  for (const auto& scene : scenes) scene->setLegend(legend);
}

}  // namespace hloscope::views
