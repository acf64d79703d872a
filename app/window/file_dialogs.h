#pragma once

#include <QString>
#include <functional>

class QWidget;

// None of these blocks: the function is called if the user chooses something.

namespace hloscope {

using PathTaker = std::function<void(const QString&)>;

// They start beside `near`, if that is on disk.
void askForFile(QWidget& window, const QString& title, const QString& near, const QString& filters,
                const PathTaker& take);
void askForFolder(QWidget& window, const QString& title, const QString& near,
                  const PathTaker& take);
void askForPicturePath(QWidget& window, const QString& suggestion, const PathTaker& take);

}  // namespace hloscope
