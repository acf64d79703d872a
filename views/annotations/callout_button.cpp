#include "views/annotations/callout_button.h"

#include <QAbstractScrollArea>
#include <QMouseEvent>
#include <QScrollBar>

namespace hloscope::views {

CalloutButton::CalloutButton(QAbstractScrollArea& list,
                             std::function<std::optional<int>(QPoint)> middleOf,
                             const std::function<void(QPoint)>& act)
    : QToolButton(list.viewport()), middleOf_(std::move(middleOf)) {
  setText("Callout");
  setAccessibleName("Callout");
  setToolTip("Pin this to the graph as a note");
  setFocusPolicy(Qt::NoFocus);
  setAutoFillBackground(true);
  hide();
  list.viewport()->setMouseTracking(true);
  list.viewport()->installEventFilter(this);
  connect(list.verticalScrollBar(), &QScrollBar::valueChanged, this, &QWidget::hide);
  connect(this, &QToolButton::clicked, this, [this, act] { act(point_); });
}

bool CalloutButton::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Leave || event->type() == QEvent::Hide) hide();
  if (event->type() != QEvent::MouseMove || underMouse()) return false;
  point_ = static_cast<QMouseEvent*>(event)->position().toPoint();
  const std::optional<int> middle = middleOf_(point_);
  setVisible(middle.has_value());
  resize(sizeHint().width(), fontMetrics().height() + 6);
  if (middle) move(parentWidget()->width() - width() - 4, *middle - height() / 2);
  return false;
}

}  // namespace hloscope::views
