#pragma once

#include "views/export/picture.h"

namespace hloscope::views {

// The request's own, or else those that the window shows of its kind at first. `earlier` is a run
// of the module before, which the kernels of both sides are compared with.
Result<std::vector<SheetPtr>> sheetsOf(const PictureRequest& request,
                                       const TimingsPtr& earlier = nullptr);

struct SheetPicture {
  Part part;
  bool cut = false;  // under a chart; or between two lines, and then it says so
};

// One under the other: whole, or as much as has the room's proportions at a width that they can be
// read at.
SheetPicture drawSheets(const std::vector<SheetPtr>& sheets, std::optional<QSizeF> room);

}  // namespace hloscope::views
