#pragma once

#include <QObject>
#include <QRect>

class QAction;
class QGraphicsProxyWidget;
class QGraphicsView;
class QMainWindow;

namespace hloscope {

// Shows a window on the whole screen, magnified. The views size their type in pixels to fit their
// boxes, so all is drawn larger together, and stays as sharp as at any size.
class Presentation : public QObject {
  Q_OBJECT

 public:
  explicit Presentation(QMainWindow& window);
  ~Presentation() override;

  void setActive(bool active);
  bool active() const { return stage_ != nullptr; }
  QWidget* stage() const;  // what is on the screen in the window's place, or null
  double scale() const;
  QList<QAction*> menuActions() const { return {toggle_, larger_, smaller_}; }

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void start();
  void stop();
  void fit();
  void showFurniture(bool shown);

  QMainWindow& window_;
  QAction *toggle_, *larger_, *smaller_;
  QGraphicsView* stage_ = nullptr;
  QGraphicsProxyWidget* proxy_ = nullptr;
  QByteArray geometry_;  // the window's own
  int notches_ = 0;      // larger or smaller than suits the screen
};

}  // namespace hloscope
