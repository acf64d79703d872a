#pragma once

#include <QList>

class QAction;
class QTabWidget;
class QWidget;

namespace hloscope::views {

// Puts a bar of buttons beside the tabs. Where it would crowd them, a menu of its actions takes
// its place.
void setFoldingCorner(QTabWidget& tabs, QWidget* bar, const QString& title,
                      const QList<QAction*>& actions);

}  // namespace hloscope::views
