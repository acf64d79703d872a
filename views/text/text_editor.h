#pragma once

#include <QTimer>

#include "views/common/background_job.h"
#include "views/common/notice.h"
#include "views/text/draft_file.h"
#include "views/text/edit_pane.h"

namespace hloscope::views {

// The user's own copy of a module's text, checked as it is typed. It belongs to no step and no
// file. Until it is saved or discarded it is also kept on disk, and the next window brings it back.
class TextEditor : public QWidget {
  Q_OBJECT

 public:
  TextEditor();
  ~TextEditor() override;

  struct Start {
    std::string text;
    int line = 1;  // for the cursor
  };
  // `write` runs in the background. Text that has not been saved stays, and says so. `path` is
  // what the dialog of Save suggests.
  void edit(std::function<Start()> write, const QString& path);
  void saveTo(const QString& path);

  bool isOpen() const { return open_; }
  bool unsaved() const { return unsaved_; }
  EditPane& pane() const { return *pane_; }
  Notice& notice() const { return *notice_; }
  Notice& verdict() const { return *verdict_; }
  QList<QAction*> menuActions() const { return {apply_, save_, discard_}; }

 Q_SIGNALS:
  void stateChanged();  // of isOpen() or unsaved()
  void applied(const QString& text);

 protected:
  void hideEvent(QHideEvent* event) override;

 private:
  void begin(std::shared_ptr<QTextDocument> text, bool unsaved);
  void enter(bool open, bool unsaved);
  void keepDraft();
  void check();
  void showVerdict(std::vector<Diagnostic> diagnostics, bool verified);
  void askToSave();
  void askToDiscard();
  void discard();

  bool open_ = false, unsaved_ = false;
  QString path_;
  DraftFile draft_;
  EditPane* pane_;
  Notice *notice_, *verdict_;
  QAction *apply_, *save_, *discard_;
  std::function<void()> offered_;  // by the notice's button
  QTimer pause_;                   // in the typing
  BackgroundJob loadJob_{this}, checkJob_{this};
};

}  // namespace hloscope::views
