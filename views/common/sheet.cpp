#include "views/common/sheet.h"

#include <algorithm>
#include <cmath>

#include "views/common/theme.h"

namespace hloscope::views {

bool Sheet::Exposure::isSelected(InstrId id) const {
  return std::ranges::find(selected, id) != selected.end();
}

void drawHeading(QPainter& painter, double width, const QString& title, const QString& subtitle) {
  const QRectF line(kSheetMargin, 12, width - 2 * kSheetMargin, 20);
  drawLabel(painter, line, title, Face::Title, theme().ink);
  drawLabel(painter, line.translated(0, 20), subtitle, Face::Small, theme().muted);
}

std::pair<int64_t, int64_t> visibleRows(const QRectF& visible, double top, double rowHeight,
                                        int64_t count) {
  const auto row = [&](double y) {
    return static_cast<int64_t>(std::floor((y - top) / rowHeight));
  };
  return {std::clamp<int64_t>(row(visible.top()), 0, count),
          std::clamp<int64_t>(row(visible.bottom()) + 1, 0, count)};
}

std::optional<int64_t> rowAt(double y, double top, double rowHeight, int64_t count) {
  const auto row = static_cast<int64_t>((y - top) / rowHeight);
  return y >= top && row < count ? std::optional(row) : std::nullopt;
}

}  // namespace hloscope::views
