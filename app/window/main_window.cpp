#include "app/window/main_window.h"

#include <QBoxLayout>
#include <QCloseEvent>
#include <QDockWidget>
#include <QScreen>
#include <QStackedWidget>
#include <QTimer>

#include "app/window/annotation_controller.h"
#include "app/window/branch_panel.h"
#include "app/window/docks.h"
#include "app/window/document_controller.h"
#include "app/window/document_recovery.h"
#include "app/window/export_controller.h"
#include "app/window/lesson_controller.h"
#include "app/window/menus.h"
#include "app/window/module_panel.h"
#include "app/window/presentation.h"
#include "app/window/profile_importer.h"
#include "app/window/run_controller.h"
#include "app/window/search_box.h"
#include "app/window/start_page.h"
#include "app/window/status_line.h"
#include "app/window/timeline_panel.h"
#include "app/window/trail.h"
#include "app/window/workspace.h"
#include "app/window/workspace_links.h"
#include "views/common/wording.h"
#include "views/decisions/decision_view.h"
#include "views/inspector/inspector.h"
#include "views/lesson/lesson_pane.h"
#include "views/warnings/warning_view.h"

namespace hloscope {
namespace {

using Tone = views::Notice::Tone;

constexpr QSize kUsualSize(1600, 1000);

QString asSentence(const std::string& message) {
  const QString text = views::shown(message, 600);
  return text.left(1).toUpper() + text.mid(1);
}

}  // namespace

MainWindow::MainWindow(const QString& program, const QString& settingsPath)
    : settings_(settingsPath),
      layouts_(std::make_shared<views::LayoutService>(program)),
      workspace_(new Workspace(selection_, layouts_, program)),
      runs_(new RunController(session_, *workspace_, settings_, program, this)),
      profiles_(new ProfileImporter(session_, this)),
      docks_(new Docks(*this)),
      modules_(new ModulePanel(session_)),
      timeline_(new TimelinePanel(session_)),
      branches_(new BranchPanel(session_)),
      decisions_(new views::DecisionView(selection_)),
      inspector_(new views::Inspector(selection_)),
      warnings_(new views::WarningView),
      search_(new SearchBox(selection_)),
      notice_(new views::Notice),
      baseline_(new views::Notice),
      recovery_(new views::Notice),
      lesson_(new views::LessonPane),
      start_(new StartPage),
      failedText_(new views::TextPane),
      pages_(new QStackedWidget),
      status_(new StatusLine) {
  setWindowTitle("hloscope");
  setAccessibleName("hloscope");
  setAcceptDrops(true);
  setStatusBar(status_);
  buildCentre();
  buildDocks();
  connectSession();
  connectViews();
  connectFiles();
  // After those, so that the views have a step before the selection follows into it.
  trail_ = new Trail(session_, selection_, this);
  exports_ = new ExportController(*this, layouts_);
  connect(exports_, &ExportController::activityChanged, this, &MainWindow::showActivity);
  annotations_ = new AnnotationController(*this, *decisions_);
  documents_ = new DocumentController(
      *this, *recovery_, settingsPath.isEmpty() ? QString() : RecoveryFile::usualFolder());
  lessons_ = new LessonController(*this);
  presentation_ = new Presentation(*this);
  connect(documents_, &DocumentController::changed, this, &MainWindow::showActivity);
  menus_ = new Menus(*this);
  restoreLayout();
  showClosed();
}

// The views refer to the selection and the session, which as members would otherwise go first.
MainWindow::~MainWindow() {
  session_.disconnect();
  selection_.disconnect();
  qDeleteAll(QObjectList{menus_, annotations_, exports_, presentation_, lessons_, documents_,
                         trail_, profiles_, runs_, docks_, search_});
  qDeleteAll(findChildren<QDockWidget*>());
  delete centralWidget();
}

void MainWindow::buildCentre() {
  failedText_->setAccessibleName("The text that did not open");
  for (QWidget* page : std::initializer_list<QWidget*>{start_, workspace_, failedText_})
    pages_->addWidget(page);
  auto* centre = new QWidget;
  auto* column = new QVBoxLayout(centre);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  column->addWidget(recovery_);
  column->addWidget(notice_);
  column->addWidget(baseline_);
  column->addWidget(pages_, 1);
  setCentralWidget(centre);
}

void MainWindow::buildDocks() {
  setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  docks_->add("Modules", modules_, Qt::LeftDockWidgetArea);
  docks_->add("Timeline", timeline_, Qt::LeftDockWidgetArea);
  docks_->add("Branches", branches_, Qt::LeftDockWidgetArea);
  docks_->add("Inspector", inspector_, Qt::RightDockWidgetArea);
  docks_->add("Decisions", decisions_, Qt::BottomDockWidgetArea);
  docks_->add("Warnings", warnings_, Qt::BottomDockWidgetArea);
  docks_->add("Lesson", lesson_, Qt::RightDockWidgetArea);
  splitDockWidget(findChild<QDockWidget*>("Lesson"), findChild<QDockWidget*>("Inspector"),
                  Qt::Vertical);
  // A dump's many steps need the left column's height, and a lesson keeps the right one anyway.
  docks_->tuckWhenNarrow(inspector_, {modules_, lesson_});
}

void MainWindow::connectSession() {
  connect(&session_, &Session::opened, this, &MainWindow::showOpened);
  connect(&session_, &Session::closed, this, &MainWindow::showClosed);
  connect(&session_, &Session::branchChanged, this, &MainWindow::showBranch);
  connect(&session_, &Session::stepChanged, this, &MainWindow::showStep);
  connect(&session_, &Session::compared, this, &MainWindow::showComparison);
  connect(&session_, &Session::activityChanged, this, &MainWindow::showActivity);
  connect(&session_, &Session::glimpsed, this, [this](const views::ComparisonPtr& firstLook) {
    workspace_->graph().setComparison(firstLook, views::Sides::After);
  });
  connect(&session_, &Session::refused, this, [this](const Error& error) {
    notice_->post(Tone::Warning, asSentence(error.message), "Dismiss");
  });
  connect(&session_, &Session::completed, this, [this] {
    const std::vector<StepPtr>& steps = session_.run()->branch().steps;
    if (!steps.empty() && steps.back()->failure)
      notice_->post(Tone::Error,
                    views::shown(steps.back()->pass) + " failed, so the timeline ends there: " +
                        views::shown(steps.back()->failure->message, 500),
                    "Dismiss");
  });
}

void MainWindow::connectViews() {
  connect(runs_, &RunController::changed, this, &MainWindow::showTimings);
  connect(profiles_, &ProfileImporter::busyChanged, this, &MainWindow::showActivity);
  linkPanes(session_, *workspace_, *inspector_);
  connect(inspector_, &views::Inspector::wanted, this, [this] {
    QStringList hidden = docks_->hidden();
    hidden.removeAll("Inspector");
    docks_->setHidden(hidden);
    docks_->refresh();
  });
  connect(branches_, &BranchPanel::judged, this, &MainWindow::fitLists);
  connect(decisions_, &views::DecisionView::scrubbed, &session_, &Session::scrub);
  connect(notice_, &views::Notice::buttonClicked, this, &MainWindow::showWork);
  connect(baseline_, &views::Notice::buttonClicked, this,
          [this] { session_.compareWith(std::nullopt); });
}

void MainWindow::restoreLayout() {
  defaultLayout_ = saveState();
  if (!restoreGeometry(settings_->geometry))
    resize(kUsualSize.boundedTo(screen()->availableSize()));
  docks_->restoreState(settings_->layout);
  docks_->setHidden(settings_->hiddenPanes);
}

void MainWindow::resetLayout() {
  docks_->restoreState(defaultLayout_);
  docks_->setHidden({});
  fitLists();
}

void MainWindow::closeEvent(QCloseEvent* event) {
  presentation_->setActive(false);
  if (!documents_->mayClose()) return event->ignore();
  settings_.update([this](Settings& settings) {
    settings.geometry = saveGeometry();
    settings.layout = docks_->saveState();
    settings.hiddenPanes = lessons_->usuallyHidden().value_or(docks_->hidden());
  });
  // The object may live on beside other windows, and must not go on working or reloading.
  cancelWork();
  session_.close();
  QMainWindow::closeEvent(event);
}

void MainWindow::showPage(QWidget* page) {
  const bool turned = pages_->currentWidget() != page;
  pages_->setCurrentWidget(page);
  // With nothing open, the panes would only be empty frames.
  docks_->setShown(session_.input() != nullptr);
  if (page != failedText_) failedText_->setListing(nullptr);
  if (turned) centre()->setFocus();
  showBaseline();
}

QWidget* MainWindow::centre() const {
  return pages_->currentWidget() == workspace_ ? workspace_->currentWidget()
                                               : pages_->currentWidget();
}

void MainWindow::showWork() {
  notice_->hide();
  showPage(session_.input() ? static_cast<QWidget*>(workspace_) : start_);
}

void MainWindow::showOpened() {
  const OpenedInput& input = *session_.input();
  search_->setComparison(nullptr);
  status_->setPlace(nullptr);
  workspace_->forgetFile();
  docks_->setRelevant(modules_, input.dump || input.moduleCount() > 1);
  const bool fresh = pages_->currentWidget() != workspace_;
  showWork();
  // The first thing to do with a dump is to walk down its steps.
  if (input.dump && fresh) timeline_->setFocus();
}

void MainWindow::showClosed() {
  runs_->cancel();
  search_->setComparison(nullptr);
  status_->setPlace(nullptr);
  decisions_->setStep(nullptr, Origin::Hloscope);
  workspace_->forgetFile();
  start_->setRecent(settings_->recent);
  showWork();
  start_->setFocus();
  showActivity();
}

void MainWindow::showBranch() {
  decisions_->setStep(nullptr, session_.origin());
  docks_->setRelevant(branches_, session_.branches().size() > 1);
  showWarnings();
  showWork();
  fitLists();
}

// Once the lists have been laid out with their new rows.
void MainWindow::fitLists() {
  QTimer::singleShot(0, docks_, [this] {
    docks_->makeRoomFor(modules_);
    docks_->makeRoomFor(branches_);
  });
}

void MainWindow::showStep() {
  if (pages_->currentWidget() != workspace_) showWork();
  // A module that no pass can take has no decisions, and its warnings can use the room.
  docks_->setRelevant(decisions_, session_.verified() || session_.origin() == Origin::Xla);
  const StepPtr step = session_.run()->branch().steps[session_.currentStep()];
  decisions_->setStep(step, session_.origin());
  docks_->fold(decisions_, step->decisions.empty() ? decisions_->whyEmpty() : QString());
  showBaseline();
}

void MainWindow::showComparison() {
  const views::ComparisonPtr& comparison = session_.comparison();
  const bool written =
      comparison->span == views::Span::Step && !session_.run()->subject()->compilation;
  workspace_->setComparison(comparison, written ? session_.source() : nullptr);
  search_->setComparison(comparison);
  status_->setPlace(comparison.get());
  runs_->refresh();
}

void MainWindow::showBaseline() {
  const Whereabouts here = session_.whereabouts();
  const std::vector<RunPtr> runs = session_.branches();
  const auto other =
      std::ranges::find(runs, here.baseline ? here.baseline->branch : 0, &BranchRun::id);
  if (other == runs.end() || pages_->currentWidget() != workspace_) return baseline_->hide();
  const views::Branch& branch = (*other)->branch();
  const std::optional<size_t> step = here.baseline->step;
  QString what = "“" + branch.name + "”";
  if (step && branch.id == here.branch)
    what = QString("step %1").arg(*step) +
           (*step < branch.steps.size() ? ", " + views::shown(branch.steps[*step]->pass) : "");
  baseline_->post(Tone::Information,
                  step == here.step && branch.id == here.branch
                      ? "Go to another step to compare it with this one."
                      : "Comparing with " + what + ", which the views show as Before.",
                  "Stop Comparing");
}

void MainWindow::showTimings() {
  showActivity();
  inspector_->setContext(session_.comparison(), runs_->timingsInView());
}

Activity MainWindow::activity() const {
  if (const Activity activity = session_.activity(); !activity.text.isEmpty()) return activity;
  if (runs_->busy()) return {runs_->activity(), qRound(100 * runs_->runner().progress()), 100};
  if (documents_->saving()) return {"Saving the session…"};
  if (profiles_->busy()) return {"Reading the profile…"};
  return {exports_->activity()};
}

void MainWindow::showActivity() {
  const QString path = documents_->path().isEmpty() ? session_.path() : documents_->path();
  QString open = isOnDisk(path) ? path : session_.input() ? session_.input()->source->name : "";
  if (path.startsWith(":/examples"))
    open = "The bundled example " + open + ". Open, paste or drop your own HLO.";
  status_->setActivity(activity(), open);
  if (menus_ != nullptr) menus_->refresh();
}

void MainWindow::cancelWork() {
  exports_->cancel();
  profiles_->cancel();
  runs_->cancel();
  session_.cancel();
}

bool MainWindow::settled() const { return !views::hasBusyJobs(*this) && !session_.computing(); }

}  // namespace hloscope
