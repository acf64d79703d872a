#include "app/window/search_box.h"

#include <QKeyEvent>
#include <algorithm>

#include "views/common/icons.h"
#include "views/common/search.h"
#include "views/common/wording.h"

namespace hloscope {

SearchBox::SearchBox(views::Selection& selection) : selection_(selection) {
  setPlaceholderText("Search: name, op=reduce, shape=…");
  setAccessibleName("Search the instructions");
  setToolTip("Regular expressions, all of which must match. Enter goes to the next match.");
  setClearButtonEnabled(true);
  setFocusPolicy(Qt::ClickFocus);
  addAction(views::icon("search", &views::Theme::muted), LeadingPosition);
  connect(this, &QLineEdit::textChanged, this, &SearchBox::search);
}

void SearchBox::setComparison(views::ComparisonPtr comparison) {
  comparison_ = std::move(comparison);
  search();
}

void SearchBox::search() {
  job_.cancel();
  pendingAdvance_ = 0;
  searching_ = comparison_ && !text().trimmed().isEmpty();
  if (!searching_) {
    if (!selection_.matches().empty()) selection_.setMatches({});
    Q_EMIT reported({});
    return;
  }
  job_.run([comparison = comparison_,
            query = text()](const std::stop_token&) { return views::search(*comparison, query); },
           [this](const Result<std::vector<InstrId>>& found) {
             searching_ = false;
             selection_.setMatches(found.value_or(std::vector<InstrId>()));
             Q_EMIT reported(!found           ? views::shown(found.error().message)
                             : found->empty() ? "No match"
                                              : views::numberText(std::ssize(*found)) + " found");
             if (pendingAdvance_ != 0) advance(std::exchange(pendingAdvance_, 0));
           });
}

void SearchBox::advance(int direction) {
  const std::vector<InstrId>& matches = selection_.matches();
  const int64_t count = std::ssize(matches);
  if (searching_) pendingAdvance_ = direction;
  if (searching_ || count == 0) return;
  const int64_t at = std::ranges::find(matches, selection_.primary()) - matches.begin();
  const int64_t next = at == count && direction > 0 ? 0 : (at + direction + count) % count;
  selection_.select({matches[next]}, this);
  Q_EMIT reported(views::numberText(next + 1) + " of " + views::numberText(count));
}

void SearchBox::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
    advance(event->modifiers().testFlag(Qt::ShiftModifier) ? -1 : 1);
  } else if (event->key() == Qt::Key_Escape) {
    clear();
    Q_EMIT dismissed();
  } else {
    QLineEdit::keyPressEvent(event);
  }
}

}  // namespace hloscope
