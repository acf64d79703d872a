#pragma once

#include "views/common/sheet.h"
#include "views/text/listing.h"

namespace hloscope::views {

// Listings side by side, as a page. A line that is too long for its column is cut off.
class ListingSheet : public Sheet {
 public:
  explicit ListingSheet(std::vector<ListingPtr> listings);  // null ones are left out

  double height() const override;
  void paint(QPainter& painter, const Exposure& exposure) const override;

 private:
  std::vector<ListingPtr> listings_;
  int64_t rows_ = 0;
  int lastNumber_ = 0;
};

}  // namespace hloscope::views
