#include "tests/app/window/panes.h"

#include <QPushButton>
#include <QScrollBar>
#include <QTest>
#include <QTextBlock>

#include "tests/views/svg_text.h"

namespace hloscope::test {

views::Inspector& inspectorOf(Driver& app) { return *app->findChild<views::Inspector*>(); }
QString pageOf(Driver& app) { return inspectorOf(app).toPlainText(); }

bool clickLink(Driver& app, const QString& text, const QString& after) {
  views::Inspector& inspector = inspectorOf(app);
  const QTextDocument& page = *inspector.document();
  QTextCursor at = page.find(text, after.isEmpty() ? QTextCursor() : page.find(after));
  while (!at.isNull() && !at.charFormat().isAnchor()) at = page.find(text, at);
  if (at.isNull()) return false;
  at.setPosition(at.selectionStart() + 1);
  inspector.setTextCursor(at);
  inspector.ensureCursorVisible();
  QTest::mouseClick(inspector.viewport(), Qt::LeftButton, {}, inspector.cursorRect(at).center());
  return app.settle();
}

bool clickLine(Driver& app, views::TextPane& pane, int number, Qt::KeyboardModifiers modifiers) {
  if (!pane.isVisible() || !pane.listing()) return false;
  const std::vector<views::ListingLine>& lines = pane.listing()->lines;
  const auto row = std::ranges::find(lines, number, &views::ListingLine::number) - lines.begin();
  if (row == std::ssize(lines)) return false;
  pane.revealLine(number);
  const QTextCursor start(pane.document()->findBlockByNumber(static_cast<int>(row)));
  QTest::mouseClick(pane.viewport(), Qt::LeftButton, modifiers,
                    {20, pane.cursorRect(start).center().y()});
  return app.settle();
}

bool clickSheet(Driver& app, views::SheetView& view, const QPointF& point,
                Qt::KeyboardModifiers modifiers) {
  if (!view.isVisible()) return false;
  QScrollBar& bar = *view.verticalScrollBar();
  bar.setValue(qRound(point.y()) - 20);
  QTest::mouseClick(view.viewport(), Qt::LeftButton, modifiers,
                    point.toPoint() - QPoint(0, bar.value()));
  return app.settle();
}

bool clickButton(Driver& app, const views::Notice& notice) {
  return app.click(*notice.findChild<QPushButton*>());
}

QStringList exportedTexts(Driver& app) {
  app->exportTo(app.pathOf("tab.svg"));
  return app.settle() ? svgTexts(app.pathOf("tab.svg")) : QStringList();
}

}  // namespace hloscope::test
