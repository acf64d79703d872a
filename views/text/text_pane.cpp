#include "views/text/text_pane.h"

#include <QScrollBar>
#include <QTextBlock>
#include <algorithm>

#include "views/common/background_job.h"
#include "views/common/theme.h"
#include "views/text/line_style.h"

namespace hloscope::views {

TextPane::TextPane(QWidget* parent) : CodePane(parent) {
  setReadOnly(true);
  setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
}

void TextPane::setListing(ListingPtr listing) {
  if (listing == listing_) return;
  releaseInBackground(std::exchange(listing_, std::move(listing)));
  adopt(listing_ ? listing_->document : nullptr);
  if (!listing_) return setMargins({}, 0);
  if (!listing_->caption.isEmpty()) setAccessibleName(listing_->caption);
  setMargins(listing_->caption,
             std::ranges::max_element(listing_->lines, {}, &ListingLine::number)->number);
  verticalScrollBar()->setValue(listing_->firstOfInterest - 6);
}

void TextPane::emphasise(std::vector<InstrId> selected, std::vector<InstrId> matches) {
  selected_ = std::move(selected);
  matches_ = std::move(matches);
  std::ranges::sort(selected_);
  std::ranges::sort(matches_);
  repaintLines();
}

void TextPane::emphasiseLines(std::vector<int> numbers) {
  selectedLines_ = std::move(numbers);
  std::ranges::sort(selectedLines_);
  repaintLines();
}

void TextPane::reveal(InstrId id) {
  if (!listing_ || id == InstrId::None) return;
  const auto& lines = listing_->lines;
  revealRow(static_cast<int>(std::ranges::find(lines, id, &ListingLine::id) - lines.begin()));
}

void TextPane::revealLine(int number) {
  if (!listing_) return;
  const auto& lines = listing_->lines;
  const auto found = std::ranges::find(lines, number, &ListingLine::number);
  revealRow(static_cast<int>(found - lines.begin()));
}

void TextPane::revealRow(int row) {
  if (!listing_ || row >= std::ssize(listing_->lines)) return;
  QScrollBar& bar = *verticalScrollBar();
  const int visible = viewport()->height() / fontMetrics().lineSpacing() - 1;
  if (row < bar.value() || row >= bar.value() + visible)
    bar.setValue(std::min(row - visible / 3, static_cast<int>(listing_->lines.size()) - visible));
}

ListingLine TextPane::lineOf(const QTextBlock& block) const {
  return listing_->lines[block.blockNumber()];
}

QColor TextPane::backgroundFor(const ListingLine& line) const {
  if (line.severity) return backgroundOf(line);
  if (std::ranges::binary_search(selected_, line.id) ||
      std::ranges::binary_search(selectedLines_, line.number))
    return theme().selected;
  if (std::ranges::binary_search(matches_, line.id)) return tint(theme().match, 0.35);
  return backgroundOf(line);
}

std::pair<int, int> TextPane::rowsUnderCursor() const {
  const QTextCursor cursor = textCursor();
  return {document()->findBlock(cursor.selectionStart()).blockNumber(),
          document()->findBlock(cursor.selectionEnd()).blockNumber()};
}

void TextPane::keyPressEvent(QKeyEvent* event) {
  const std::pair<int, int> was = rowsUnderCursor();
  CodePane::keyPressEvent(event);
  if (const auto rows = rowsUnderCursor();
      listing_ && rows != was && !event->matches(QKeySequence::SelectAll))
    Q_EMIT rowsChosen(rows.first, rows.second, false);
}

void TextPane::mouseReleaseEvent(QMouseEvent* event) {
  CodePane::mouseReleaseEvent(event);
  if (!listing_ || event->button() != Qt::LeftButton) return;
  const auto [first, last] = rowsUnderCursor();
  Q_EMIT rowsChosen(first, last, event->modifiers().testFlag(Qt::ControlModifier));
}

}  // namespace hloscope::views
