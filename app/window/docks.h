#pragma once

#include <QObject>
#include <vector>

class QAction;
class QDockWidget;
class QMainWindow;

namespace hloscope {

// The panes around the centre. One is seen if the user wants it and it has something to show.
class Docks : public QObject {
 public:
  explicit Docks(QMainWindow& window);

  void add(const QString& title, QWidget* view, Qt::DockWidgetArea area);
  void setRelevant(const QWidget* view, bool relevant);
  void setShown(bool shown);  // all of them, for a page that has no use for any

  QList<QAction*> toggles() const;
  QStringList hidden() const;  // the titles of those that the user does not want
  void setHidden(const QStringList& titles);
  // Gives a pane the height that it asks for, at the cost of its tallest neighbour.
  void makeRoomFor(QWidget* view);
  void focusNext(QWidget* centre);
  void refresh();  // after the window has restored a state

 private:
  struct Pane {
    QDockWidget* dock;
    QAction* wanted;
    bool relevant = true;
  };

  QMainWindow& window_;
  std::vector<Pane> panes_;
  bool shown_ = false;
};

}  // namespace hloscope
