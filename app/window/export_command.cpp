#include <QApplication>

#include "app/commands/input.h"
#include "app/window/application.h"
#include "app/window/export_subject.h"
#include "views/export/walkthrough.h"

namespace hloscope {
namespace {

using views::ImageFormat;
using views::PictureKind;

struct Flag {
  bool given;
  std::string_view name;
};

std::optional<std::string> firstOf(std::initializer_list<Flag> flags, std::string_view complaint) {
  for (const Flag& flag : flags)
    if (flag.given) return fmt::format("{} {}", flag.name, complaint);
  return std::nullopt;
}

std::optional<std::string> misusedInWalkthrough(const ExportArguments& arguments,
                                                ImageFormat format) {
  if (format != ImageFormat::Html && format != ImageFormat::Pdf)
    return "the name of a walkthrough must end in .html or .pdf";
  return firstOf({{arguments.step && format == ImageFormat::Pdf, "--step"},
                  {kindNamed(arguments.view) >= PictureKind::Thunks, "this --view"},
                  {arguments.preset != "plain" && arguments.preset != "dark", "this --preset"},
                  {!arguments.side.empty(), "--side"},
                  {arguments.overlay, "--overlay"},
                  {arguments.onlyChanges, "--only-changes"},
                  {arguments.overview, "--overview"},
                  {!arguments.labels.empty(), "--labels"},
                  {arguments.noLegend, "--no-legend"}},
                 "is for one picture, and this is a walkthrough of every step");
}

// A flag that the chosen view or format would ignore. A session file may have saved another view.
std::optional<std::string> misusedFlag(const ExportArguments& arguments, ImageFormat format) {
  if (arguments.scale && format != ImageFormat::Png) return "--scale is only for a PNG";
  if (isWalkthrough(arguments)) return misusedInWalkthrough(arguments, format);
  if (arguments.view == "diff" || (arguments.view.empty() && isSession(arguments)))
    return std::nullopt;
  const PictureKind kind = kindNamed(arguments.view);
  if (kind == PictureKind::Graph) {
    if (arguments.overlay) return "--overlay needs --view diff";
    if (arguments.onlyChanges && !arguments.step && !isSession(arguments))
      return "--only-changes needs --step or --view diff";
    return std::nullopt;
  }
  if (format == ImageFormat::Dot) return "DOT holds only the views graph and diff";
  if (!arguments.focus.empty()) return "--focus narrows only the views graph and diff";
  if (arguments.overlay && kind >= PictureKind::Timings) return "this view has no --overlay";
  return firstOf({{!arguments.color.empty() && arguments.color != "op", "--color"},
                  {arguments.onlyChanges && kind != PictureKind::Text, "--only-changes"},
                  {arguments.overview, "--overview"},
                  {!arguments.labels.empty(), "--labels"},
                  {arguments.noLegend, "--no-legend"},
                  {!arguments.notes.empty(), "--note"}},
                 "is only for the views graph and diff");
}

int exportPicture(const ExportSubject& subject, const ExportArguments& arguments,
                  ImageFormat format, views::LayoutClient& layouts) {
  const Result<views::Picture> picture = views::composePicture(subject.picture, layouts);
  if (!picture) return reportError(arguments.path, picture.error());
  if (const Status saved = views::savePicture(*picture, arguments.output, arguments.scale); !saved)
    return reportError(arguments.output, saved.error());
  for (const QString& warning : views::warningsOf(*picture, format, arguments.scale))
    printWarning(arguments.output, warning.toStdString());
  return kExitDone;
}

}  // namespace

int exportCommand(const ExportArguments& arguments) {
  const Result<ImageFormat> format = views::imageFormatOf(arguments.output);
  if (!format) {
    reportError(arguments.output, format.error());
    return kExitUsage;
  }
  if (const std::optional<std::string> misuse = misusedFlag(arguments, *format)) {
    printDiagnostic("hloscope", {.message = *misuse});
    return kExitUsage;
  }
  const auto application = startApplication(Display::Offscreen);
  if (!application) return reportError("hloscope", application.error());
  const std::optional<ExportSubject> subject = openExportSubject(arguments);
  if (!subject) return kExitBadInput;

  views::LayoutService service(QApplication::applicationFilePath());
  views::LayoutClient layouts(service, {});
  if (!isWalkthrough(arguments)) return exportPicture(*subject, arguments, *format, layouts);
  const Status saved = views::saveWalkthrough(subject->walkthrough, arguments.output, layouts);
  return saved ? kExitDone : reportError(arguments.output, saved.error());
}

}  // namespace hloscope
