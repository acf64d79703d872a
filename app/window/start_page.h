#pragma once

#include <QScrollArea>

class QBoxLayout;
class QListWidget;

namespace hloscope {

// What the window shows while nothing is open: ways in, and how to get HLO out of JAX.
class StartPage : public QScrollArea {
  Q_OBJECT

 public:
  StartPage();

  void addButtons(const QList<QAction*>& actions);
  void setRecent(const QStringList& paths);

 Q_SIGNALS:
  void chosen(const QString& path);

 private:
  QListWidget* addList(QBoxLayout& column, const QString& title);

  QBoxLayout* buttons_;
  QListWidget* recent_;
};

}  // namespace hloscope
