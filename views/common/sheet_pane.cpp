#include "views/common/sheet_pane.h"

namespace hloscope::views {

SheetPane::SheetPane(Selection& selection, Make make, QString noun, QString hint)
    : make_(make), noun_(std::move(noun)), hint_(std::move(hint)), view_(new SheetView(selection)) {
  view_->setAccessibleName("Each " + noun_ + " that changed");
  stackParts(this, {view_}, view_);
  setFocusProxy(view_);
}

void SheetPane::setComparison(ComparisonPtr comparison, DiffStyle style) {
  job_.cancel();
  if (!comparison) return view_->setEmpty({}, {});
  const QString nothing = comparison->span != Span::Step ? "No " + noun_ + " differs"
                          : comparison->index == 0       ? "No pass has run at this step"
                                                   : comparison->cause() + " changed no " + noun_;
  // Whoever has followed the hint has no use for it.
  const QString hint = hint_.contains(comparison->cause()) ? QString() : hint_;
  job_.run([make = make_, comparison = std::move(comparison),
            style](const std::stop_token& stop) { return make(comparison, style, stop); },
           [this, nothing, hint](SheetPtr sheet) {
             if (sheet)
               view_->setSheet(std::move(sheet));
             else
               view_->setEmpty(nothing, hint);
           });
}

std::vector<SheetPtr> SheetPane::sheets() const {
  return view_->sheet() ? std::vector{view_->sheet()} : std::vector<SheetPtr>();
}

}  // namespace hloscope::views
