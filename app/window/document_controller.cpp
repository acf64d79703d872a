#include "app/window/document_controller.h"

#include <QDir>
#include <QFileDialog>
#include <QMessageBox>
#include <QPushButton>
#include <QScopedValueRollback>

#include "app/document/names.h"
#include "app/document/session_file.h"
#include "app/window/document_autosave.h"
#include "app/window/document_view.h"
#include "app/window/lesson_controller.h"
#include "app/window/main_window.h"
#include "app/window/status_line.h"
#include "views/annotations/annotation_model.h"
#include "views/common/notice.h"
#include "views/common/wording.h"
#include "views/text/text_view.h"

namespace hloscope {
namespace {

constexpr int kMessageMs = 5000;

QString absolute(const QString& path) {
  return QDir::cleanPath(QFileInfo(path).absoluteFilePath());
}

// Beside the module, and called after it.
QString suggestedPath(const OpenedInput& input) {
  QString name = input.path.startsWith(":/") ? displayName(input.path) : input.source->name;
  name = name.replace('/', '_').section('.', 0, 0);
  return (isOnDisk(input.path) ? QFileInfo(absolute(input.path)).path() + '/' : QString()) +
         (name.isEmpty() ? "session" : name) + ".hloscope";
}

}  // namespace

DocumentController::DocumentController(MainWindow& window, views::Notice& offer,
                                       const QString& recoveryFolder)
    : QObject(&window), window_(window), view_(new ViewKeeper(window, this)) {
  const Session& session = window.session();
  for (const auto signal : {&Session::opened, &Session::closed})
    connect(&session, signal, this, &DocumentController::adopt);
  for (const auto signal : {&Session::branchChanged, &Session::timingsChanged})
    connect(&session, signal, this, &DocumentController::refresh);
  connect(&session.annotations(), &views::AnnotationModel::changed, this,
          &DocumentController::refresh);
  connect(&session, &Session::activityChanged, this, &DocumentController::attachTimings);
  if (!recoveryFolder.isEmpty()) autosave_ = new Autosave(window, *this, offer, recoveryFolder);
}

void DocumentController::adopt() {
  const Session& session = window_.session();
  const InputPtr old = std::exchange(input_, session.input());
  if (old == input_) return refresh();
  waiting_.clear();
  // A module that has been read again is still the one that its session file is about.
  if (old && input_ && !old->document && !input_->document && isOnDisk(old->path) &&
      old->path == input_->path)
    return refresh();
  const OpenedDocument* opened = input_ ? input_->document.get() : nullptr;
  path_ = opened != nullptr && isOnDisk(input_->path) ? absolute(input_->path) : QString();
  closing_ = false;
  writer_ = std::make_shared<SessionWriter>();
  recovered_ = autosave_ != nullptr && autosave_->adopt(input_);
  if (opened != nullptr) {
    for (size_t index = 0; index < opened->branches.size(); ++index)
      for (const OpenedDocument::Timed& timed : opened->branches[index].timings)
        waiting_.emplace(session.everyBranch()[index].run->id(), timed);
    if (opened->view) view_->arrangeOnArrival(*opened->view);
  }
  saved_ = seen_ = work();
  Q_EMIT adopted();
  refresh();
}

void DocumentController::attachTimings() {
  Session& session = window_.session();
  std::vector<std::pair<ModulePtr, OpenedDocument::Timed>> arrived;
  for (const Session::Listed& each : session.everyBranch()) {
    const views::Branch& branch = each.run->branch();
    for (auto [at, end] = waiting_.equal_range(branch.id); at != end;) {
      const auto step = document::findStepName(branch.steps, branch.complete, at->second.step);
      if (step && !*step) {
        ++at;
        continue;
      }
      arrived.emplace_back(step ? branch.steps[**step]->module : nullptr, at->second);
      at = waiting_.erase(at);
    }
  }
  // All are in place before any is announced, or the work would seem to have changed meanwhile.
  std::map<ModulePtr, views::TimingsPtr> kept;
  for (const auto& [module, timed] : arrived)
    if (module && timed.isOf(*module)) {
      kept.emplace(module, timed.timings);
    } else {
      saved_.timings.erase(timed.timings);
      Q_EMIT session.refused({.message = timed.whyLeftOut()});
    }
  const QScopedValueRollback quiet(attaching_, true);
  for (const auto& [module, timings] : kept) session.setTimings(module, timings);
}

std::map<size_t, views::Annotations> DocumentController::annotations() const {
  std::map<size_t, views::Annotations> all;
  for (size_t module = 0; input_ && module < input_->moduleCount(); ++module)
    if (const views::Annotations& list = window_.session().annotations().of(module); !list.empty())
      all[module] = list;
  return all;
}

// In a lesson, what-ifs and runs are the exercise. A profile lies beside its dump in any case.
DocumentController::Work DocumentController::work(bool filed) const {
  const Session& session = window_.session();
  const bool lesson = input_ && input_->document && input_->document->lesson;
  Work work{.input = filed ? input_ : nullptr, .annotations = annotations()};
  for (const Session::Listed& each : session.everyBranch())
    if (each.run->subject()->role != Subject::Role::Opened ||
        (!lesson && each.run->recipe() != Recipe()))
      work.branches.emplace_back(each.run->subject(), each.run->recipe());
  if (lesson) return work;
  for (const auto& [module, timings] : session.timings())
    if (timings && (filed || timings->target != "xla")) work.timings.insert(timings);
  for (const auto& [branch, timed] : waiting_) work.timings.insert(timed.timings);
  return work;
}

void DocumentController::refresh() {
  // One input is giving way to another.
  if (attaching_ || input_ != window_.session().input()) return;
  const bool unsaved = modified();
  window_.setWindowTitle(!input_ ? "hloscope" : (unsaved ? "• " : "") + title() + " – hloscope");
  if (autosave_ != nullptr && !unsaved) autosave_->drop();
  if (const Work now = work(); std::exchange(seen_, now) != now && autosave_ != nullptr && unsaved)
    autosave_->schedule();
  Q_EMIT changed();
}

QString DocumentController::title() const {
  if (!path_.isEmpty()) return displayName(path_);
  if (input_->document && input_->document->lesson)
    return views::shown(input_->document->lesson->text.title, 200);
  return input_->source->name;
}

Capture DocumentController::capture() const {
  const Session& session = window_.session();
  Capture capture{.input = input_,
                  .module = session.currentModule(),
                  .annotations = annotations(),
                  .timings = session.timings(),
                  .view = view_->current(),
                  .progress = window_.lessons().progress()};
  for (const auto& [run, module] : session.everyBranch()) {
    capture.branches.push_back({module, run->subject(), run->recipe(), run->record()});
    for (auto [at, end] = waiting_.equal_range(run->id()); at != end; ++at)
      capture.branches.back().waiting.push_back(at->second);
  }
  return capture;
}

void DocumentController::save(const Then& then) {
  path_.isEmpty() ? saveAs(then) : saveTo(path_, then);
}

void DocumentController::saveAs(const Then& then) {
  auto* dialog = new QFileDialog(&window_, "Save the Session", {}, "Sessions (*.hloscope)");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix("hloscope");
  dialog->selectFile(path_.isEmpty() ? suggestedPath(*input_) : path_);
  connect(dialog, &QFileDialog::fileSelected, this,
          [this, then](const QString& path) { saveTo(path, then); });
  dialog->open();
}

void DocumentController::saveTo(const QString& path, const Then& then) {
  if (!input_) return;
  // Two writes at once might finish in either order.
  if (saving()) {
    afterSave_ = [this, path, then] { saveTo(path, then); };
    return;
  }
  job_.run(
      [capture = capture(), writer = writer_,
       file = path.toStdString()](const std::stop_token&) -> Status {
        if (QFileInfo::exists(QString::fromStdString(file)) && !document::isSessionFile(file))
          return fail(
              "it would replace what is no session file; give a name that ends in .hloscope");
        return document::writeSessionFile(file, HLO_TRY(writer->write(capture)));
      },
      [this, path = absolute(path), then, written = work(true),
       writer = writer_](const Status& done) {
        const Then queued = std::exchange(afterSave_, nullptr);
        if (!done)
          window_.notice().post(views::Notice::Tone::Error,
                                "Cannot save " + path + ": " +
                                    views::shown(done.error().message, 400) +
                                    ". Nothing has been overwritten.",
                                "Dismiss");
        // Unless another file has been opened meanwhile.
        if (done && writer == writer_) finishSaving(path, written);
        Q_EMIT changed();
        if (done && then) then();
        if (queued) queued();
      });
  Q_EMIT changed();
}

void DocumentController::finishSaving(const QString& path, Work written) {
  path_ = path;
  saved_ = std::move(written);
  recovered_ = false;
  window_.session().savedAs(path);
  window_.settings_.update([&](Settings& settings) { settings.addRecent(path); });
  refresh();
  window_.status_->showMessage("Saved " + path, kMessageMs);
}

// Someone who has only timed a module did not set out to make anything.
bool DocumentController::worthAsking() const {
  if (!modified()) return false;
  const Work now = work();
  return recovered_ || !path_.isEmpty() || now.branches != saved_.branches ||
         now.annotations != saved_.annotations;
}

bool DocumentController::mayReload() const {
  const bool replacesAll = input_ && (input_->document || !isOnDisk(input_->path));
  return !saving() && !(replacesAll && modified());
}

void DocumentController::confirm(const Then& then) {
  if (saving()) {
    afterSave_ = [this, then] { confirm(then); };
    return;
  }
  if (!worthAsking()) return then();
  auto* question = new QMessageBox(&window_);
  question->setAttribute(Qt::WA_DeleteOnClose);
  question->setWindowTitle("Unsaved Work");
  question->setTextFormat(Qt::PlainText);
  question->setText("Save your work on " + views::shown(title().toStdString(), 120) + "?");
  question->setInformativeText(
      "Branches, annotations and timings are lost unless they are saved in a session file.");
  question->setStandardButtons(QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
  question->button(QMessageBox::Discard)->setText("&Don't Save");
  question->setDefaultButton(QMessageBox::Save);
  connect(question, &QDialog::finished, this, [this, then](int answer) {
    if (answer == QMessageBox::Save) save(then);
    if (answer == QMessageBox::Discard) then();
  });
  question->open();
}

bool DocumentController::mayClose() {
  if (closing_ || (!saving() && !worthAsking())) return true;
  confirm([this] {
    closing_ = true;
    window_.close();
  });
  return false;
}

}  // namespace hloscope
