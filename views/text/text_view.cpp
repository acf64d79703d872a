#include "views/text/text_view.h"

namespace hloscope::views {

// One above the other, because HLO's lines are long.
TextView::TextView(Selection& selection, QWidget* parent)
    : QSplitter(Qt::Vertical, parent), selection_(selection), panes_{new TextPane, new TextPane} {
  setChildrenCollapsible(false);
  for (TextPane* each : panes_) {
    addWidget(each);
    connect(each, &TextPane::clicked, this,
            [this, each](InstrId id) { selection_.select({id}, each); });
  }
  setSizes({10000, 10000});
  pane(Side::Before).hide();
  connect(&selection, &Selection::changed, this, &TextView::showSelection);
  connect(&selection, &Selection::matchesChanged, this, [this] { showSelection(nullptr); });
}

void TextView::setComparison(ComparisonPtr comparison, Sides sides, SourceTextPtr source) {
  comparison_ = std::move(comparison);
  sides_ = sides;
  source_ = std::move(source);
  refresh();
}

void TextView::showEvent(QShowEvent* event) {
  QSplitter::showEvent(event);
  if (!stale_) return;
  for (TextPane* each : panes_) each->setListing(nullptr);
  refresh();
}

void TextView::refresh() {
  job_.cancel();
  stale_ = !isVisible();
  if (!comparison_ || stale_) return;
  using Listings = std::array<ListingPtr, 2>;
  job_.run(
      [comparison = comparison_, sides = sides_, source = source_](const std::stop_token&) {
        Listings listings;
        for (const Side side : comparison->visible(sides))
          listings[static_cast<size_t>(side)] =
              comparison->index == 0 && source
                  ? listSource(source->name, source->text, source->diagnostics,
                               comparison->after.module.get())
                  : listModule(*comparison, side);
        return listings;
      },
      [this](const Listings& listings) {
        for (size_t side = 0; side < panes_.size(); ++side)
          panes_[side]->setVisible(listings[side] != nullptr);
        for (size_t side = 0; side < panes_.size(); ++side)
          panes_[side]->setListing(listings[side]);
        showSelection(nullptr);
        if (const int line = std::exchange(wantedLine_, 0)) pane(Side::After).revealLine(line);
      });
}

void TextView::revealLine(int number) {
  const bool listed = comparison_ && comparison_->index == 0 && !stale_ && !job_.busy();
  wantedLine_ = listed ? 0 : number;
  if (listed && number > 0) pane(Side::After).revealLine(number);
}

void TextView::showSelection(const QObject* source) {
  if (!comparison_ || stale_) return;
  for (const Side side : {Side::Before, Side::After}) {
    std::vector<InstrId> ids = comparison_->counterparts(selection_.ids(), side);
    if (!ids.empty() && source != &pane(side)) pane(side).reveal(ids.front());
    pane(side).emphasise(std::move(ids), selection_.matches());
  }
}

}  // namespace hloscope::views
