#include "app/window/lesson_controller.h"

#include <QDockWidget>
#include <QTimer>

#include "app/document/names.h"
#include "app/window/docks.h"
#include "app/window/document_controller.h"
#include "app/window/document_view.h"
#include "app/window/lesson_catalogue.h"
#include "app/window/main_window.h"
#include "app/window/run_controller.h"
#include "views/common/notice.h"
#include "views/lesson/lesson_pane.h"

namespace hloscope {
namespace {

using Run = document::Cue::Run;

// A line of prose reads best at about 55 letters.
constexpr int kPaneWidth = 420;

}  // namespace

LessonController::LessonController(MainWindow& window)
    : QObject(&window), window_(window), pane_(window.lesson_) {
  window.docks_->setRelevant(pane_, false);
  connect(&window.documents(), &DocumentController::adopted, this, &LessonController::adopt);
  connect(&window.documents().view(), &ViewKeeper::arrived, this, &LessonController::run);
  connect(pane_, &views::LessonPane::cued, this, &LessonController::follow);
  connect(pane_, &views::LessonPane::nameChosen, this, &LessonController::selectNamed);
  connect(pane_, &views::LessonPane::finished, this, [this] {
    if (const BundledLesson* next = nextLesson()) window_.open(next->path);
  });
}

QList<QAction*> LessonController::menuActions() const { return pane_->menuActions(); }

document::LessonProgress LessonController::progress() const {
  if (!opened_) return {};
  document::LessonProgress progress{static_cast<int64_t>(pane_->page()) + 1};
  for (const std::optional<size_t>& answer : pane_->answers())
    progress.answers.push_back(answer ? static_cast<int64_t>(*answer) + 1 : 0);
  while (!progress.answers.empty() && progress.answers.back() == 0) progress.answers.pop_back();
  return progress;
}

const BundledLesson* LessonController::nextLesson() const {
  const std::vector<BundledLesson>& all = bundledLessons();
  const auto own = std::ranges::find(all, window_.session().path(), &BundledLesson::path);
  return all.end() - own > 1 ? &*(own + 1) : nullptr;
}

void LessonController::adopt() {
  const InputPtr& input = window_.session().input();
  // Whoever is writing a lesson stays on its page as the file is read again.
  const bool again = opened_ && input && isOnDisk(path_) && input->path == path_;
  const document::LessonProgress was = progress();
  path_ = input ? input->path : QString();
  opened_ = input && input->document && input->document->lesson ? input->document : nullptr;
  run_ = Run::Nothing;
  window_.docks_->setRelevant(pane_, opened_ != nullptr);
  // The prose needs the window's whole height more than the decisions need its width.
  window_.setCorner(Qt::BottomRightCorner,
                    opened_ ? Qt::RightDockWidgetArea : Qt::BottomDockWidgetArea);
  if (!opened_) {
    pane_->clear();
    if (usuallyHidden_) window_.docks_->setHidden(*std::exchange(usuallyHidden_, std::nullopt));
    return;
  }
  if (!usuallyHidden_) usuallyHidden_ = window_.docks_->hidden();
  views::LessonPane::Setup setup{opened_->lesson->text};
  const document::LessonProgress& start = again && !opened_->view ? was : opened_->progress;
  for (const int64_t answer : start.answers)
    setup.answers.push_back(answer > 0 ? std::optional<size_t>(answer - 1) : std::nullopt);
  setup.page = std::max<int64_t>(start.page, 1) - 1;
  if (const BundledLesson* next = nextLesson()) setup.next = next->title;
  if (!input->dump)
    setup.isName = [module =
                        input->modules[window_.session().currentModule()]](const QString& name) {
      return module->findInstruction(name.toStdString()).has_value();
    };
  pane_->setLesson(std::move(setup));
  const std::optional<size_t> cue = pane_->cue();
  showPanes(cue ? opened_->lesson->cues[*cue].panes : document::Names());
  // The session is in the middle of opening. A saved view goes before the page's own.
  if (cue && !opened_->view)
    QMetaObject::invokeMethod(
        this,
        [this, cue, its = opened_] {
          if (its == opened_) follow(*cue);
        },
        Qt::QueuedConnection);
}

void LessonController::follow(size_t index) {
  const document::Cue& cue = opened_->lesson->cues[index];
  Session& session = window_.session();
  session.chooseModule(opened_->branches.front().under);
  window_.notice().hide();
  showPanes(cue.panes);
  run_ = cue.run;
  document::SavedView view = cue.view;
  view.source = view.source.value_or(false);
  window_.documents().view().arrangeOnArrival(view);
  session.show(view, cue.whatIf.empty() ? std::nullopt
                                        : std::optional(opened_->lessonRecipes.at(cue.whatIf)));
}

// The timeline would give away the answer to most questions, so a page shows only what it asks for.
void LessonController::showPanes(const document::Names& panes) {
  QStringList hidden;
  for (const QString title : {"Modules", "Timeline", "Branches", "Inspector", "Decisions"})
    if (std::ranges::count(panes, title.toLower().toStdString()) == 0) hidden << title;
  window_.docks_->setHidden(hidden);
  QTimer::singleShot(0, this, [this] {
    auto* dock = static_cast<QDockWidget*>(pane_->parentWidget());
    if (dock->width() < kPaneWidth && window_.width() > 2 * kPaneWidth)
      window_.resizeDocks({dock}, {kPaneWidth}, Qt::Horizontal);
    window_.resizeDocks({dock, window_.findChild<QDockWidget*>("Inspector")}, {3000, 2000},
                        Qt::Vertical);
    window_.fitLists();
  });
}

void LessonController::run() {
  const Run wanted = std::exchange(run_, Run::Nothing);
  if (wanted == Run::Step) window_.runs().runCurrent();
  if (wanted == Run::Both) window_.runs().runBoth();
  if (wanted == Run::Each) window_.runs().runEachStep();
}

void LessonController::selectNamed(const QString& name) {
  const views::ComparisonPtr& comparison = window_.session().comparison();
  document::Names missing;
  if (comparison)
    window_.selection().select(
        document::InstructionNames(*comparison).find({{name.toStdString()}}, missing));
}

}  // namespace hloscope
