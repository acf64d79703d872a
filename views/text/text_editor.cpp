#include "views/text/text_editor.h"

#include <QAction>
#include <QFileDialog>
#include <QLayout>

#include "core/load/load.h"
#include "core/support/files.h"
#include "views/common/pane.h"
#include "views/common/wording.h"

namespace hloscope::views {
namespace {

using Tone = Notice::Tone;

constexpr int kPauseMs = 300;
// Qt's editor needs some twenty times the text's size, and lays out a line all at once.
constexpr size_t kMaxEditedBytes = size_t{48} << 20, kMaxEditedLineBytes = size_t{1} << 20;

bool fitsEditor(std::string_view text) {
  if (text.size() > kMaxEditedBytes) return false;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find('\n', start), text.size());
    if (end - std::exchange(start, end + 1) > kMaxEditedLineBytes) return false;
  }
  return true;
}

}  // namespace

TextEditor::TextEditor()
    : pane_(new EditPane),
      notice_(new Notice),
      verdict_(new Notice),
      apply_(makeAction(this, "&Apply Edits", "applyEdits", "Ctrl+Return")),
      save_(makeAction(this, "&Save Edited Text As…", "saveEdits", "Ctrl+Alt+S")),
      discard_(makeAction(this, "&Close Editor", "closeEditor", "Shift+E")) {
  save_->setIconText("Save As…");
  QWidget* bar = makeButtonBar(menuActions());
  stackParts(this, {bar, notice_, pane_, verdict_}, pane_);
  layout()->setAlignment(bar, Qt::AlignLeft);
  setFocusProxy(pane_);

  pause_.setSingleShot(true);
  pause_.setInterval(kPauseMs);
  connect(pane_, &EditPane::edited, this, [this] {
    if (!unsaved_) enter(true, true);
    checkJob_.cancel();
    pause_.start();
  });
  connect(&pause_, &QTimer::timeout, this, [this] {
    keepDraft();
    check();
  });
  connect(apply_, &QAction::triggered, this, [this] { Q_EMIT applied(pane_->text()); });
  connect(save_, &QAction::triggered, this, &TextEditor::askToSave);
  connect(discard_, &QAction::triggered, this, &TextEditor::askToDiscard);
  connect(notice_, &Notice::buttonClicked, this, [this] {
    notice_->hide();
    if (const std::function<void()> action = std::exchange(offered_, nullptr)) action();
  });
  connect(verdict_, &Notice::buttonClicked, this, [this] {
    if (!pane_->diagnostics().empty()) pane_->goTo(pane_->diagnostics().front().where);
  });

  enter(false, false);
  if (const std::optional<QString> left = draft_.recover()) {
    begin(makeDocument(*left), true);
    notice_->post(Tone::Information, "This text was not saved when its window closed.", "Dismiss");
  }
}

TextEditor::~TextEditor() {
  if (pause_.isActive()) keepDraft();
}

// The process may end without waiting for the pause, or for any destructor.
void TextEditor::hideEvent(QHideEvent* /*event*/) {
  if (pause_.isActive()) keepDraft();
}

void TextEditor::edit(std::function<Start()> write, const QString& path) {
  offered_ = nullptr;
  if (unsaved_) {
    offered_ = [=, this] {
      unsaved_ = false;
      draft_.remove();
      edit(write, path);
    };
    return notice_->post(Tone::Information, "These are your edits, which have not been saved.",
                         "Discard Them and Edit This Step");
  }
  path_ = path;
  pause_.stop();
  checkJob_.cancel();
  pane_->setText(nullptr);
  pane_->setReadOnly(true);
  notice_->hide();
  verdict_->post(Tone::Information, "Writing the text…");
  enter(true, false);
  loadJob_.run(
      [write = std::move(write)](const std::stop_token&) {
        const Start start = write();
        return std::pair(
            fitsEditor(start.text) ? makeDocument(QString::fromStdString(start.text)) : nullptr,
            start.line);
      },
      [this](const std::pair<std::shared_ptr<QTextDocument>, int>& written) {
        if (!written.first)
          return verdict_->post(Tone::Warning,
                                "The editor takes 48 MiB of text, and 1 MiB on a line. Edit the "
                                "file elsewhere, or a part from `hloscope extract`.");
        begin(written.first, false);
        pane_->goTo({written.second, 1});
      });
}

void TextEditor::begin(std::shared_ptr<QTextDocument> text, bool unsaved) {
  pane_->setText(std::move(text));
  pane_->setReadOnly(false);
  enter(true, unsaved);
  check();
}

void TextEditor::enter(bool open, bool unsaved) {
  open_ = open;
  unsaved_ = unsaved;
  for (QAction* action : {apply_, save_}) action->setEnabled(open && !pane_->isReadOnly());
  discard_->setEnabled(open);
  Q_EMIT stateChanged();
}

void TextEditor::keepDraft() {
  if (!unsaved_) return;
  if (const Status kept = draft_.keep(pane_->text()); !kept) {
    offered_ = [this] { askToSave(); };
    notice_->post(Tone::Warning,
                  "No copy of this text can be kept, so save it before you close the window: " +
                      shown(kept.error().message),
                  "Save As…");
  }
}

void TextEditor::check() {
  checkJob_.run(
      [text = pane_->text()](const std::stop_token&) {
        Loaded loaded = load(text.toStdString());
        return std::pair(std::move(loaded.diagnostics),
                         !loaded.modules.empty() && loaded.modules.front()->header.verified);
      },
      [this](std::pair<std::vector<Diagnostic>, bool> outcome) {
        showVerdict(std::move(outcome.first), outcome.second);
      });
}

void TextEditor::showVerdict(std::vector<Diagnostic> diagnostics, bool verified) {
  const int64_t count = std::ssize(diagnostics);
  pane_->setDiagnostics(std::move(diagnostics));
  if (count == 0)
    return verdict_->post(Tone::Information, "No errors. Ctrl+Enter opens it and runs the passes.");
  const Diagnostic& first = pane_->diagnostics().front();
  QString text = shown(first.message, 400);
  if (first.where.known()) text.prepend(QString("Line %1: ").arg(first.where.line));
  if (count > 1) text += " (and " + numberText(count - 1) + " more)";
  verdict_->post(verified ? Tone::Warning : Tone::Error, text,
                 first.where.known() ? "Go There" : "");
}

void TextEditor::askToSave() {
  auto* dialog = new QFileDialog(this, "Save the Edited Text", {}, "HLO (*.hlo);;All files (*)");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix("hlo");
  dialog->selectFile(path_);
  connect(dialog, &QFileDialog::fileSelected, this, &TextEditor::saveTo);
  dialog->open();
}

void TextEditor::saveTo(const QString& path) {
  offered_ = nullptr;
  if (const Status saved = writeFile(path.toStdString(), pane_->text().toStdString()); !saved)
    return notice_->post(Tone::Error, "Cannot save " + path + ": " + shown(saved.error().message),
                         "Dismiss");
  path_ = path;
  draft_.remove();
  enter(true, false);
  notice_->post(Tone::Information, "Saved as " + path + ".", "Dismiss");
}

void TextEditor::askToDiscard() {
  if (!unsaved_) return discard();
  offered_ = [this] { discard(); };
  notice_->post(Tone::Warning, "The edits have not been saved.", "Discard Them");
}

void TextEditor::discard() {
  pause_.stop();
  loadJob_.cancel();
  checkJob_.cancel();
  draft_.remove();
  pane_->setText(nullptr);
  notice_->hide();
  enter(false, false);
}

}  // namespace hloscope::views
