#pragma once

#include <QObject>
#include <functional>
#include <set>

#include "app/window/document_capture.h"
#include "views/common/background_job.h"

namespace hloscope {

class Autosave;
class MainWindow;
class ViewKeeper;
namespace views {
class Notice;
}

// Ties the window to a session file: saves it, puts back what one holds, knows whether there is
// unsaved work, and asks before that is lost.
class DocumentController : public QObject {
  Q_OBJECT

 public:
  using Then = std::function<void()>;

  // `offer` is a strip for what a crash left in `recoveryFolder`. Without one, no copy is kept.
  DocumentController(MainWindow& window, views::Notice& offer, const QString& recoveryFolder);

  // `then` follows only if the file was written.
  void save(const Then& then = {});
  void saveAs(const Then& then = {});
  void saveTo(const QString& path, const Then& then = {});

  // Calls `then` at once, or once the user has saved the work or given it up.
  void confirm(const Then& then);
  // Otherwise it asks, and closes the window itself if the answer allows.
  bool mayClose();
  // Whether reading the file again would lose nothing.
  bool mayReload() const;

  const QString& path() const { return path_; }  // of the session file, if there is one
  QString title() const;
  bool modified() const { return recovered_ || work() != saved_; }
  bool saving() const { return job_.busy(); }
  ViewKeeper& view() const { return *view_; }

  Capture capture() const;
  const std::shared_ptr<SessionWriter>& writer() const { return writer_; }

 Q_SIGNALS:
  void adopted();  // another input is open, or none
  void changed();

 private:
  // What is lost unless it is saved. Where the user happens to look is not among it.
  struct Work {
    InputPtr input;
    std::vector<std::pair<SubjectPtr, Recipe>> branches;
    std::map<size_t, views::Annotations> annotations;
    std::set<std::shared_ptr<const Timings>> timings;

    bool operator==(const Work&) const = default;
  };

  void adopt();
  void attachTimings();
  void finishSaving(const QString& path, Work written);
  void refresh();
  Work work(bool filed) const;
  Work work() const { return work(!path_.isEmpty()); }
  bool worthAsking() const;
  std::map<size_t, views::Annotations> annotations() const;

  MainWindow& window_;
  ViewKeeper* view_;
  Autosave* autosave_ = nullptr;
  InputPtr input_;
  QString path_;
  Work saved_, seen_;
  bool recovered_ = false, closing_ = false, attaching_ = false;
  std::multimap<int, OpenedDocument::Timed> waiting_;  // for their steps, by branch
  std::shared_ptr<SessionWriter> writer_;
  Then afterSave_;
  views::BackgroundJob job_{this};
};

}  // namespace hloscope
