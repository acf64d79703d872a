#pragma once

#include <QWidget>

#include "views/timeline/timeline_model.h"

class QCheckBox;
class QLabel;
class QTreeView;

namespace hloscope::views {

class Notice;

// The tree of steps, under the name of whose passes they are. Those with nothing new to show are
// folded away until asked for.
class TimelineView : public QWidget {
  Q_OBJECT

 public:
  explicit TimelineView(TimelineModel& model, QWidget* parent = nullptr);

  void setSubject(const QString& text);  // whose passes the steps are, or why there are none
  void setCurrent(size_t step);
  // The nearest step that is not folded away, looking forward (+1) or back (-1).
  std::optional<size_t> neighbour(int direction) const;

  Notice& notice() const { return *notice_; }  // above the steps
  // For the menu of a right-click, which first goes to the step under the pointer.
  void addContextActions(const QList<QAction*>& actions);
  QAction* showIdleAction() const { return showIdle_; }

  QSize sizeHint() const override;

 Q_SIGNALS:
  void stepChosen(size_t step);
  void baselineChosen(size_t step);  // by a Ctrl+click
  void neighbourWanted(int direction);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void buildTree();
  void buildLayout();
  bool isListed(size_t step) const;
  void fold();
  void showFile();

  TimelineModel& model_;
  QLabel* subject_;
  QTreeView* tree_;
  Notice* notice_;
  QLabel* file_;
  QAction* showIdle_;
  QCheckBox* idleBox_;
  size_t current_ = 0;
  std::vector<bool> listed_;  // for each step, as the tree has it
};

}  // namespace hloscope::views
