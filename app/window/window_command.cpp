#include <QApplication>
#include <QFileInfo>
#include <cstdio>
#include <iostream>

#include "app/commands/input.h"
#include "app/window/application.h"
#include "app/window/examples.h"
#include "app/window/lesson_catalogue.h"
#include "app/window/main_window.h"
#include "app/window/presentation.h"
#include "app/window/profile_importer.h"
#include "app/window/workspace.h"
#include "core/timeline/lookup.h"
#include "views/common/trace.h"
#include "views/export/image_file.h"
#include "views/graph/graphviz.h"

namespace hloscope {
namespace {

constexpr QSize kScreenshotSize(1600, 1000);
constexpr const char* kStartTab = "start";

// Diagnostics go to the terminal too. `status` becomes the exit status of a screenshot.
void reportProblems(MainWindow& window, const std::string& path, int& status) {
  Session& session = window.session();
  QObject::connect(&session, &Session::failedToOpen, &session, [&](const LoadFailure& failure) {
    for (const Diagnostic& diagnostic : failure.diagnostics)
      printDiagnostic((failure.path.isEmpty() ? failure.name : failure.path).toStdString(),
                      diagnostic);
    status = kExitBadInput;
  });
  QObject::connect(&session, &Session::refused, &session,
                   [&status, path](const Error& error) { status = reportError(path, error); });
  QObject::connect(&window.profiles(), &ProfileImporter::failed, &session,
                   [&status](const QString& trace, const Error& error) {
                     status = reportError(trace.toStdString(), error);
                   });
}

// By the first word of its title, which may go on with a count.
Status showTab(Workspace& workspace, const std::string& name) {
  std::vector<std::string> names;
  for (int tab = 0; tab < workspace.count(); ++tab) {
    if (!workspace.isTabEnabled(tab) || !workspace.isTabVisible(tab)) continue;
    names.push_back(workspace.tabText(tab).section(' ', 0, 0).toLower().toStdString());
    if (names.back() != name) continue;
    workspace.setCurrentIndex(tab);
    return {};
  }
  return fail("--tab: there is no tab '{}' here; there are: {}", name, fmt::join(names, ", "));
}

Status selectNames(MainWindow& window, const std::vector<std::string>& names) {
  const views::Comparison& comparison = *window.session().comparison();
  std::vector<InstrId> ids;
  for (const std::string& name : names) {
    const Result<InstrId> after = findByName(*comparison.after.module, name);
    const Result<InstrId> found = after ? after : findByName(*comparison.before.module, name);
    if (!found) return fail("--select: {}", after.error().message);
    ids.push_back(*found);
  }
  window.selection().select(std::move(ids));
  return {};
}

// Which tabs and names there are is known only once the step that was asked for is in view.
void arrangeOnArrival(MainWindow& window, const WindowArguments& arguments) {
  if (arguments.tab.empty() && arguments.select.empty()) return;
  Session& session = window.session();
  auto* once = new QObject(&window);
  QObject::connect(&session, &Session::compared, once, [&window, &session, &arguments, once] {
    if (session.seeking()) return;
    session.disconnect(once);
    for (const Status& done :
         {arguments.tab.empty() ? Status() : showTab(window.workspace(), arguments.tab),
          selectNames(window, arguments.select)})
      if (!done) Q_EMIT session.refused(done.error());
  });
}

StartingPoint startingPoint(const WindowArguments& arguments) {
  StartingPoint point{arguments.module, arguments.step};
  if (const QString other = QString::fromStdString(arguments.compareWith); QFileInfo::exists(other))
    point.beside = other;
  else if (!other.isEmpty())
    point.against = arguments.compareWith;
  return point;
}

std::optional<QSize> sizeIn(const std::string& text) {
  const QStringList parts = QString::fromStdString(text).split('x');
  const QSize size(parts.front().toInt(), parts.back().toInt());
  const bool sensible = size == size.expandedTo({200, 200}).boundedTo({8000, 8000});
  return parts.size() == 2 && sensible ? std::optional(size) : std::nullopt;
}

// An empty one is the start page.
std::vector<std::string> pathsToOpen(const WindowArguments& arguments) {
  if (!arguments.lesson.empty())
    return {findLesson(QString::fromStdString(arguments.lesson))->path.toStdString()};
  if (!arguments.paths.empty()) return arguments.paths;
  const bool needsModule = !arguments.screenshot.empty() || arguments.step || arguments.module ||
                           !arguments.tab.empty() || !arguments.select.empty() ||
                           !arguments.compareWith.empty() || !arguments.profile.empty();
  return {needsModule && arguments.tab != kStartTab ? kTourPath : ""};
}

Status saveScreenshot(MainWindow& window, const std::string& path) {
  // Showing one result can start the work for the next.
  do {
    while (!window.settled()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    for (int turn = 0; turn < 3; ++turn) QApplication::processEvents();
  } while (!window.settled());
  QWidget* stage = window.presentation().stage();
  const QImage image = (stage != nullptr ? stage : &window)->grab().toImage();
  views::trace("settled");
  return views::savePng(image, path);
}

void present(MainWindow& window, bool screenshot) {
  const QSize size = window.size();
  window.presentation().setActive(true);
  if (!screenshot) return;
  window.presentation().stage()->showNormal();
  window.presentation().stage()->resize(size);
}

int showWindows(const WindowArguments& arguments) {
  const bool screenshot = !arguments.screenshot.empty();
  // A screenshot must not depend on how the user left the window, nor change that.
  const QString settings = screenshot ? QString() : SettingsFile::usualPath();
  chooseTheme(
      themeNamed(QString::fromStdString(arguments.theme)).value_or(SettingsFile(settings)->theme));
  int status = kExitDone;
  std::vector<std::unique_ptr<MainWindow>> windows;
  for (const std::string& path : pathsToOpen(arguments)) {
    std::optional<StylingPause> pause;
    if (windows.empty()) pause.emplace();
    MainWindow& window = *windows.emplace_back(
        std::make_unique<MainWindow>(QApplication::applicationFilePath(), settings));
    reportProblems(window, path, status);
    if (!path.empty()) {
      arrangeOnArrival(window, arguments);
      window.session().open(QString::fromStdString(path), startingPoint(arguments));
      window.profiles().import(QString::fromStdString(arguments.profile));
    }
    pause.reset();
    if (screenshot) window.resize(kScreenshotSize);
    if (!arguments.size.empty()) window.resize(*sizeIn(arguments.size));
    // Or the last would hide all the others.
    if (windows.size() > 1) window.move(windows[windows.size() - 2]->pos() + QPoint(32, 32));
    window.show();
  }
  if (arguments.present) present(*windows.back(), screenshot);
  if (!screenshot) return QApplication::exec();
  const Status saved = saveScreenshot(*windows.front(), arguments.screenshot);
  return saved ? status : reportError(arguments.screenshot, saved.error());
}

}  // namespace

int windowCommand(const WindowArguments& arguments) {
  if (!arguments.screenshot.empty() && arguments.paths.size() > 1) {
    printDiagnostic("hloscope", {.message = "--screenshot takes one PATH"});
    return kExitUsage;
  }
  if (!arguments.size.empty() && !sizeIn(arguments.size)) {
    printDiagnostic("hloscope", {.message = "--size takes WxH, each from 200 to 8000"});
    return kExitUsage;
  }
  if (const auto lesson = findLesson(QString::fromStdString(arguments.lesson));
      !arguments.lesson.empty() && (!lesson || !arguments.paths.empty())) {
    printDiagnostic("hloscope",
                    {.message = lesson ? "--lesson takes no PATH" : lesson.error().message});
    return kExitUsage;
  }
  // A forgotten OUT must not turn the user's module into a picture.
  if (!arguments.screenshot.empty() &&
      !QString::fromStdString(arguments.screenshot).endsWith(".png", Qt::CaseInsensitive)) {
    printDiagnostic(arguments.screenshot,
                    {.message = "--screenshot needs a name that ends in .png"});
    return kExitUsage;
  }
  const auto application =
      startApplication(arguments.screenshot.empty() ? Display::Screen : Display::Offscreen);
  if (!application) return reportError("hloscope", application.error());
  const int status = showWindows(arguments);
  // A pass cannot be interrupted, and nobody wants its result any more.
  if (!views::waitForBackgroundWork(std::chrono::milliseconds(500))) {
    std::fflush(nullptr);
    std::_Exit(status);
  }
  return status;
}

int layoutWorkerCommand() {
  if (views::serveLayouts(std::cin, std::cout)) return kExitDone;
  return reportError("hloscope", {.message = "a layout request could not be read or laid out"});
}

}  // namespace hloscope
