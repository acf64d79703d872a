#pragma once

#include <QObject>

#include "app/window/document_opening.h"

class QAction;

namespace hloscope {

class MainWindow;
struct BundledLesson;
namespace views {
class LessonPane;
}

// Puts the open file's lesson in its pane, and has the window follow the lesson's cues.
class LessonController : public QObject {
 public:
  explicit LessonController(MainWindow& window);

  views::LessonPane& pane() const { return *pane_; }
  document::LessonProgress progress() const;
  QList<QAction*> menuActions() const;
  // Those that the user had hidden before a lesson chose for them, if one has.
  const std::optional<QStringList>& usuallyHidden() const { return usuallyHidden_; }

 private:
  void adopt();
  void follow(size_t index);
  void showPanes(const document::Names& panes);
  void run();
  void selectNamed(const QString& name);
  const BundledLesson* nextLesson() const;

  MainWindow& window_;
  views::LessonPane* pane_;
  std::shared_ptr<const OpenedDocument> opened_;  // null unless it has a lesson
  QString path_;
  std::optional<QStringList> usuallyHidden_;
  document::Cue::Run run_ = document::Cue::Run::Nothing;  // once the cue's view has arrived
};

}  // namespace hloscope
