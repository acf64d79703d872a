#pragma once

#include <QWidget>
#include <functional>

#include "views/lesson/lesson_text.h"

class QBoxLayout;
class QLabel;
class QPushButton;
class QScrollArea;

namespace hloscope::views {

// One page of a lesson at a time. What follows a question is kept back until it has been answered.
class LessonPane : public QWidget {
  Q_OBJECT

 public:
  using Answers = std::vector<std::optional<size_t>>;  // by page
  struct Setup {
    LessonText text;
    size_t page = 0;
    Answers answers;
    QString next;                                // the title of a lesson to go on with
    std::function<bool(const QString&)> isName;  // of an instruction
  };

  LessonPane();

  void setLesson(Setup setup);  // cues nothing
  void clear() { setLesson({}); }
  void turnTo(size_t page);
  void answer(size_t choice);

  size_t page() const { return setup_.page; }
  const Answers& answers() const { return setup_.answers; }
  std::optional<size_t> cue() const;  // of the page as it stands
  QList<QAction*> menuActions() const { return {next_, previous_}; }

  QSize sizeHint() const override { return {420, 600}; }

 Q_SIGNALS:
  void cued(size_t cue);
  void nameChosen(const QString& name);
  void finished();  // and on to the next lesson

 private:
  void showPage();
  void addBlocks(QBoxLayout& column, const std::vector<LessonBlock>& blocks);
  QWidget* addQuestion(QBoxLayout& column, const LessonPage& page);
  void showPlace();

  Setup setup_;
  QAction *next_, *previous_;
  QScrollArea* scroll_;
  QLabel* place_;
  QPushButton *back_, *onward_;
};

}  // namespace hloscope::views
