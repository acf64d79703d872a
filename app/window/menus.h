#pragma once

#include <QKeySequence>
#include <QObject>
#include <functional>
#include <vector>

class QAction;
class QMenu;
class QToolBar;

namespace hloscope {

class MainWindow;

// Makes the window's actions, puts them and those of its views into menus and the toolbar, and
// keeps each enabled only while it can do something.
class Menus : public QObject {
 public:
  explicit Menus(MainWindow& window);

  void refresh();

 private:
  using Condition = std::function<bool()>;

  QMenu& addMenu(const QString& title, Condition when = {});
  QAction* add(QMenu& menu, const QString& text, const QList<QKeySequence>& keys,
               const std::function<void()>& act, Condition when = {});
  void addTool(QAction* action, const QString& icon, const QString& text = {});

  void buildFileMenu();
  void buildOpening(QMenu& menu);
  void buildEditMenu();
  void buildStepMenu();
  void buildWindowMenu();
  void buildHelpMenu();
  void addSearch();

  // In view_menus.cpp, for the actions that the views make themselves.
  void buildViewMenus();
  void addOverrides(QMenu& menu);
  void buildRunMenu();

  // In document_menus.cpp.
  void addSaving(QMenu& menu);
  void buildLessonMenu();

  // In annotation_menus.cpp.
  void addExporting(QMenu& menu);
  void buildAnnotationMenu();
  void addAnnotationEditing(QMenu& menu);

  // In what_if_menu.cpp.
  void buildWhatIfMenu();
  void buildDeviceMenu(QMenu& menu);
  void buildBranchActions(QMenu& menu);

  MainWindow& window_;
  QToolBar* tools_;
  Condition isOpen_, hasPasses_;
  std::vector<std::pair<QAction*, Condition>> conditions_;
};

}  // namespace hloscope
