#include "app/window/docks.h"

#include <QAction>
#include <QApplication>
#include <QDockWidget>
#include <QLabel>
#include <QMainWindow>
#include <algorithm>

namespace hloscope {

Docks::Docks(QMainWindow& window) : QObject(&window), window_(window) {}

void Docks::add(const QString& title, QWidget* view, Qt::DockWidgetArea area) {
  auto* dock = new QDockWidget(title);
  dock->setObjectName(title);
  dock->setAccessibleName(title);
  dock->setFeatures(QDockWidget::DockWidgetMovable);
  auto* heading = new QLabel(title);
  heading->setObjectName("heading");
  dock->setTitleBarWidget(heading);
  dock->setWidget(view);
  window_.addDockWidget(area, dock);

  auto* wanted = new QAction(title, this);
  wanted->setCheckable(true);
  wanted->setChecked(true);
  wanted->setShortcut(QString("Alt+%1").arg(panes_.size() + 1));
  connect(wanted, &QAction::toggled, this, &Docks::refresh);
  panes_.push_back({dock, wanted});
  refresh();
}

void Docks::setRelevant(const QWidget* view, bool relevant) {
  for (Pane& pane : panes_)
    if (pane.dock->widget() == view) pane.relevant = relevant;
  refresh();
}

void Docks::setShown(bool shown) {
  shown_ = shown;
  refresh();
}

void Docks::refresh() {
  for (const Pane& pane : panes_) {
    pane.wanted->setEnabled(shown_ && pane.relevant);
    pane.dock->setVisible(shown_ && pane.relevant && pane.wanted->isChecked());
  }
}

QList<QAction*> Docks::toggles() const {
  QList<QAction*> actions;
  for (const Pane& pane : panes_) actions << pane.wanted;
  return actions;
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
}

void Docks::makeRoomFor(QWidget* view) {
  auto* dock = qobject_cast<QDockWidget*>(view->parentWidget());
  if (!dock->isVisible()) return;
  const int content =
      view->hasHeightForWidth() ? view->heightForWidth(view->width()) : view->sizeHint().height();
  // Qt shares out what is asked for in proportion, so the neighbours are asked for too.
  QList<QDockWidget*> column;
  QList<int> heights;
  for (const Pane& pane : panes_)
    if (pane.dock->isVisible() &&
        window_.dockWidgetArea(pane.dock) == window_.dockWidgetArea(dock)) {
      column << pane.dock;
      heights << pane.dock->height();
    }
  const qsizetype own = column.indexOf(dock);
  const int spare = std::exchange(heights[own], 0);
  const int wanted = content + dock->titleBarWidget()->height();
  if (column.size() < 2 || wanted == spare) return;
  *std::ranges::max_element(heights) += spare - wanted;
  heights[own] = wanted;
  window_.resizeDocks(column, heights, Qt::Vertical);
}

void Docks::focusNext(QWidget* centre) {
  std::vector<QWidget*> stops{centre};
  for (const Pane& pane : panes_)
    if (pane.dock->isVisible()) stops.push_back(pane.dock->widget());
  const auto current = std::ranges::find_if(
      stops, [](const QWidget* stop) { return stop->isAncestorOf(QApplication::focusWidget()); });
  const size_t next = current == stops.end() ? 0 : (current - stops.begin() + 1) % stops.size();
  stops[next]->setFocus(Qt::TabFocusReason);
}

}  // namespace hloscope
