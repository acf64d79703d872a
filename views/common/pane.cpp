#include "views/common/pane.h"

#include <QActionGroup>
#include <QBoxLayout>
#include <QToolButton>

namespace hloscope::views {

QAction* Pane::addCommand(const QString& text, const char* name, const char* keys,
                          std::function<void()> act) {
  QAction* action = makeAction(this, text, name, keys);
  connect(action, &QAction::triggered, this, [this, act = std::move(act)] {
    Q_EMIT wanted();
    act();
  });
  commands_ << action;
  return action;
}

QAction* makeAction(QObject* owner, const QString& text, const char* name, const char* keys) {
  auto* action = new QAction(text, owner);
  action->setObjectName(name);
  action->setShortcut(QKeySequence(keys));
  if (!action->shortcut().isEmpty()) action->setToolTip(action->iconText() + " (" + keys + ")");
  return action;
}

void makeExclusive(const QList<QAction*>& actions) {
  auto* group = new QActionGroup(actions.front()->parent());
  for (QAction* action : actions) group->addAction(action)->setCheckable(true);
  actions.front()->setChecked(true);
}

QWidget* makeButtonBar(const QList<QAction*>& actions) {
  auto* bar = new QWidget;
  bar->setObjectName("sides");
  auto* row = new QHBoxLayout(bar);
  row->setContentsMargins(8, 4, 8, 4);
  row->setSpacing(2);
  for (QAction* action : actions) {
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    button->setAccessibleName(action->iconText());
    row->addWidget(button);
  }
  return bar;
}

void stackParts(QWidget* parent, std::initializer_list<QWidget*> parts, QWidget* growing) {
  auto* column = new QVBoxLayout(parent);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  for (QWidget* part : parts) column->addWidget(part, part == growing ? 1 : 0);
}

}  // namespace hloscope::views
