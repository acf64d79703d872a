#pragma once

#include <QRectF>
#include <QString>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/ir/instruction.h"

class QPainter;

namespace hloscope::views {

inline constexpr double kSheetMargin = 16;

// A page that is drawn by hand at any width, the same on screen and in an export. Immutable.
class Sheet {
 public:
  // `visible` spans the page's whole width. Only what it touches need be drawn.
  struct Exposure {
    QRectF visible;
    std::span<const InstrId> selected;

    bool isSelected(InstrId id) const;
  };

  virtual ~Sheet() = default;
  virtual double height() const = 0;
  virtual void paint(QPainter& painter, const Exposure& exposure) const = 0;
  // What a click there selects.
  virtual std::vector<InstrId> instructionsAt(const QPointF& /*point*/, double /*width*/) const {
    return {};
  }
  // The height at which an instruction is shown, if it is.
  virtual std::optional<double> locate(InstrId /*id*/) const { return std::nullopt; }
  virtual QString tipAt(const QPointF& /*point*/, double /*width*/) const { return {}; }
};

using SheetPtr = std::shared_ptr<const Sheet>;

// The top of a sheet: its finding, and under it what the numbers are.
inline constexpr double kHeadingHeight = 62;
void drawHeading(QPainter& painter, double width, const QString& title, const QString& subtitle);

// The rows, all of one height and starting at `top`, that `visible` touches: [first, last).
std::pair<int64_t, int64_t> visibleRows(const QRectF& visible, double top, double rowHeight,
                                        int64_t count);
std::optional<int64_t> rowAt(double y, double top, double rowHeight, int64_t count);

}  // namespace hloscope::views
