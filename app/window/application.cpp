#include "app/window/application.h"

#include <QApplication>
#include <QIcon>
#include <clocale>
#include <cstdio>

#include "app/commands/commands.h"
#include "app/window/look.h"
#include "app/window/system_theme.h"

namespace hloscope {
namespace {

constexpr const char* kWithoutDisplay =
    "Without one, use --screenshot OUT.png, or a command such as export; see --help";

// Qt's answer to a display that it cannot reach is a fatal message and abort().
void exitIfFatal(QtMsgType type, const QMessageLogContext& /*context*/, const QString& message) {
  if (type == QtWarningMsg && !message.contains("XDG_RUNTIME_DIR"))
    fmt::print(stderr, "hloscope: warning: {}\n", message.toStdString());
  if (type != QtFatalMsg) return;
  fmt::print(stderr, "hloscope: error: the display cannot be opened. {}\n", kWithoutDisplay);
  std::_Exit(kExitBadInput);
}

// Without a screen, Qt only warns of what its offscreen platform lacks.
void dropWarnings(QtMsgType type, const QMessageLogContext& /*context*/, const QString& message) {
  if (type == QtCriticalMsg || type == QtFatalMsg)
    fmt::print(stderr, "hloscope: error: {}\n", message.toStdString());
}

}  // namespace

Result<std::unique_ptr<QApplication>> startApplication(Display display) {
  if (display == Display::Offscreen) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qunsetenv("QT_QPA_PLATFORMTHEME");  // GTK's would still want a display
  } else if (std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"},
                                 qEnvironmentVariableIsEmpty)) {
    return fail("the window needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set. {}",
                kWithoutDisplay);
  }
  // Qt keeps these for as long as it runs.
  static int argc = 1;
  static std::string name = "hloscope";
  static std::array<char*, 2> argv{name.data(), nullptr};
  const QtMessageHandler previous = qInstallMessageHandler(exitIfFatal);
  auto application = std::make_unique<QApplication>(argc, argv.data());
  qInstallMessageHandler(display == Display::Offscreen ? dropWarnings : previous);
  // Qt has just adopted the user's locale, in which HLO's numbers might not read or print.
  std::setlocale(LC_NUMERIC, "C");
  if (display == Display::Screen) SystemTheme::followDesktop(application.get());
  applyLook();
  return application;
}

void applyLook() {
  QApplication::setStyle("Fusion");
  QApplication::setDesktopFileName("hloscope");
  QApplication::setWindowIcon(QIcon(":/icons/hloscope.svg"));
  chooseTheme(chosenTheme());
}

}  // namespace hloscope
