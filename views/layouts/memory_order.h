#pragma once

#include "core/timeline/layout_diff.h"
#include "views/common/pane.h"

namespace hloscope::views {

double memoryOrdersWidth(DiffStyle style);

// A corner of the array, before and after. Shade and arrows follow rising addresses.
void drawMemoryOrders(QPainter& painter, const QPointF& corner, const LayoutChange& change,
                      DiffStyle style);

}  // namespace hloscope::views
