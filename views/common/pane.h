#pragma once

#include <QWidget>
#include <functional>

#include "views/common/comparison.h"
#include "views/common/sheet.h"

namespace hloscope::views {

struct DiffStyle {
  Sides sides = Sides::Both;
  bool overlaid = false;  // both sides in one picture, and not side by side
};

// A view of a comparison that fills a tab. It is handed a comparison only while it is shown.
class Pane : public QWidget {
  Q_OBJECT

 public:
  // Null lets go of the last one.
  virtual void setComparison(ComparisonPtr comparison, DiffStyle style) = 0;
  // What it shows, from top to bottom, in a form that needs no widget.
  virtual std::vector<SheetPtr> sheets() const = 0;
  const QList<QAction*>& menuActions() const { return commands_; }

 Q_SIGNALS:
  // Before any of its commands acts, so that the tab can come to the front.
  void wanted();

 protected:
  QAction* addCommand(const QString& text, const char* name, const char* keys,
                      std::function<void()> act);

 private:
  QList<QAction*> commands_;
};

QAction* makeAction(QObject* owner, const QString& text, const char* name, const char* keys);
// Makes them checkable, one at a time, starting with the first.
void makeExclusive(const QList<QAction*>& actions);

// A row of buttons that show the actions' icon texts. A widget may be added to its layout.
QWidget* makeButtonBar(const QList<QAction*>& actions);
// The parts one under another, with no gaps. `growing` takes the height that is left.
void stackParts(QWidget* parent, std::initializer_list<QWidget*> parts, QWidget* growing);

}  // namespace hloscope::views
