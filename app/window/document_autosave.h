#pragma once

#include <QTimer>

#include "app/window/document_capture.h"
#include "app/window/document_recovery.h"
#include "views/common/background_job.h"

namespace hloscope {

class DocumentController;
class MainWindow;
namespace views {
class Notice;
}

// Keeps a copy of the window's unsaved work, and offers what a crash has left behind.
class Autosave : public QObject {
 public:
  // `offer` is a strip of the window, for this to use.
  Autosave(MainWindow& window, DocumentController& documents, views::Notice& offer, QString folder);
  ~Autosave() override;

  void schedule();  // a copy, soon
  void drop();      // the work has been saved or given up
  // Once another input is open: whether it is recovered work, whose copy this then goes on with.
  bool adopt(const InputPtr& input);

 private:
  void write();
  void offerAbandoned();
  std::shared_ptr<RecoveryFile> claimOffered();
  void recover();
  void discard();

  MainWindow& window_;
  DocumentController& documents_;
  views::Notice& offer_;
  QString folder_, offered_;
  std::shared_ptr<RecoveryFile> file_, recovering_;
  // What was read from `recovering_`; the job that reads it fills this in.
  std::shared_ptr<std::weak_ptr<const OpenedInput>> recovered_;
  bool warned_ = false;
  QTimer quiet_;
  views::BackgroundJob job_{this};
};

}  // namespace hloscope
