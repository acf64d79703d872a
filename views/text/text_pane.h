#pragma once

#include "views/text/code_pane.h"

namespace hloscope::views {

// A listing, to read and to choose lines in.
class TextPane : public CodePane {
  Q_OBJECT

 public:
  explicit TextPane(QWidget* parent = nullptr);

  void setListing(ListingPtr listing);
  const ListingPtr& listing() const { return listing_; }
  void emphasise(std::vector<InstrId> selected, std::vector<InstrId> matches);
  void emphasiseLines(std::vector<int> numbers);
  void reveal(InstrId id);
  void revealLine(int number);
  void revealRow(int row);  // a position in the listing's lines

 Q_SIGNALS:
  // With the mouse or the keys. Both ends are positions in the listing's lines. `adding` is Ctrl.
  void rowsChosen(int first, int last, bool adding);

 protected:
  ListingLine lineOf(const QTextBlock& block) const override;
  QColor backgroundFor(const ListingLine& line) const override;
  void keyPressEvent(QKeyEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  std::pair<int, int> rowsUnderCursor() const;

  ListingPtr listing_;
  std::vector<InstrId> selected_, matches_;  // these three are sorted
  std::vector<int> selectedLines_;
};

}  // namespace hloscope::views
