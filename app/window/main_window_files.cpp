// What comes into the window and goes out of it, and what is wrong with it.

#include <QClipboard>
#include <QDragEnterEvent>
#include <QGuiApplication>
#include <QMimeData>

#include "app/window/docks.h"
#include "app/window/document_controller.h"
#include "app/window/export_controller.h"
#include "app/window/file_watcher.h"
#include "app/window/main_window.h"
#include "app/window/profile_importer.h"
#include "app/window/start_page.h"
#include "app/window/status_line.h"
#include "app/window/workspace.h"
#include "core/xla_dump/dump.h"
#include "views/common/wording.h"
#include "views/warnings/warning_view.h"

namespace hloscope {
namespace {

using Tone = views::Notice::Tone;

constexpr int kMessageMs = 8000;

QStringList filesIn(const QMimeData& data) {
  QStringList files;
  for (const QUrl& url : data.urls())
    if (url.isLocalFile()) files << url.toLocalFile();
  return files;
}

// A link comes with its address as text, and we never use the network.
bool hasText(const QMimeData& data) { return !data.hasUrls() && !data.text().isEmpty(); }

bool isProfile(const QString& path) {
  return std::ranges::any_of(std::array{".xplane.pb", ".trace.json", ".trace.json.gz"},
                             [&](const char* ending) { return path.endsWith(ending); });
}

QString firstError(const LoadFailure& failure) {
  const auto error = std::ranges::find(failure.diagnostics, Severity::Error, &Diagnostic::severity);
  return views::shown(formatDiagnostic(failure.name.toStdString(), *error), 500);
}

}  // namespace

void MainWindow::connectFiles() {
  auto* watcher = new FileWatcher(this);
  connect(&session_, &Session::reading, watcher, &FileWatcher::watch);
  connect(watcher, &FileWatcher::changed, this, [this] {
    if (settings_->reloadOnChange && documents_->mayReload()) session_.reload();
  });
  connect(&session_, &Session::failedToOpen, this, &MainWindow::showFailure);
  connect(&session_, &Session::opened, this, [this] {
    if (isOnDisk(session_.path()))
      settings_.update([this](Settings& settings) { settings.addRecent(session_.path()); });
  });
  connect(start_, &StartPage::chosen, this, [this](const QString& path) { open(path); });
  connect(warnings_, &views::WarningView::lineChosen, this,
          [this](int line) { showLine(line, false); });
  connect(warnings_, &views::WarningView::lineActivated, this,
          [this](int line) { showLine(line, true); });
  connect(
      profiles_, &ProfileImporter::failed, this, [this](const QString& path, const Error& error) {
        notice_->post(Tone::Error,
                      "Cannot import " + path + ": " + views::shown(error.message, 600), "Dismiss");
      });
  connect(profiles_, &ProfileImporter::imported, this,
          [this](const QString& file, const QStringList& warnings) {
            status_->setActivity({}, {});
            status_->showMessage("XLA's measured times are from " + file, kMessageMs);
            if (!warnings.empty()) notice_->post(Tone::Warning, warnings.join('\n'), "Dismiss");
          });
}

void MainWindow::open(const QString& path, const StartingPoint& point) {
  documents_->confirm([this, path, point] { session_.open(path, point); });
}

void MainWindow::showFailure(const LoadFailure& failure) {
  const bool hasText = failure.listing != nullptr;
  if (hasText) {
    showPage(failedText_);
    failedText_->setListing(failure.listing);
  } else {
    showWork();
  }
  const QString work = session_.input() ? session_.input()->source->name : "the Start Page";
  notice_->post(Tone::Error, firstError(failure), hasText ? "Back to " + work : "Dismiss");
}

void MainWindow::showWarnings() {
  std::vector<Diagnostic> warnings = session_.source()->diagnostics;
  if (const auto& compilation = session_.run()->subject()->compilation)
    for (const std::string& problem : compilation->problems)
      warnings.push_back({.severity = Severity::Warning, .message = problem});
  warnings_->setWarnings(warnings);
  docks_->setRelevant(warnings_, !warnings.empty());
}

void MainWindow::showLine(int line, bool asText) {
  const views::BranchPtr branch = session_.branch();
  if (line == 0 || !branch || branch->steps.empty()) return;
  if (session_.whereabouts() != Whereabouts{branch->id}) session_.goTo(Whereabouts{branch->id});
  const Module& module = *branch->steps.front()->module;
  std::vector<InstrId> ids;
  for (const CompId computation : module.computations())
    for (const InstrId id : module[computation].instructions)
      if (module[id].span.line == line && !module[id].isStandIn()) ids.push_back(id);
  if (asText || ids.empty()) workspace_->setCurrentIndex(Workspace::Text);
  selection_.select(std::move(ids));
  workspace_->text().revealLine(line);
}

void MainWindow::exportTo(const QString& path) { exports_->save(path); }

// Files, or else text. False if the data is neither.
bool MainWindow::openData(const QMimeData& data, const QString& textName) {
  const QStringList files = filesIn(data);
  if (files.empty() && !hasText(data)) return false;
  if (files.empty())
    documents_->confirm(
        [this, textName, text = data.text().toStdString()] { session_.openText(textName, text); });
  else if (isProfile(files.front()) && session_.input())
    profiles_->import(files.front());
  else
    open(files.front(), {.beside = files.value(1)});
  return true;
}

void MainWindow::paste() {
  const QMimeData* data = QGuiApplication::clipboard()->mimeData();
  if (data == nullptr || !openData(*data, "pasted text"))
    notice_->post(Tone::Warning, "The clipboard holds neither text nor a file.", "Dismiss");
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  const QMimeData& data = *event->mimeData();
  if (filesIn(data).empty() && !hasText(data)) return;
  // An editor would delete what it was told had been moved.
  event->setDropAction(Qt::CopyAction);
  event->accept();
}

void MainWindow::dropEvent(QDropEvent* event) {
  // A drag that began in one of our own text panes is a slip of the hand.
  if (event->source() != nullptr || !openData(*event->mimeData(), "dropped text")) return;
  event->setDropAction(Qt::CopyAction);
  event->accept();
}

}  // namespace hloscope
