#include "app/window/application.h"

#include <QApplication>
#include <QIcon>
#include <QPalette>
#include <clocale>
#include <cstdio>

#include "app/commands/commands.h"
#include "views/common/theme.h"

namespace hloscope {
namespace {

using views::theme;

constexpr const char* kWithoutDisplay =
    "Without one, use --screenshot OUT.png, or a command such as export; see --help";

constexpr const char* kStyleSheet = R"(
QMainWindow::separator { background: @rule; width: 1px; height: 1px; }
QSplitter::handle { background: @rule; }
QSplitter::handle:horizontal { width: 1px; }
QSplitter::handle:vertical { height: 1px; }
QMenuBar { background: @panel; border: none; }
QToolBar { background: @panel; border: none; border-bottom: 1px solid @rule; padding: 3px 6px 5px; spacing: 3px; }
QToolBar::separator { background: @rule; width: 1px; margin: 5px 6px; }
QToolButton { border: 1px solid transparent; border-radius: 4px; padding: 3px 5px; }
QToolButton:hover { background: @hover; }
QToolButton:pressed, QToolButton:checked { background: @selected; }
#sides QToolButton { padding: 2px 4px; }
#sides QToolButton:checked { border-color: @accent; }
#sides QToolButton:disabled { background: transparent; border-color: transparent; }
QLineEdit { border: 1px solid @rule; border-radius: 4px; padding: 3px 4px; }
QLineEdit:focus { border-color: @accent; }
QLineEdit QToolButton { border: none; padding: 0; }
#heading { font-weight: bold; padding: 8px 7px 7px; }
QTabWidget::pane { border: none; border-top: 1px solid @rule; }
QTabBar::tab { padding: 8px 12px 7px; color: @muted; border-bottom: 2px solid transparent; }
QTabBar::tab:hover { color: @ink; }
QTabBar::tab:disabled { color: @thumb; }
QTabBar::tab:selected { color: @ink; border-bottom-color: @accent; }
QHeaderView { background: @paper; }
QHeaderView::section { background: @paper; color: @muted; border: none; border-bottom: 1px solid @rule; padding: 4px 6px; }
QTableView QHeaderView::section { padding: 4px 9px; }
QTableView, QTreeView, QTextBrowser { border: none; border-top: 1px solid @rule; outline: none; }
QTableView::item { border: 0; padding: 0 6px; }
QTreeView::item { border: 0; padding: 3px 3px; }
QTreeView::item:first { padding-left: 7px; }
QTreeView::item:last { padding-right: 6px; }
QTreeView QHeaderView::section:first { padding-left: 10px; }
QTreeView QHeaderView::section:last { padding-right: 10px; }
QTableView::item:selected, QTreeView::item:selected { background: @selected; color: @ink; }
QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
QScrollBar { background: @paper; }
QScrollBar:vertical { width: 11px; }
QScrollBar:horizontal { height: 11px; }
QScrollBar::handle { background: @thumb; border-radius: 3px; margin: 2px; }
QScrollBar::handle:vertical { min-height: 28px; }
QScrollBar::handle:horizontal { min-width: 28px; }
QScrollBar::handle:hover { background: @faint; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QSlider::groove:horizontal { height: 4px; background: @rule; border-radius: 2px; }
QSlider::sub-page:horizontal { background: @accent; border-radius: 2px; }
QSlider::handle:horizontal { background: @paper; border: 2px solid @accent; width: 10px; margin: -5px 0; border-radius: 7px; }
QStatusBar { border-top: 1px solid @rule; }
QStatusBar::item { border: none; }
QStatusBar QLabel { color: @muted; padding: 0 6px; }
QToolTip { background: @paper; color: @ink; border: 1px solid @faint; padding: 4px; }
)";

QPalette lightPalette() {
  QPalette palette(theme().panel, theme().panel);
  palette.setColor(QPalette::Base, theme().paper);
  palette.setColor(QPalette::Highlight, theme().selected);
  palette.setColor(QPalette::PlaceholderText, theme().muted);
  for (const auto role :
       {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::HighlightedText}) {
    palette.setColor(role, theme().ink);
    palette.setColor(QPalette::Disabled, role, theme().faint);
  }
  return palette;
}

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
  applyLook(*application);
  return application;
}

void applyLook(QApplication& application) {
  QString sheet = kStyleSheet;
  for (const auto& [name, value] : {std::pair("@paper", theme().paper),
                                    {"@panel", theme().panel},
                                    {"@rule", theme().rule},
                                    {"@ink", theme().ink},
                                    {"@muted", theme().muted},
                                    {"@faint", theme().faint},
                                    {"@accent", theme().accent},
                                    {"@selected", theme().selected},
                                    {"@hover", views::tint(theme().rule, 0.8)},
                                    {"@thumb", views::tint(theme().faint, 0.55)}})
    sheet.replace(name, value.name());
  QApplication::setStyle("Fusion");
  QApplication::setPalette(lightPalette());
  QApplication::setWindowIcon(QIcon(":/icons/hloscope.svg"));
  application.setStyleSheet(sheet);
}

}  // namespace hloscope
