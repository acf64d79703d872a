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
  // Shrinks a pane to its heading, which gives the reason. An empty one unfolds it.
  void fold(const QWidget* view, const QString& reason);
  // A narrow window has no room for two columns of panes, so there this one moves from the right
  // to the foot of the left column, unless one of `rivals` is in use or the user has moved it back.
  void tuckWhenNarrow(const QWidget* view, const std::vector<const QWidget*>& rivals);

  QList<QAction*> toggles() const;
  QStringList hidden() const;  // the titles of those that the user does not want
  void setHidden(const QStringList& titles);
  // Gives a pane the height that it asks for, at the cost of the neighbours that ask for none.
  void makeRoomFor(QWidget* view);
  void focusNext(QWidget* centre);
  void refresh();

  // The places and sizes that the user chose, with nothing folded or tucked.
  QByteArray saveState();
  void restoreState(const QByteArray& state);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  struct Pane {
    QDockWidget* dock;
    QAction* wanted;
    bool relevant = true, fitted = false, rival = false;
    QString emptyReason;
    bool folded = false;
    int openHeight = 0;
  };

  Pane& paneOf(const QWidget* view);
  std::vector<Pane*> shownBeside(const Pane& pane);  // in its area, itself included
  void setFolded(Pane& pane, bool folded);
  void setTucked(bool tucked);

  QMainWindow& window_;
  std::vector<Pane> panes_;
  QAction* all_;
  bool shown_ = false;
  QDockWidget* tuckable_ = nullptr;
  bool tucked_ = false, overruled_ = false;
};

}  // namespace hloscope
