#pragma once

#include "core/analysis/source_lines.h"
#include "views/common/pane.h"
#include "views/schedule/memory_chart.h"

namespace hloscope::views {

// Buffers of the entry, each with its size, its source and a bar for its life in each order.
class LifetimeSheet : public Sheet {
 public:
  // One buffer: on each side its position in the profile, or -1.
  struct Row {
    std::array<int64_t, 2> buffers{-1, -1};
  };

  // All of them as they are born; or those alive at a moment, the largest first.
  LifetimeSheet(ComparisonPtr comparison, DiffStyle style,
                std::optional<Moment> moment = std::nullopt);

  int64_t rowCount() const { return std::ssize(rows_); }
  const Buffer& bufferIn(int64_t row) const;
  QString sourceOf(int64_t row) const;
  QString title() const;

  double height() const override;
  void paint(QPainter& painter, const Exposure& exposure) const override;
  std::vector<InstrId> instructionsAt(const QPointF& point, double width) const override;
  std::optional<double> locate(InstrId id) const override;
  QString tipAt(const QPointF& point, double width) const override;

 private:
  void listAll();
  void listAlive();
  Side sideOf(int64_t row) const;  // that describes it
  QString nameOf(int64_t row) const;
  QRectF laneOf(Side side, const QRectF& line) const;
  void paintRow(QPainter& painter, const QRectF& line, int64_t row) const;
  void paintLife(QPainter& painter, const QRectF& line, Side side, const Buffer& buffer) const;

  ComparisonPtr comparison_;
  std::vector<Side> sides_;
  bool oneLane_;
  std::optional<Moment> moment_;
  std::array<SourceLines, 2> sources_;
  std::vector<Row> rows_;
  double positions_ = 1;
};

}  // namespace hloscope::views
