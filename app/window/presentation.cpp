#include "app/window/presentation.h"

#include <QAction>
#include <QCloseEvent>
#include <QGraphicsProxyWidget>
#include <QGraphicsView>
#include <QMainWindow>
#include <QScreen>
#include <QToolBar>
#include <cmath>

#include "views/common/pane.h"

namespace hloscope {
namespace {

// The window is laid out at about this size whatever the screen's, so on one of 1920 by 1080 its
// smallest type is 18 pixels high.
constexpr QSizeF kLaidOut(1152, 648);
constexpr double kLeastScale = 1.25, kNotch = 1.125;
constexpr int kMostNotches = 4;

}  // namespace

Presentation::Presentation(QMainWindow& window)
    : QObject(&window),
      window_(window),
      toggle_(views::makeAction(this, "Present, with &Large Type", "present", "F11")),
      larger_(views::makeAction(this, "La&rger Type", "largerType", "Ctrl+=")),
      smaller_(views::makeAction(this, "&Smaller Type", "smallerType", "Ctrl+-")) {
  toggle_->setCheckable(true);
  larger_->setShortcuts({{"Ctrl+="}, {"Ctrl++"}});
  // The key's own event is on its way through the stage, which this may take down.
  connect(toggle_, &QAction::triggered, this, &Presentation::setActive, Qt::QueuedConnection);
  for (const auto& [action, by] : {std::pair(larger_, +1), {smaller_, -1}}) {
    action->setEnabled(false);
    connect(action, &QAction::triggered, this, [this, change = by] {
      notches_ = std::clamp(notches_ + change, -kMostNotches, kMostNotches);
      fit();
    });
  }
}

// The scene would take the window with it.
Presentation::~Presentation() {
  if (proxy_ != nullptr) proxy_->setWidget(nullptr);
  delete stage_;
}

QWidget* Presentation::stage() const { return stage_; }

double Presentation::scale() const {
  if (!active()) return 1;
  const double fitting =
      std::min(stage_->width() / kLaidOut.width(), stage_->height() / kLaidOut.height());
  return std::max(1.0, std::max(fitting, kLeastScale) * std::pow(kNotch, notches_));
}

void Presentation::setActive(bool active) {
  if (active != this->active()) active ? start() : stop();
  toggle_->setChecked(active);
  larger_->setEnabled(active);
  smaller_->setEnabled(active);
}

void Presentation::start() {
  geometry_ = window_.saveGeometry();
  const QRect screen = window_.screen()->geometry();
  stage_ = new QGraphicsView;
  stage_->setScene(new QGraphicsScene(stage_));
  stage_->setAccessibleName("Presentation");
  stage_->setWindowTitle(window_.windowTitle());
  stage_->setFrameShape(QFrame::NoFrame);
  stage_->setAlignment(Qt::AlignLeft | Qt::AlignTop);
  stage_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  stage_->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  stage_->setRenderHints(QPainter::TextAntialiasing | QPainter::SmoothPixmapTransform);
  stage_->setViewportUpdateMode(QGraphicsView::FullViewportUpdate);
  stage_->setGeometry(screen);
  stage_->installEventFilter(this);
  // Before the window goes, so that the application is never without one.
  stage_->showFullScreen();
  window_.hide();
  window_.setWindowState(Qt::WindowNoState);
  showFurniture(false);
  proxy_ = stage_->scene()->addWidget(&window_);
  // Dialogs and menus stay windows of their own: a modal one does not work inside a scene.
  window_.overrideWindowFlags(window_.windowFlags() | Qt::BypassGraphicsProxyWidget);
  proxy_->show();
  fit();
  stage_->activateWindow();
  stage_->setFocus();
  proxy_->setFocus();
}

void Presentation::stop() {
  QGraphicsView* stage = std::exchange(stage_, nullptr);
  stage->removeEventFilter(this);
  window_.hide();
  std::exchange(proxy_, nullptr)->setWidget(nullptr);
  showFurniture(true);
  window_.restoreGeometry(geometry_);
  window_.show();
  window_.activateWindow();
  stage->hide();
  stage->deleteLater();
}

void Presentation::fit() {
  const QRectF area(QPointF(), QSizeF(stage_->size()) / scale());
  proxy_->setGeometry(area);
  // Its panes may not let it be that small.
  const double shrink =
      std::min({1.0, area.width() / window_.width(), area.height() / window_.height()});
  if (shrink < 1) proxy_->setGeometry({QPointF(), area.size() / shrink});
  stage_->setSceneRect(proxy_->geometry());
  stage_->setTransform(QTransform::fromScale(scale() * shrink, scale() * shrink));
}

// The menus stay: they hold the keys, and the way back.
void Presentation::showFurniture(bool shown) {
  for (QToolBar* bar : window_.findChildren<QToolBar*>(Qt::FindDirectChildrenOnly))
    bar->setVisible(shown);
}

bool Presentation::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Resize && proxy_ != nullptr) fit();
  if (event->type() != QEvent::Close) return false;
  event->ignore();
  QMetaObject::invokeMethod(this, [this] { setActive(false); }, Qt::QueuedConnection);
  return true;
}

}  // namespace hloscope
