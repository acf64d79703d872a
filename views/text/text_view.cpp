#include "views/text/text_view.h"

#include <QAction>
#include <QLayout>
#include <QScrollBar>
#include <QSplitter>
#include <unordered_set>

#include "views/text/listing_sheet.h"
#include "views/text/text_diff.h"

namespace hloscope::views {

bool showsInput(const Comparison& comparison, const SourceTextPtr& source) {
  return comparison.span == Span::Step && comparison.index == 0 && !comparison.changed() &&
         comparison.origin == Origin::Hloscope && source && !source->text.empty();
}

TextView::TextView(Selection& selection)
    : selection_(selection), panes_{new TextPane, new TextPane} {
  auto* halves = new QSplitter;
  halves->setChildrenCollapsible(false);
  for (TextPane* each : panes_) {
    halves->addWidget(each);
    each->setAccessibleName("HLO text");
    connect(each, &TextPane::rowsChosen, this,
            [this, each](int first, int last, bool adding) { choose(*each, first, last, adding); });
    const TextPane* other = panes_[each == panes_[0] ? 1 : 0];
    for (const auto bar : {&TextPane::verticalScrollBar, &TextPane::horizontalScrollBar})
      connect((each->*bar)(), &QScrollBar::valueChanged, other, [=](int value) {
        // One with less to scroll must not pull the other back.
        QScrollBar& follower = *(other->*bar)();
        if (each->listing() && other->listing() &&
            std::min(follower.value(), (each->*bar)()->maximum()) != value)
          follower.setValue(value);
      });
  }
  halves->setSizes({10000, 10000});
  pane(Side::Before).hide();

  addCommand("&Next Change in the Text", "nextChange", "N", [this] {
    goToChange(+1);
  })->setIconText("Next Change");
  addCommand("&Previous Change in the Text", "previousChange", "Shift+N", [this] {
    goToChange(-1);
  })->setIconText("Previous Change");
  fold_ = addCommand("&Fold Unchanged Lines", "foldUnchanged", "F", [this] { refresh(); });
  fold_->setCheckable(true);
  QWidget* bar = makeButtonBar(menuActions());
  stackParts(this, {halves, bar}, halves);
  layout()->setAlignment(bar, Qt::AlignLeft);
  setFocusProxy(panes_[1]);

  connect(&selection, &Selection::changed, this, &TextView::showSelection);
  connect(&selection, &Selection::matchesChanged, this, [this] { showSelection(nullptr); });
}

void TextView::setComparison(ComparisonPtr comparison, DiffStyle style) {
  comparison_ = std::move(comparison);
  style_ = style;
  refresh();
}

std::vector<SheetPtr> TextView::sheets() const {
  if (!panes_[0]->listing() && !panes_[1]->listing()) return {};
  return {std::make_shared<ListingSheet>(std::vector{panes_[0]->listing(), panes_[1]->listing()})};
}

void TextView::showEvent(QShowEvent* /*event*/) { showSelection(nullptr); }

void TextView::refresh() {
  job_.cancel();
  if (!comparison_) {
    for (TextPane* each : panes_) each->setListing(nullptr);
    return;
  }
  job_.run(
      [comparison = comparison_, style = style_, source = source_,
       folded = fold_->isChecked()](const std::stop_token&) -> Listings {
        if (!showsInput(*comparison, source)) return listComparison(*comparison, style, folded);
        return {nullptr, listSource(source->name, source->text, source->diagnostics,
                                    comparison->after.module.get())};
      },
      [this](const Listings& listings) {
        for (size_t side = 0; side < panes_.size(); ++side)
          panes_[side]->setVisible(listings[side] != nullptr);
        for (size_t side = 0; side < panes_.size(); ++side)
          panes_[side]->setListing(listings[side]);
        change_ = -1;
        showSelection(nullptr);
        for (int* line : {&unfoldedLine_, &wantedLine_})
          if (*line > 0) pane(Side::After).revealLine(std::exchange(*line, 0));
      });
}

void TextView::revealLine(int number) {
  const bool listed = comparison_ && showsInput(*comparison_, source_) && !job_.busy();
  wantedLine_ = listed ? 0 : number;
  if (listed && number > 0) pane(Side::After).revealLine(number);
}

void TextView::choose(const TextPane& from, int first, int last, bool adding) {
  const std::vector<ListingLine>& lines = from.listing()->lines;
  if (first == last && lines[first].folds > 0) {
    unfoldedLine_ = pane(Side::After).listing()->lines[first].folds;
    return fold_->trigger();
  }
  std::vector<InstrId> ids = adding ? selection_.ids() : std::vector<InstrId>();
  // In an overlaid diff, an instruction that changed has two lines.
  std::unordered_set<InstrId> seen(ids.begin(), ids.end());
  for (int row = first; row <= last; ++row)
    if (seen.insert(lines[row].id).second) ids.push_back(lines[row].id);
  selection_.select(std::move(ids), &from);
}

void TextView::goToChange(int direction) {
  TextPane& shown = pane(pane(Side::After).listing() ? Side::After : Side::Before);
  if (!shown.listing()) return;
  const auto changeAt = [&](int row) -> const ListingLine* {
    for (const TextPane* each : {panes_[1], panes_[0]})
      if (each->listing() && row >= 0 && each->listing()->lines[row].isChange())
        return &each->listing()->lines[row];
    return nullptr;
  };
  const int rows = static_cast<int>(shown.listing()->lines.size());
  int row = change_ >= 0 ? change_ : shown.verticalScrollBar()->value();
  for (int tried = 0; tried < rows; ++tried) {
    row = (row + direction + rows) % rows;
    if (changeAt(row) == nullptr || changeAt(row - 1) != nullptr) continue;
    change_ = row;
    shown.revealRow(row);
    return selection_.select({changeAt(row)->id}, this);
  }
}

void TextView::showSelection(const QObject* source) {
  if (!comparison_ || !isVisible()) return;
  const bool chosenHere = source == this || source == panes_[0] || source == panes_[1];
  for (const Side side : {Side::Before, Side::After}) {
    std::vector<InstrId> ids = comparison_->counterparts(selection_.ids(), side);
    // An overlaid diff has the lines of both sides.
    ids.insert(ids.end(), selection_.ids().begin(), selection_.ids().end());
    if (!ids.empty() && !chosenHere) pane(side).reveal(ids.front());
    pane(side).emphasise(std::move(ids), selection_.matches());
  }
}

}  // namespace hloscope::views
