#include "app/window/look.h"

#include <QApplication>
#include <QPalette>
#include <array>

#include "views/common/theme.h"

namespace hloscope {
namespace {

using views::theme;

constexpr std::array kNames{"system", "light", "dark"};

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
QPushButton { background: @paper; border: 1px solid @thumb; border-radius: 4px; padding: 4px 12px; }
QPushButton:hover { background: @hover; }
QPushButton:pressed { background: @selected; }
QPushButton:focus, QPushButton:default { border-color: @accent; outline: none; }
QLineEdit { border: 1px solid @rule; border-radius: 4px; padding: 3px 4px; }
QLineEdit:focus { border-color: @accent; }
QLineEdit QToolButton { border: none; padding: 0; }
#heading { font-weight: bold; padding: 8px 7px 7px; }
#heading[folded="true"] { border-top: 1px solid @rule; padding: 6px 7px; }
QTabWidget::pane { border: none; border-top: 1px solid @rule; }
QTabBar { qproperty-usesScrollButtons: 0; qproperty-elideMode: ElideRight; }
QTabBar::tab { padding: 8px 8px 7px; color: @muted; border-bottom: 2px solid transparent; }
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
QFileDialog QTreeView::item, QFileDialog QTreeView::item:last { padding: 2px 4px; }
QAbstractScrollArea > QWidget > QToolButton { background: @paper; border-color: @thumb; }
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
QProgressBar { border: none; border-radius: 2px; background: @rule; max-height: 5px; }
QProgressBar::chunk { border-radius: 2px; background: @accent; }
#link { padding: 1px 3px; color: @accent; }
#folded { margin: 3px 6px 0 0; }
#folded::menu-indicator { image: none; }
#link:disabled { color: @faint; }
QToolButton:focus { border-color: @accent; }
QCheckBox::indicator:unchecked, QListView::indicator:unchecked { border: 1px solid @faint; border-radius: 2px; background: @paper; }
#start { background: @paper; }
#start QListWidget { border: none; outline: none; }
#title { font-size: 30px; font-weight: bold; qproperty-indent: 7; }
#tagline { font-size: 15px; color: @muted; qproperty-indent: 8; }
#section { font-size: 14px; font-weight: bold; }
#muted { color: @muted; }
#code { background: @panel; border: 1px solid @rule; border-radius: 5px; padding: 8px 6px; }
#lesson { border: none; border-top: 1px solid @rule; border-bottom: 1px solid @rule; }
#start #cue { color: @accent; background: @paper; border: 1px solid @accent; border-radius: 5px; padding: 6px 12px; font-size: 13px; font-weight: bold; }
#start #cue:hover, #start #cue:focus { background: @selected; }
#start QPushButton { padding: 7px 14px; }
QToolTip { background: @paper; color: @ink; border: 1px solid @faint; padding: 4px; }
)";

ThemeChoice chosen = ThemeChoice::System;
bool systemDark = false;

QPalette paletteOfTheme() {
  const QColor button = theme().dark ? theme().paper : theme().panel;
  QPalette palette(button, theme().panel);
  palette.setColor(QPalette::Base, theme().paper);
  palette.setColor(QPalette::AlternateBase, theme().panel);
  palette.setColor(QPalette::Highlight, theme().selected);
  palette.setColor(QPalette::Link, theme().accent);
  palette.setColor(QPalette::PlaceholderText, theme().muted);
  for (const auto role :
       {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::HighlightedText}) {
    palette.setColor(role, theme().ink);
    palette.setColor(QPalette::Disabled, role, theme().faint);
  }
  return palette;
}

QString styleSheetOfTheme() {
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
  return sheet;
}

void restyle() {
  const bool dark = chosen == ThemeChoice::System ? systemDark : chosen == ThemeChoice::Dark;
  if (theme().dark == dark && !qApp->styleSheet().isEmpty()) return;
  views::setTheme(dark ? views::darkTheme() : views::lightTheme());
  // While there is a style sheet, a new palette does not reach the widgets that exist.
  qApp->setStyleSheet({});
  QApplication::setPalette(paletteOfTheme());
  qApp->setStyleSheet(styleSheetOfTheme());
}

}  // namespace

QString nameOf(ThemeChoice choice) { return kNames[static_cast<size_t>(choice)]; }

std::optional<ThemeChoice> themeNamed(const QString& name) {
  const auto found = std::find(kNames.begin(), kNames.end(), name);
  if (found == kNames.end()) return std::nullopt;
  return static_cast<ThemeChoice>(found - kNames.begin());
}

void chooseTheme(ThemeChoice choice) {
  chosen = choice;
  restyle();
}

StylingPause::StylingPause() { qApp->setStyleSheet({}); }
StylingPause::~StylingPause() { restyle(); }

ThemeChoice chosenTheme() { return chosen; }

void setSystemDark(bool dark) {
  systemDark = dark;
  restyle();
}

}  // namespace hloscope
