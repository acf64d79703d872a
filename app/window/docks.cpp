#include "app/window/docks.h"

#include <QAction>
#include <QApplication>
#include <QDockWidget>
#include <QLabel>
#include <QLayout>
#include <QMainWindow>
#include <QStyle>
#include <QTimer>
#include <algorithm>

namespace hloscope {
namespace {

// Below this, two columns of panes leave less than half of the window to the views.
constexpr int kNarrowWidth = 1580;
// The number that Qt keeps with a state says whether the user has moved the tucked pane back.
constexpr int kPlainState = 0, kOverruledState = 1;

}  // namespace

Docks::Docks(QMainWindow& window)
    : QObject(&window), window_(window), all_(new QAction("&All Panes", this)) {
  all_->setCheckable(true);
  all_->setChecked(true);
  all_->setShortcut({"Alt+0"});
  connect(all_, &QAction::toggled, this, &Docks::refresh);
  window.installEventFilter(this);
}

void Docks::add(const QString& title, QWidget* view, Qt::DockWidgetArea area) {
  auto* dock = new QDockWidget(title);
  dock->setObjectName(title);
  dock->setAccessibleName(title);
  dock->setFeatures(QDockWidget::DockWidgetMovable);
  auto* heading = new QLabel(title);
  heading->setObjectName("heading");
  heading->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  dock->setTitleBarWidget(heading);
  dock->setWidget(view);
  window_.addDockWidget(area, dock);

  auto* wanted = new QAction(title, this);
  wanted->setCheckable(true);
  wanted->setChecked(true);
  wanted->setShortcut(QString("Alt+%1").arg(panes_.size() + 1));
  connect(wanted, &QAction::toggled, this, &Docks::refresh);
  panes_.push_back({.dock = dock, .wanted = wanted});
  refresh();
}

Docks::Pane& Docks::paneOf(const QWidget* view) {
  return *std::ranges::find(panes_, view, [](const Pane& pane) { return pane.dock->widget(); });
}

std::vector<Docks::Pane*> Docks::shownBeside(const Pane& pane) {
  std::vector<Pane*> shown;
  for (Pane& other : panes_)
    if (!other.dock->isHidden() &&
        window_.dockWidgetArea(other.dock) == window_.dockWidgetArea(pane.dock))
      shown.push_back(&other);
  return shown;
}

void Docks::setRelevant(const QWidget* view, bool relevant) {
  paneOf(view).relevant = relevant;
  refresh();
}

void Docks::setShown(bool shown) {
  shown_ = shown;
  refresh();
}

void Docks::fold(const QWidget* view, const QString& reason) {
  paneOf(view).emptyReason = reason;
  refresh();
}

void Docks::tuckWhenNarrow(const QWidget* view, const std::vector<const QWidget*>& rivals) {
  tuckable_ = paneOf(view).dock;
  for (const QWidget* rival : rivals) paneOf(rival).rival = true;
}

void Docks::refresh() {
  const bool any = shown_ && all_->isChecked();
  all_->setEnabled(shown_);
  for (const Pane& pane : panes_) {
    pane.wanted->setEnabled(any && pane.relevant);
    pane.dock->setVisible(any && pane.relevant && pane.wanted->isChecked());
  }
  setTucked(shown_ && window_.width() < kNarrowWidth &&
            std::ranges::none_of(panes_, [](auto& pane) { return pane.rival && pane.relevant; }));
  // Only where it is a strip of its own does a folded pane give its room to the centre.
  for (Pane& pane : panes_)
    setFolded(pane, !pane.emptyReason.isEmpty() && shownBeside(pane) == std::vector{&pane} &&
                        window_.dockWidgetArea(pane.dock) == Qt::BottomDockWidgetArea);
}

void Docks::setFolded(Pane& pane, bool folded) {
  const QString title = pane.dock->objectName();
  auto& heading = *static_cast<QLabel*>(pane.dock->titleBarWidget());
  heading.setText(folded ? title + "<span style='font-weight:normal'>&nbsp; · &nbsp;" +
                               pane.emptyReason.toHtmlEscaped() + "</span>"
                         : title);
  if (std::exchange(pane.folded, folded) == folded) return;
  // Qt draws no separator beside a pane whose size is fixed, so the heading does.
  heading.setProperty("folded", folded);
  heading.style()->unpolish(&heading);
  heading.style()->polish(&heading);
  if (folded) {
    window_.layout()->activate();
    pane.openHeight = pane.dock->height();
  }
  QWidget& view = *pane.dock->widget();
  view.setEnabled(!folded);
  view.setMaximumHeight(folded ? 0 : QWIDGETSIZE_MAX);
  pane.dock->layout()->activate();
  if (!folded) window_.resizeDocks({pane.dock}, {pane.openHeight}, Qt::Vertical);
  window_.layout()->activate();
}

void Docks::setTucked(bool tucked) {
  if (tuckable_ == nullptr) return;
  const Qt::DockWidgetArea area = window_.dockWidgetArea(tuckable_);
  if (tucked_ && area != Qt::LeftDockWidgetArea) {
    tucked_ = false;
    overruled_ = true;
  }
  if (tucked == tucked_ || (tucked && (overruled_ || area != Qt::RightDockWidgetArea))) return;
  tucked_ = tucked;
  // Or the column that it joins would take on the size that it has.
  tuckable_->resize(tuckable_->sizeHint());
  window_.addDockWidget(tucked ? Qt::LeftDockWidgetArea : Qt::RightDockWidgetArea, tuckable_);
  QTimer::singleShot(0, this, [this] {
    if (tucked_) {
      QList<QDockWidget*> column;
      for (const Pane* pane : shownBeside(paneOf(tuckable_->widget()))) column << pane->dock;
      window_.resizeDocks(column, QList<int>(column.size(), window_.height()), Qt::Vertical);
    }
    window_.layout()->activate();
    for (const Pane& pane : panes_)
      if (pane.fitted) makeRoomFor(pane.dock->widget());
  });
}

bool Docks::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Resize) refresh();
  return false;
}

QByteArray Docks::saveState() {
  setTucked(false);
  for (Pane& pane : panes_) setFolded(pane, false);
  QByteArray state = window_.saveState(overruled_ ? kOverruledState : kPlainState);
  refresh();
  return state;
}

void Docks::restoreState(const QByteArray& state) {
  setTucked(false);
  for (Pane& pane : panes_) setFolded(pane, false);
  overruled_ =
      !window_.restoreState(state, kPlainState) && window_.restoreState(state, kOverruledState);
  refresh();
}

QList<QAction*> Docks::toggles() const {
  QList<QAction*> actions;
  for (const Pane& pane : panes_) actions << pane.wanted;
  return actions << all_;
}

QStringList Docks::hidden() const {
  QStringList titles;
  for (const Pane& pane : panes_)
    if (!pane.wanted->isChecked()) titles << pane.dock->objectName();
  return titles;
}

void Docks::setHidden(const QStringList& titles) {
  for (const Pane& pane : panes_)
    pane.wanted->setChecked(!titles.contains(pane.dock->objectName()));
  all_->setChecked(true);
}

void Docks::makeRoomFor(QWidget* view) {
  Pane& own = paneOf(view);
  own.fitted = true;
  if (!own.dock->isVisible()) return;
  const int content =
      view->hasHeightForWidth() ? view->heightForWidth(view->width()) : view->sizeHint().height();
  const int growth = content + own.dock->titleBarWidget()->height() - own.dock->height();
  const std::vector<Pane*> column = shownBeside(own);
  int elastic = 0;
  for (const Pane* pane : column) elastic += pane->fitted ? 0 : pane->dock->height();
  if (elastic == 0 || growth == 0) return;
  // Qt shares out what is asked for in proportion, so the neighbours are asked for too.
  QList<QDockWidget*> docks;
  QList<int> heights;
  for (const Pane* pane : column) {
    const int height = pane->dock->height();
    docks << pane->dock;
    heights << (pane == &own   ? height + growth
                : pane->fitted ? height
                               : std::max(height - growth * height / elastic, 1));
  }
  window_.resizeDocks(docks, heights, Qt::Vertical);
  window_.layout()->activate();
}

void Docks::focusNext(QWidget* centre) {
  std::vector<QWidget*> stops{centre};
  for (const Pane& pane : panes_)
    if (pane.dock->isVisible() && !pane.folded) stops.push_back(pane.dock->widget());
  const auto current = std::ranges::find_if(
      stops, [](const QWidget* stop) { return stop->isAncestorOf(QApplication::focusWidget()); });
  const size_t next = current == stops.end() ? 0 : (current - stops.begin() + 1) % stops.size();
  stops[next]->setFocus(Qt::TabFocusReason);
}

}  // namespace hloscope
