#pragma once

#include <QString>

class QKeySequence;
class QMainWindow;

namespace hloscope {

// As it is typed: "j" for the bare letter and "J" with Shift.
QString keyText(const QKeySequence& key);

// Lists the keys of the window's menus, so the list cannot fall behind them.
void showKeys(QMainWindow& window);
void showAbout(QMainWindow& window);

}  // namespace hloscope
