#include "app/window/export_subject.h"

#include "app/commands/input.h"
#include "app/document/session_file.h"
#include "app/window/document_replay.h"
#include "app/window/opened_input.h"
#include "core/support/files.h"
#include "core/xla_dump/explainer.h"
#include "core/xla_dump/profile.h"
#include "views/annotations/pinning.h"
#include "views/common/wording.h"
#include "views/compare/compare_sheets.h"
#include "views/export/sheet_picture.h"
#include "views/kernels/step_times_sheet.h"

namespace hloscope {
namespace {

using views::Annotation;
using views::ComparisonPtr;
using views::PictureKind;
using views::Sides;

template <typename Enum, size_t kCount>
std::optional<Enum> named(const std::array<std::string_view, kCount>& names,
                          std::string_view name) {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional(Enum(found - names.begin()));
}

// One step from the input to the end, for a diff that names no step.
ComparisonPtr compareEnds(const views::BranchPtr& branch) {
  const std::vector<StepPtr>& steps = branch->steps;
  Step whole{.pass = "all passes", .before = steps.front()->module, .module = steps.back()->module};
  for (const StepPtr& step : steps)
    whole.lineage.insert(whole.lineage.end(), step->lineage.begin(), step->lineage.end());
  auto comparison = std::make_shared<views::Comparison>(
      *views::compare(std::make_shared<const Step>(std::move(whole)), steps.size() - 1,
                      branch->origin, branch->device));
  comparison->before.branch = comparison->after.branch = branch;
  comparison->before.index = 0;
  return comparison;
}

// Under the name that the window gives it, which annotations may ask for.
views::Branch blankBranch(const Input& input, const std::string& path) {
  if (!input.compilation) return {.name = "Default passes"};
  return {.name = "XLA, " + displayName(QString::fromStdString(path)),
          .origin = Origin::Xla,
          .device = xla::readTargetDevice(*input.compilation).value_or(h100()),
          .compilation = input.compilation};
}

// It runs no more passes than the picture needs.
Result<ComparisonPtr> compareStep(const Input& input, const ExportArguments& arguments) {
  views::Branch branch = blankBranch(input, arguments.path);
  if (!input.compilation && !input.module->header.verified) {
    branch.steps = {inputStep(input.module)};
    branch.complete = true;
    return views::compare({std::make_shared<const views::Branch>(std::move(branch)), 0});
  }
  Timeline timeline(HLO_TRY(stepSourceOf(input, {})));
  const PictureKind kind = kindNamed(arguments.view);
  const bool walkthrough = isWalkthrough(arguments);
  const bool ends =
      !arguments.step && !walkthrough &&
      (arguments.view == "diff" || kind == PictureKind::Fusions || kind == PictureKind::Layouts);
  const bool last = ends || (input.compilation && !walkthrough);
  const size_t index = HLO_TRY(timeline.findStep(arguments.step.value_or(last ? "last" : "0")));
  if (const auto& failure = timeline.step(index)->failure; failure && !walkthrough)
    return tl::unexpected(*failure);
  branch.complete =
      last || walkthrough || !arguments.notes.empty() || !arguments.annotations.empty();
  if (branch.complete) branch.steps = timeline.allSteps();
  while (branch.steps.size() <= index) branch.steps.push_back(timeline.step(branch.steps.size()));
  if (input.compilation && (walkthrough || kind == PictureKind::Layouts))
    branch.explainer = xla::makeExplainer(branch.steps, input.compilation);
  const auto shared = std::make_shared<const views::Branch>(std::move(branch));
  return ends ? compareEnds(shared) : views::compare({shared, index});
}

bool isOfKernels(PictureKind kind) {
  return kind == PictureKind::Timings || kind == PictureKind::Roofline;
}

// As in the window, a profile in or beside a dump gives XLA's times for its final module.
void addProfile(Replay& replay, const ExportArguments& arguments) {
  const views::Branch& branch = replay.comparison->branch();
  const PictureKind kind = kindNamed(arguments.view);
  if (!branch.compilation ||
      !(isWalkthrough(arguments) || arguments.color == "time" || isOfKernels(kind)))
    return;
  const ModulePtr& last = branch.steps.back()->module;
  if (auto profile = xla::findProfile(*branch.compilation, *last, branch.device)) {
    replay.timings[last] = std::make_shared<const Timings>(std::move(profile->timings));
    replay.warnings = std::move(profile->warnings);
  }
}

// A module or a dump stands as a session that has saved nothing.
std::optional<Replay> openReplay(const ExportArguments& arguments) {
  Result<Replay> replay;
  if (isSession(arguments)) {
    replay = arguments.module ? fail("a session file has chosen its module, so --module cannot")
                              : replaySession(arguments.path, arguments.step);
  } else {
    const bool asGiven = !arguments.step && (arguments.view.empty() || arguments.view == "graph" ||
                                             arguments.view == "text");
    const std::optional<Input> input =
        openInput(arguments, asGiven ? Accept::Any : Accept::Verified);
    if (!input) return std::nullopt;
    replay = compareStep(*input, arguments).map([&](const ComparisonPtr& comparison) {
      Replay made{.view = {.sides = Sides::After}, .comparison = comparison};
      addProfile(made, arguments);
      return made;
    });
  }
  if (!replay) {
    reportError(arguments.path, replay.error());
    return std::nullopt;
  }
  for (const std::string& warning : replay->warnings) printWarning(arguments.path, warning);
  return std::move(*replay);
}

PictureKind savedKind(const document::SavedView& view) {
  if (view.tab == "kernels" && view.page != "roofline") return PictureKind::Timings;
  if (view.tab != "xla")
    return kindNamed(view.page.empty() || view.page == "order" ? view.tab : view.page);
  if (view.page == "memory") return PictureKind::XlaMemory;
  if (view.page == "allocations") return PictureKind::XlaBuffers;
  return view.page == "options" ? PictureKind::XlaOptions : PictureKind::Thunks;
}

// The page of the Kernels tab that is about all the steps. Without any times, it has no sheet.
std::vector<views::SheetPtr> stepTimesOf(const Replay& replay) {
  const std::vector<StepPtr>& steps = replay.comparison->branch().steps;
  std::vector<views::StepTime> times;
  for (size_t index = 0; index < steps.size(); ++index)
    if (const views::TimingsPtr run = replay.timingsOf(steps[index]->module);
        run && run->total && (index == 0 || steps[index]->changed()))
      times.push_back({index, views::shown(steps[index]->pass), run});
  if (times.empty()) return {};
  return {std::make_shared<views::StepTimesSheet>(std::move(times), replay.comparison->index)};
}

// Those that need more than a request holds: other runs, or two whole branches. None for the rest.
Result<std::vector<views::SheetPtr>> ownSheetsOf(const views::PictureRequest& request,
                                                 const Replay& replay, bool savedTab) {
  const ComparisonPtr& comparison = replay.comparison;
  if (savedTab && replay.view.tab == "compare" && comparison->span == views::Span::Branches) {
    const auto diff = std::make_shared<const views::BranchDiff>(comparison);
    std::vector<views::SheetPtr> sheets{std::make_shared<views::FigureSheet>(diff)};
    if (comparison->verified()) sheets.push_back(std::make_shared<views::KernelPairSheet>(diff));
    return sheets;
  }
  if (savedTab && replay.view.page == "steps") return stepTimesOf(replay);
  if (!isOfKernels(request.kind)) return {};
  return views::sheetsOf(request, replay.timingsOf(comparison->before.step().module));
}

// What the step in view calls so, or else the first step that has the name.
Result<views::Pin> pinNamed(const std::string& name, const views::Comparison& comparison) {
  for (const std::string& step : {std::to_string(comparison.index), std::string()})
    if (const Annotation note{.pins = {{name, step}}};
        views::checkPins(comparison.branch(), {&note, 1}).empty())
      return note.pins.front();
  return fail("there is no instruction '{}' at any step", name);
}

Result<InstrId> findFocus(const views::Comparison& comparison, std::string_view name) {
  if (name.starts_with('%')) name.remove_prefix(1);
  for (const views::Side side : {views::Side::After, views::Side::Before})
    if (const auto id = comparison.side(side).module->findInstruction(name)) return *id;
  return fail("--focus: there is no instruction '{}' at step {} ({})", name, comparison.index,
              comparison.step->pass);
}

Result<views::Annotations> annotationsOf(const ExportArguments& arguments,
                                         const views::Comparison& comparison) {
  views::Annotations all;
  if (const std::string& path = arguments.annotations; !path.empty()) {
    Result<views::Annotations> read = readFile(path).and_then(views::annotationsFromJson);
    if (!read) return fail("--annotations {}: {}", path, read.error().message);
    all = std::move(*read);
    if (const auto faults = views::checkPins(comparison.branch(), all); !faults.empty())
      return fail("--annotations {}: {}", path, faults.front());
  }
  const auto add = [&](std::string_view flag, Annotation annotation) -> Status {
    if (const Status valid = views::validate(all.emplace_back(std::move(annotation))); !valid)
      return fail("{}: {}", flag, valid.error().message);
    return {};
  };
  for (const std::string& note : arguments.notes) {
    const size_t equals = note.find('=');
    const Result<views::Pin> pin = pinNamed(note.substr(0, equals), comparison);
    if (!pin) return fail("--note: {}", pin.error().message);
    HLO_CHECK(add("--note", {.pins = {*pin}, .text = note.substr(equals + 1)}));
  }
  if (!arguments.caption.empty())
    HLO_CHECK(add("--caption", {.kind = Annotation::Kind::Caption, .text = arguments.caption}));
  return all;
}

views::PictureStyle styleOf(const ExportArguments& arguments) {
  views::PictureStyle style{
      *std::ranges::find(views::kPresets, arguments.preset, &views::Preset::name),
      named<views::Labels>(views::kLabelsNames, arguments.labels), !arguments.noLegend};
  if (!arguments.theme.empty()) style.preset.dark = arguments.theme == "dark";
  return style;
}

Sides sidesOf(const ExportArguments& arguments, const Replay& replay, PictureKind kind) {
  constexpr std::array<std::string_view, 3> kNames{"before", "after", "both"};
  if (const std::optional<Sides> sides = named<Sides>(kNames, arguments.side)) return *sides;
  if (arguments.view.empty())
    return kind == PictureKind::Graph && replay.comparison->diff.empty() ? Sides::After
                                                                         : replay.view.sides;
  return arguments.view == "graph" || kind >= PictureKind::Timings ? Sides::After : Sides::Both;
}

Result<views::PictureRequest> pictureOf(const ExportArguments& arguments, const Replay& replay) {
  const PictureKind kind =
      arguments.view.empty() ? savedKind(replay.view) : kindNamed(arguments.view);
  views::PictureRequest request{.kind = kind,
                                .comparison = replay.comparison,
                                .sides = sidesOf(arguments, replay, kind),
                                .scene = replay.scene,
                                .run = replay.timingsOf(replay.comparison->after.module),
                                .annotations = replay.annotations,
                                .style = styleOf(arguments)};
  for (Annotation& each : HLO_TRY(annotationsOf(arguments, *replay.comparison)))
    request.annotations.push_back(std::move(each));
  if (isOfKernels(kind) && request.sides == Sides::Before)
    request.run = replay.timingsOf(replay.comparison->before.step().module);
  if (!isWalkthrough(arguments))
    request.sheets = HLO_TRY(ownSheetsOf(request, replay, arguments.view.empty()));
  views::SceneOptions& scene = request.scene;
  if (kind != PictureKind::Graph) scene = {.overlaid = replay.view.overlaid.value_or(false)};
  if (arguments.onlyChanges || !arguments.focus.empty()) {
    scene.focus.clear();
    scene.paths = false;
    scene.radius = arguments.radius;
  }
  if (!isWalkthrough(arguments))
    for (const std::string& name : arguments.focus)
      scene.focus.push_back(HLO_TRY(findFocus(*replay.comparison, name)));
  scene.onlyChanges |= arguments.onlyChanges;
  scene.overlaid |= arguments.overlay;
  scene.grouped |= arguments.overview;
  scene.coloring =
      named<views::Coloring>(views::kColoringNames, arguments.color).value_or(scene.coloring);
  return request;
}

Result<ExportSubject> subjectOf(const ExportArguments& arguments, const Replay& replay) {
  const views::PictureRequest picture = HLO_TRY(pictureOf(arguments, replay));
  views::WalkthroughRequest walkthrough{
      .branch = replay.comparison->after.branch,
      .annotations = picture.annotations,
      .runs = replay.timings,
      .coloring = picture.scene.coloring,
      .dark = picture.style.preset.dark,
      .lead = named<PictureKind>(views::kPictureKindNames, arguments.view),
      .radius = arguments.radius,
      .start = arguments.step ? replay.comparison->index : 0};
  if (isWalkthrough(arguments))
    for (const std::string& name : arguments.focus)
      walkthrough.focus.push_back(HLO_TRY(pinNamed(name, *replay.comparison)));
  return ExportSubject{picture, std::move(walkthrough)};
}

}  // namespace

bool isWalkthrough(const ExportArguments& arguments) {
  return arguments.walkthrough ||
         views::imageFormatOf(arguments.output) == views::ImageFormat::Html;
}

bool isSession(const ExportArguments& arguments) { return document::isSessionFile(arguments.path); }

PictureKind kindNamed(std::string_view view) {
  return named<PictureKind>(views::kPictureKindNames, view).value_or(PictureKind::Graph);
}

std::optional<ExportSubject> openExportSubject(const ExportArguments& arguments) {
  const std::optional<Replay> replay = openReplay(arguments);
  if (!replay) return std::nullopt;
  for (const std::string& fault :
       views::checkPins(replay->comparison->branch(), replay->annotations))
    printWarning(arguments.path, fault);
  Result<ExportSubject> subject = subjectOf(arguments, *replay);
  if (subject) return std::move(*subject);
  reportError(arguments.path, subject.error());
  return std::nullopt;
}

}  // namespace hloscope
