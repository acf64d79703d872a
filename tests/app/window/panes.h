#pragma once

#include "tests/app/window/driver.h"
#include "views/inspector/inspector.h"

// Working the tabs and the inspector with the mouse. Each click waits for the window to settle.

namespace hloscope::test {

views::Inspector& inspectorOf(Driver& app);
QString pageOf(Driver& app);  // the inspector's text

// The first link with that text, after the first occurrence of `after`. False if there is none.
[[nodiscard]] bool clickLink(Driver& app, const QString& text, const QString& after = {});
[[nodiscard]] bool clickLine(Driver& app, views::TextPane& pane, int number,
                             Qt::KeyboardModifiers modifiers = {});
// `point` is on the sheet, wherever that has been scrolled to.
[[nodiscard]] bool clickSheet(Driver& app, views::SheetView& view, const QPointF& point,
                              Qt::KeyboardModifiers modifiers = {});
[[nodiscard]] bool clickButton(Driver& app, const views::Notice& notice);

// The words in an SVG of the tab in front.
QStringList exportedTexts(Driver& app);

template <typename Kind>
const Kind& sheetOf(const views::SheetView& view) {
  const auto* sheet = dynamic_cast<const Kind*>(view.sheet().get());
  if (sheet == nullptr) qFatal("the view shows another kind of sheet, or none");
  return *sheet;
}

}  // namespace hloscope::test
