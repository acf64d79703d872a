#include "app/window/help.h"

#include <QApplication>
#include <QBoxLayout>
#include <QDialog>
#include <QDialogButtonBox>
#include <QLabel>
#include <QMainWindow>
#include <QMenuBar>
#include <QMessageBox>
#include <array>

namespace hloscope {
namespace {

QString heading(const QString& title) {
  return "<tr><td colspan='2'><h3>" + title + "</h3></td></tr>";
}

QString row(const QString& keys, const QString& meaning) {
  return "<tr><td style='padding-right:14px'><b>" + keys + "</b></td><td>" + meaning + "</td></tr>";
}

QString rowsOf(const QAction& menu) {
  QString rows;
  for (const QAction* action : menu.menu()->actions()) {
    QStringList keys;
    for (const QKeySequence& key : action->shortcuts()) keys << keyText(key).toHtmlEscaped();
    if (!keys.isEmpty()) rows += row(keys.join("&nbsp; "), action->text().remove('&').remove(u'…'));
  }
  return heading(menu.iconText()) + rows + "<tr><td></td></tr>";
}

}  // namespace

QString keyText(const QKeySequence& key) {
  const QString text = key.toString(QKeySequence::NativeText);
  if (text.size() == 1) return text.toLower();
  return key[0].keyboardModifiers() == Qt::ShiftModifier ? text.section('+', 1) : text;
}

void showKeys(QMainWindow& window) {
  const QList<QAction*> menus = window.menuBar()->actions();
  std::array<QString, 3> columns;
  for (qsizetype index = 0; index < menus.size(); ++index)
    columns[index / 2 % columns.size()] += rowsOf(*menus[index]);
  columns.back() += heading("In the graph") + row("Drag", "Pan") + row("Wheel", "Zoom") +
                    row("Double-click, Enter", "Open or close a fusion") +
                    row("Arrows", "Walk along the edges") + row("Ctrl+click", "Select several");

  auto* dialog = new QDialog(&window);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle("Keys");
  auto* tables = new QHBoxLayout;
  tables->setSpacing(36);
  for (const QString& column : columns)
    tables->addWidget(new QLabel("<table cellspacing='3'>" + column + "</table>"), 0, Qt::AlignTop);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::close);
  auto* page = new QVBoxLayout(dialog);
  page->setContentsMargins(24, 20, 24, 16);
  page->addLayout(tables);
  page->addWidget(buttons);
  dialog->open();
}

void showAbout(QMainWindow& window) {
  QMessageBox::about(&window, "About hloscope",
                     "<h3>hloscope " HLOSCOPE_VERSION
                     "</h3><p>Steps an HLO module through compiler passes, shows what each one did "
                     "and why, and times the kernels.</p><p>Apache License 2.0</p>");
}

}  // namespace hloscope
