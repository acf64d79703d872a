#pragma once

#include <QMainWindow>

#include "app/window/session.h"
#include "app/window/settings.h"
#include "views/common/selection.h"

class QMimeData;
class QStackedWidget;

namespace hloscope {

namespace views {
class DecisionView;
class Inspector;
class LayoutService;
class LessonPane;
class Notice;
class TextPane;
class WarningView;
}  // namespace views

class AnnotationController;
class BranchPanel;
class Docks;
class ExportController;
class DocumentController;
class LessonController;
class Menus;
class ModulePanel;
class Presentation;
class ProfileImporter;
class RunController;
class SearchBox;
class StartPage;
class StatusLine;
class TimelinePanel;
class Trail;
class Workspace;

// Holds the session and the views, and keeps the views up to date.
class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  // `program` is hloscope itself, which serves as the worker for layouts and runs. Without a path
  // for its settings, the window remembers nothing.
  explicit MainWindow(const QString& program, const QString& settingsPath = {});
  ~MainWindow() override;

  // Saves the current tab as a picture, in the background.
  void exportTo(const QString& path);
  // Whether everything that was asked for has been computed and handed to its view.
  bool settled() const;

  // Asks first, if that would lose work.
  void open(const QString& path, const StartingPoint& point = {});

  Session& session() { return session_; }
  views::Selection& selection() { return selection_; }
  Workspace& workspace() const { return *workspace_; }
  RunController& runs() const { return *runs_; }
  ProfileImporter& profiles() const { return *profiles_; }
  DocumentController& documents() const { return *documents_; }
  LessonController& lessons() const { return *lessons_; }
  Presentation& presentation() const { return *presentation_; }
  views::Notice& notice() const { return *notice_; }
  views::WarningView& warnings() const { return *warnings_; }
  views::TextPane& failedText() const { return *failedText_; }

  // Qt's would list the docks and the toolbar, with switches of its own.
  QMenu* createPopupMenu() override { return nullptr; }

 protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  friend class DocumentController;
  friend class LessonController;
  friend class Menus;
  friend class ViewKeeper;

  void buildCentre();
  void buildDocks();
  void connectSession();
  void connectViews();
  void restoreLayout();
  void resetLayout();
  void showPage(QWidget* page);
  void showWork();
  void showOpened();
  void showClosed();
  void showBranch();
  void showStep();
  void showComparison();
  void showBaseline();
  void showTimings();
  void showActivity();
  void fitLists();
  QWidget* centre() const;  // what takes the keys there
  Activity activity() const;
  void cancelWork();

  // In main_window_files.cpp.
  void connectFiles();
  bool openData(const QMimeData& data, const QString& textName);
  void paste();
  void showFailure(const LoadFailure& failure);
  void showWarnings();
  void showLine(int line, bool asText);

  SettingsFile settings_;
  views::Selection selection_{this};
  Session session_{this};
  std::shared_ptr<views::LayoutService> layouts_;
  QByteArray defaultLayout_;

  Workspace* workspace_;
  RunController* runs_;
  ProfileImporter* profiles_;
  Docks* docks_;
  ModulePanel* modules_;
  TimelinePanel* timeline_;
  BranchPanel* branches_;
  views::DecisionView* decisions_;
  views::Inspector* inspector_;
  views::WarningView* warnings_;
  SearchBox* search_;
  views::Notice* notice_;
  views::Notice* baseline_;
  views::Notice* recovery_;
  views::LessonPane* lesson_;
  StartPage* start_;
  views::TextPane* failedText_;
  QStackedWidget* pages_;
  StatusLine* status_;
  Trail* trail_ = nullptr;
  DocumentController* documents_ = nullptr;
  LessonController* lessons_ = nullptr;
  Presentation* presentation_ = nullptr;
  ExportController* exports_ = nullptr;
  AnnotationController* annotations_ = nullptr;
  Menus* menus_ = nullptr;
};

}  // namespace hloscope
