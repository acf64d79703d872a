#include "app/window/menus.h"

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QLabel>
#include <QMenuBar>
#include <QToolBar>
#include <QToolButton>
#include <QUndoStack>

#include "app/window/docks.h"
#include "app/window/document_controller.h"
#include "app/window/examples.h"
#include "app/window/file_dialogs.h"
#include "app/window/help.h"
#include "app/window/main_window.h"
#include "app/window/module_panel.h"
#include "app/window/profile_importer.h"
#include "app/window/search_box.h"
#include "app/window/start_page.h"
#include "app/window/status_line.h"
#include "app/window/timeline_panel.h"
#include "app/window/trail.h"
#include "views/common/icons.h"
#include "views/common/notice.h"
#include "views/common/wording.h"
#include "views/decisions/decision_view.h"
#include "views/text/text_view.h"

namespace hloscope {
namespace {

constexpr const char* kInputFilters =
    "Modules (*.hlo *.txt *.pb *.mlir *.gz *.xz);;Sessions (*.hloscope);;"
    "Archives of dumps (*.tar *.tar.* *.tgz *.zip)";

}  // namespace

Menus::Menus(MainWindow& window)
    : QObject(&window),
      window_(window),
      tools_(window.addToolBar("Toolbar")),
      isOpen_([&window] { return window.session_.input() != nullptr; }),
      hasPasses_([&window] { return window.session_.verified(); }) {
  tools_->setObjectName("Toolbar");
  tools_->setAccessibleName("Toolbar");
  tools_->setMovable(false);
  tools_->setIconSize({16, 16});
  tools_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  window.menuBar()->setAccessibleName("Menus");
  buildFileMenu();
  buildEditMenu();
  buildStepMenu();
  buildViewMenus();
  buildWhatIfMenu();
  buildRunMenu();
  buildAnnotationMenu();
  buildLessonMenu();
  buildWindowMenu();
  buildHelpMenu();
  addSearch();

  for (const auto signal : {&Session::stepChanged, &Session::compared})
    connect(&window.session_, signal, this, &Menus::refresh);
  connect(&window.selection_, &views::Selection::changed, this, &Menus::refresh);
  connect(window.trail_, &Trail::changed, this, &Menus::refresh);
}

void Menus::refresh() {
  for (const auto& [action, when] : conditions_) action->setEnabled(when());
}

// The keys of a menu's actions do nothing while the menu is disabled.
QMenu& Menus::addMenu(const QString& title, Condition when) {
  QMenu& menu = *window_.menuBar()->addMenu(title);
  if (when) conditions_.emplace_back(menu.menuAction(), std::move(when));
  return menu;
}

QAction* Menus::add(QMenu& menu, const QString& text, const QList<QKeySequence>& keys,
                    const std::function<void()>& act, Condition when) {
  QAction* action = menu.addAction(text);
  action->setShortcuts(keys);
  if (!keys.isEmpty()) action->setToolTip(action->iconText() + " (" + keyText(keys.front()) + ")");
  connect(action, &QAction::triggered, this, act);
  if (when) conditions_.emplace_back(action, std::move(when));
  return action;
}

// Without a text, the button is only its icon.
void Menus::addTool(QAction* action, const QString& icon, const QString& text) {
  if (!icon.isEmpty()) action->setIcon(views::icon(icon));
  tools_->addAction(action);
  auto* button = static_cast<QToolButton*>(tools_->widgetForAction(action));
  button->setAccessibleName(action->iconText());
  if (text.isEmpty())
    action->setPriority(QAction::LowPriority);
  else
    action->setIconText(text);
}

void Menus::buildOpening(QMenu& menu) {
  Session& session = window_.session_;
  const auto open = [this](const QString& path) { window_.open(path); };
  QAction* file = add(menu, "&Open…", {{"Ctrl+O"}}, [this, &session, open] {
    askForFile(window_, "Open HLO", session.path(), kInputFilters, open);
  });
  QAction* folder = add(menu, "Open &Dump Folder…", {{"Ctrl+Shift+O"}}, [this, &session, open] {
    askForFolder(window_, "Open a Dump", session.path(), open);
  });
  QAction* paste = add(menu, "Open from Clip&board", {{"Ctrl+V"}}, [this] { window_.paste(); });
  window_.start_->addButtons({file, folder, paste});
  addTool(file, "open", "Open…");

  QMenu& bundled = *menu.addMenu("Open E&xample");
  for (const Example& example : examples())
    add(bundled, example.title, {}, [open, example] { open(example.path); });
  QMenu& recent = *menu.addMenu("Open Rece&nt");
  conditions_.emplace_back(recent.menuAction(),
                           [this] { return !window_.settings_->recent.empty(); });
  connect(&recent, &QMenu::aboutToShow, this, [this, &recent, open] {
    recent.clear();
    for (const QString& path : window_.settings_->recent)
      add(recent, views::shown(path.toStdString(), 120).replace("&", "&&"), {},
          [open, path] { open(path); });
    recent.addSeparator();
    add(recent, "&Forget These", {}, [this] {
      window_.settings_.update([](Settings& settings) { settings.recent.clear(); });
      window_.start_->setRecent({});
      refresh();
    });
  });
}

void Menus::buildFileMenu() {
  Session& session = window_.session_;
  QMenu& menu = addMenu("&File");
  buildOpening(menu);
  menu.addSeparator();
  addSaving(menu);
  menu.addSeparator();
  const auto beside = [&session](const QString& path) { session.openBeside(path); };
  add(
      menu, "Compare with &File…", {{"Ctrl+D"}},
      [this, &session, beside] {
        askForFile(window_, "Compare With", session.path(), kInputFilters, beside);
      },
      isOpen_);
  add(
      menu, "Compare with D&ump Folder…", {{"Ctrl+Shift+D"}},
      [this, &session, beside] { askForFolder(window_, "Compare With", session.path(), beside); },
      isOpen_);
  add(
      menu, "&Import Profile…", {{"Ctrl+Shift+P"}},
      [this, &session] {
        askForFile(window_, "Import a jax.profiler Trace", session.path(),
                   "Traces (*.json *.json.gz *.xplane.pb)",
                   [this](const QString& path) { window_.profiles_->import(path); });
      },
      isOpen_);
  menu.addSeparator();
  add(
      menu, "&Reload", {{"F5"}},
      [this, &session] {
        const auto reload = [&session] { session.reload(); };
        window_.documents_->mayReload() ? reload() : window_.documents_->confirm(reload);
      },
      [&session] { return session.canReload(); });
  QAction* watch = add(menu, "Reload When the File C&hanges", {{"Ctrl+F5"}}, [this] {
    const bool wanted = !window_.settings_->reloadOnChange;
    window_.settings_.update([wanted](Settings& settings) { settings.reloadOnChange = wanted; });
  });
  watch->setCheckable(true);
  watch->setChecked(window_.settings_->reloadOnChange);
  QAction* cancel = add(
      menu, "C&ancel Background Work", {{"Shift+Esc"}}, [this] { window_.cancelWork(); },
      [this] { return !window_.activity().text.isEmpty(); });
  cancel->setIconText("Cancel");
  window_.status_->setCancelAction(cancel);
  menu.addSeparator();
  addExporting(menu);
  tools_->addSeparator();
  menu.addSeparator();
  add(
      menu, "C&lose File", {{"Ctrl+Shift+W"}},
      [this, &session] { window_.documents_->confirm([&session] { session.close(); }); }, isOpen_);
  add(menu, "&Close Window", {{"Ctrl+W"}, {"Ctrl+Q"}}, [this] { window_.close(); });
}

void Menus::buildEditMenu() {
  QMenu& menu = addMenu("&Edit");
  const QUndoStack& stack = window_.session_.undoStack();
  QAction* undo = stack.createUndoAction(&menu, "&Undo");
  QAction* redo = stack.createRedoAction(&menu, "&Redo");
  undo->setShortcut({"Ctrl+Z"});
  redo->setShortcuts({{"Ctrl+Shift+Z"}, {"Ctrl+Y"}});
  menu.addActions({undo, redo});
  menu.addSeparator();
  add(
      menu, "&Search", {{"/"}, {"Ctrl+F"}},
      [this] {
        window_.search_->setFocus();
        window_.search_->selectAll();
      },
      isOpen_);
  views::Selection& selection = window_.selection_;
  const auto hasSelection = [this, &selection] {
    return window_.session_.comparison() && !selection.ids().empty();
  };
  add(
      menu, "Copy &Names", {{"Ctrl+Alt+C"}},
      [this, &selection] {
        QStringList names;
        for (const InstrId id : selection.ids())
          if (const Instruction* each = window_.session_.comparison()->find(id))
            names << QString::fromStdString(each->name);
        QGuiApplication::clipboard()->setText(names.join(' '));
      },
      hasSelection);
  add(menu, "&Clear Selection", {{"X"}}, [&selection] { selection.select({}); }, hasSelection);
}

void Menus::buildStepMenu() {
  Session& session = window_.session_;
  TimelinePanel& timeline = *window_.timeline_;
  Trail& trail = *window_.trail_;
  QMenu& menu = addMenu("&Step", isOpen_);
  addTool(add(
              menu, "&Back", {{"Alt+Left"}}, [&trail] { trail.go(-1); },
              [&trail] { return trail.canGo(-1); }),
          "back");
  addTool(add(
              menu, "&Forward", {{"Alt+Right"}}, [&trail] { trail.go(+1); },
              [&trail] { return trail.canGo(+1); }),
          "forward");
  menu.addSeparator();
  const auto hasSteps = [&session] {
    return session.verified() || session.timeline().stepCount() > 1;
  };
  QAction* next = add(menu, "&Next Pass", {{"J"}}, [&timeline] { timeline.advance(+1); }, hasSteps);
  addTool(add(
              menu, "&Previous Pass", {{"K"}}, [&timeline] { timeline.advance(-1); }, hasSteps),
          "previous", "Previous Pass");
  addTool(next, "next", "Next Pass");
  tools_->addSeparator();
  add(menu, "&Input", {{"G"}}, [&session] { session.goTo(0); }, hasSteps);
  add(menu, "&Last Pass", {{"Shift+G"}}, [&session] { session.goToLast(); }, hasSteps);
  add(
      menu, "Compute &All Steps", {{"Ctrl+Shift+G"}}, [&session] { session.computeAll(); },
      [&session] { return session.run() && !session.complete(); });
  menu.addAction(timeline.showIdleAction());
  menu.addSeparator();
  menu.addActions(window_.decisions_->menuActions());
  menu.addSeparator();
  timeline.addContextActions(
      {add(
           menu, "&Compare Other Steps with This One", {{"Ctrl+M"}},
           [&session] {
             session.compareWith(Baseline{session.whereabouts().branch, session.currentStep()});
           },
           hasSteps),
       add(
           menu, "&Stop Comparing", {{"Ctrl+Shift+M"}},
           [&session] { session.compareWith(std::nullopt); },
           [&session] { return session.whereabouts().baseline.has_value(); })});
  menu.addSeparator();
  const auto hasModules = [&session] {
    return session.input() && session.input()->moduleCount() > 1;
  };
  add(menu, "Next &Module", {{"Alt+Down"}}, [this] { window_.modules_->advance(+1); }, hasModules);
  add(
      menu, "Previous M&odule", {{"Alt+Up"}}, [this] { window_.modules_->advance(-1); },
      hasModules);
}

void Menus::buildWindowMenu() {
  QMenu& menu = addMenu("Wi&ndow");
  menu.addActions(window_.docks_->toggles());
  menu.addSeparator();
  add(
      menu, "&Next Pane", {{"F6"}}, [this] { window_.docks_->focusNext(window_.centre()); },
      isOpen_);
  add(menu, "&Reset the Layout", {{"Ctrl+Alt+0"}}, [this] { window_.resetLayout(); });
  menu.addSeparator();
  auto* themes = new QActionGroup(this);
  for (const auto& [choice, text, key] :
       {std::tuple(ThemeChoice::Light, "&Light Theme", "Ctrl+Alt+1"),
        {ThemeChoice::Dark, "&Dark Theme", "Ctrl+Alt+2"},
        {ThemeChoice::System, "Theme of the &System", "Ctrl+Alt+3"}}) {
    QAction* action = add(menu, text, {{key}}, [this, wanted = choice] {
      chooseTheme(wanted);
      window_.settings_.update([wanted](Settings& settings) { settings.theme = wanted; });
    });
    themes->addAction(action)->setCheckable(true);
    // Another window may have changed it.
    connect(&menu, &QMenu::aboutToShow, action,
            [action, its = choice] { action->setChecked(chosenTheme() == its); });
  }
}

void Menus::buildHelpMenu() {
  QMenu& menu = addMenu("&Help");
  add(menu, "&Keys", {{"?"}}, [this] { showKeys(window_); });
  add(menu, "&About hloscope", {}, [this] { showAbout(window_); });
}

void Menus::addSearch() {
  SearchBox* search = window_.search_;
  QLabel* outcome = views::makePlainLabel();
  outcome->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  outcome->setForegroundRole(QPalette::PlaceholderText);
  outcome->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  outcome->setContentsMargins(0, 0, 6, 0);
  search->setFixedWidth(282);
  tools_->addWidget(outcome);
  conditions_.emplace_back(tools_->addWidget(search), isOpen_);
  connect(search, &SearchBox::reported, outcome, &QLabel::setText);
  connect(search, &SearchBox::dismissed, this, [this] { window_.centre()->setFocus(); });
}

}  // namespace hloscope
