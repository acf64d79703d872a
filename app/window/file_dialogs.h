#pragma once

#include <QStringList>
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
// `formats` are extensions, the usual one first.
void askForExportPath(QWidget& window, const QString& title, const QString& suggestion,
                      const QStringList& formats, const PathTaker& take);

}  // namespace hloscope
