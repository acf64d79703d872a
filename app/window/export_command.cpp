#include <QApplication>

#include "app/commands/input.h"
#include "app/window/application.h"
#include "views/export/image_file.h"

namespace hloscope {
namespace {

// One step from the input to the end, for a diff that names no step.
StepPtr wholePipeline(const std::vector<StepPtr>& steps) {
  Step whole{.pass = "all passes", .before = steps.front()->module, .module = steps.back()->module};
  for (const StepPtr& step : steps)
    whole.lineage.insert(whole.lineage.end(), step->lineage.begin(), step->lineage.end());
  whole.failure = steps.back()->failure;
  return std::make_shared<const Step>(std::move(whole));
}

Result<views::ComparisonPtr> compareStep(const Input& input, const ExportArguments& arguments) {
  const Device device = HLO_TRY(pipelineOptions({})).device;
  if (!input.compilation && !input.module->header.verified)
    return views::compare(inputStep(input.module), 0, Origin::Hloscope, device);
  Timeline timeline(HLO_TRY(stepSourceOf(input, {})));
  const bool whole = !arguments.step && arguments.view == "diff";
  const size_t index = HLO_TRY(
      timeline.findStep(arguments.step.value_or(whole || input.compilation ? "last" : "0")));
  const StepPtr step = whole ? wholePipeline(timeline.allSteps()) : timeline.step(index);
  if (step->failure) return tl::unexpected(*step->failure);
  return views::compare(step, index, timeline.origin(), device);
}

Result<InstrId> findFocus(const views::Comparison& comparison, std::string_view name) {
  if (name.starts_with('%')) name.remove_prefix(1);
  for (const views::Side side : {views::Side::After, views::Side::Before})
    if (const auto id = comparison.side(side).module->findInstruction(name)) return *id;
  return fail("--focus: there is no instruction '{}' at step {} ({})", name, comparison.index,
              comparison.step->pass);
}

Result<views::Picture> draw(const Input& input, const ExportArguments& arguments) {
  views::PictureRequest request{.comparison = HLO_TRY(compareStep(input, arguments))};
  if (arguments.view == "schedule") request.kind = views::PictureKind::Schedule;
  if (arguments.view == "timings") request.kind = views::PictureKind::Timings;
  if (arguments.view != "graph") request.sides = views::Sides::Both;
  const auto& colors = views::kColoringNames;
  request.scene = {.radius = arguments.radius,
                   .onlyChanges = arguments.onlyChanges,
                   .overlaid = arguments.overlay,
                   .grouped = arguments.overview,
                   .coloring = static_cast<views::Coloring>(
                       std::ranges::find(colors, arguments.color) - colors.begin())};
  if (!arguments.focus.empty())
    request.scene.focus = {HLO_TRY(findFocus(*request.comparison, arguments.focus))};
  views::LayoutService service(QApplication::applicationFilePath());
  views::LayoutClient client(service, {});
  return views::composePicture(request, client);
}

// A flag that the chosen view would ignore.
std::optional<std::string> misusedFlag(const ExportArguments& arguments) {
  if (arguments.view == "diff") return std::nullopt;
  if (arguments.overlay) return "--overlay needs --view diff";
  if (arguments.view == "graph") {
    if (arguments.onlyChanges && !arguments.step)
      return "--only-changes needs --step or --view diff";
    return std::nullopt;
  }
  if (!arguments.focus.empty()) return "--focus narrows only the views graph and diff";
  for (const auto& [given, flag] : {std::pair(arguments.color != "op", "--color"),
                                    {arguments.onlyChanges, "--only-changes"},
                                    {arguments.overview, "--overview"}})
    if (given) return fmt::format("{} is only for the views graph and diff", flag);
  return std::nullopt;
}

}  // namespace

int exportCommand(const ExportArguments& arguments) {
  if (const auto format = views::imageFormatOf(arguments.output); !format) {
    reportError(arguments.output, format.error());
    return kExitUsage;
  }
  if (const std::optional<std::string> misuse = misusedFlag(arguments)) {
    printDiagnostic("hloscope", {.message = *misuse});
    return kExitUsage;
  }
  const bool asGiven = arguments.view == "graph" && !arguments.step;
  const std::optional<Input> input = openInput(arguments, asGiven ? Accept::Any : Accept::Verified);
  if (!input) return kExitBadInput;
  const auto application = startApplication(Display::Offscreen);
  if (!application) return reportError("hloscope", application.error());

  const Result<views::Picture> picture = draw(*input, arguments);
  if (!picture) return reportError(arguments.path, picture.error());
  if (const Status saved = views::savePicture(*picture, arguments.output); !saved)
    return reportError(arguments.output, saved.error());
  if (const QString warning = views::sizeWarning(*picture, arguments.output); !warning.isEmpty())
    printDiagnostic(arguments.output,
                    {.severity = Severity::Warning, .message = warning.toStdString()});
  return kExitDone;
}

}  // namespace hloscope
