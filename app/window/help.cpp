#include "app/window/help.h"

#include <QBoxLayout>
#include <QDialog>
#include <QDialogButtonBox>
#include <QLabel>
#include <QMainWindow>
#include <QMenuBar>
#include <QMessageBox>
#include <QScrollArea>

namespace hloscope {
namespace {

constexpr qsizetype kColumns = 4;

QString heading(const QString& title) {
  return "<tr><td colspan='2' style='padding-top:10px'><big><b>" + title + "</b></big></td></tr>";
}

QString row(const QString& keys, const QString& meaning) {
  return "<tr><td style='padding-right:12px'><b>" + keys.toHtmlEscaped() + "</b></td><td>" +
         meaning.toHtmlEscaped() + "</td></tr>";
}

QStringList rowsOf(const QMenu& menu) {
  QStringList rows;
  for (const QAction* action : menu.actions()) {
    if (action->menu() != nullptr) rows << rowsOf(*action->menu());
    if (!action->shortcut().isEmpty())
      rows << row(keyText(action->shortcut()), action->text().remove('&').remove(u'…'));
  }
  return rows;
}

std::vector<QStringList> sectionsOf(const QMenuBar& bar) {
  std::vector<QStringList> sections;
  for (const QAction* menu : bar.actions())
    sections.push_back(QStringList(heading(menu->iconText())) + rowsOf(*menu->menu()));
  sections.push_back({heading("In the graph"), row("Drag, wheel", "Pan, zoom"),
                      row("Double-click", "Open or close, as does Enter"),
                      row("Arrows", "Walk along the edges"), row("Ctrl+click", "Select several")});
  sections.push_back({heading("In the timeline"), row("Arrows", "Go to the next change"),
                      row("Ctrl+click", "Compare with that step")});
  return sections;
}

// The longest first, each into the column that is shortest so far.
QWidget* makeColumns(std::vector<QStringList> sections) {
  std::ranges::stable_sort(sections, std::greater(), &QStringList::size);
  std::vector<QStringList> columns(kColumns);
  for (const QStringList& section : sections)
    *std::ranges::min_element(columns, {}, &QStringList::size) << section;
  auto* page = new QWidget;
  auto* tables = new QHBoxLayout(page);
  tables->setContentsMargins(24, 8, 24, 8);
  tables->setSpacing(28);
  for (const QStringList& column : columns)
    tables->addWidget(new QLabel("<table cellspacing='2'>" + column.join("") + "</table>"), 0,
                      Qt::AlignTop);
  return page;
}

}  // namespace

QString keyText(const QKeySequence& key) {
  const QString text = key.toString(QKeySequence::NativeText);
  if (text.size() == 1) return text.toLower();
  const bool capital =
      key[0].keyboardModifiers() == Qt::ShiftModifier && text.section('+', 1).size() == 1;
  return capital ? text.section('+', 1) : text;
}

void showKeys(QMainWindow& window) {
  auto* dialog = new QDialog(&window);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle("Keys");
  auto* scroller = new QScrollArea;
  scroller->setAccessibleName("Keys");
  scroller->setFrameShape(QFrame::NoFrame);
  scroller->setWidget(makeColumns(sectionsOf(*window.menuBar())));
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  buttons->setContentsMargins(0, 0, 16, 0);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::close);
  auto* page = new QVBoxLayout(dialog);
  page->setContentsMargins(0, 0, 0, 12);
  page->addWidget(scroller);
  page->addWidget(buttons);
  dialog->resize((scroller->widget()->sizeHint() + QSize(16, 60)).boundedTo(window.size()));
  dialog->open();
}

void showAbout(QMainWindow& window) {
  auto* box =
      new QMessageBox(QMessageBox::NoIcon, "About hloscope",
                      "<h3>hloscope " HLOSCOPE_VERSION
                      "</h3><p>Steps an HLO module through compiler passes, shows what each "
                      "one did and why, and times the kernels.</p><p>Apache License 2.0</p>",
                      QMessageBox::Close, &window);
  box->setAttribute(Qt::WA_DeleteOnClose);
  box->setIconPixmap(window.windowIcon().pixmap(64));
  box->open();
}

}  // namespace hloscope
