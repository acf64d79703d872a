#include "app/window/file_dialogs.h"

#include <QFileDialog>
#include <QHeaderView>

#include "app/window/opened_input.h"

namespace hloscope {
namespace {

QFileDialog& makeDialog(QWidget& window, const QString& title, const QString& near,
                        const QString& filters, const PathTaker& take) {
  auto* dialog =
      new QFileDialog(&window, title, isOnDisk(near) ? QFileInfo(near).path() : QString(), filters);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  // Qt's own dialog, which serves where the desktop has none, cuts its columns short.
  dialog->resize(QSize(900, 560).boundedTo(window.size()));
  if (auto* header = dialog->findChild<QHeaderView*>()) {
    header->setStretchLastSection(false);
    header->setSectionResizeMode(QHeaderView::ResizeToContents);
    header->setSectionResizeMode(0, QHeaderView::Stretch);
  }
  QObject::connect(dialog, &QFileDialog::fileSelected, &window, take);
  return *dialog;
}

}  // namespace

void askForFile(QWidget& window, const QString& title, const QString& near, const QString& filters,
                const PathTaker& take) {
  QFileDialog& dialog = makeDialog(window, title, near, "All files (*);;" + filters, take);
  dialog.setFileMode(QFileDialog::ExistingFile);
  dialog.open();
}

void askForFolder(QWidget& window, const QString& title, const QString& near,
                  const PathTaker& take) {
  QFileDialog& dialog = makeDialog(window, title, near, {}, take);
  dialog.setFileMode(QFileDialog::Directory);
  dialog.open();
}

void askForExportPath(QWidget& window, const QString& title, const QString& suggestion,
                      const QStringList& formats, const PathTaker& take) {
  QStringList filters;
  for (const QString& format : formats) filters << format.toUpper() + " (*." + format + ")";
  QFileDialog& dialog = makeDialog(window, title, {}, filters.join(";;"), take);
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix(formats.front());
  dialog.selectFile(suggestion);
  QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog,
                   [&dialog](const QString& filter) {
                     dialog.setDefaultSuffix(filter.section(' ', 0, 0).toLower());
                   });
  dialog.open();
}

}  // namespace hloscope
