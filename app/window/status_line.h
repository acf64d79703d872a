#pragma once

#include <QStatusBar>

#include "app/window/session.h"

class QLabel;
class QProgressBar;
class QToolButton;

namespace hloscope {

// On the left what is going on, with a way to stop it, or else what is open. On the right the step
// in view and whose passes made it.
class StatusLine : public QStatusBar {
  Q_OBJECT

 public:
  StatusLine();

  void setCancelAction(QAction* cancel);
  void setActivity(const Activity& activity, const QString& otherwise);
  void setPlace(const views::Comparison* comparison);

 private:
  QProgressBar* progress_;
  QLabel* activity_;
  QToolButton* cancel_;
  QLabel* place_;
};

}  // namespace hloscope
