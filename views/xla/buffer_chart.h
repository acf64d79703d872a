#pragma once

#include <QPolygonF>

#include "views/common/sheet.h"
#include "views/xla/xla_report.h"

namespace hloscope::views {

// Memory along XLA's schedule, with both of XLA's figures and what each means.
class BufferChart : public Sheet {
 public:
  // The report has a sequence. `time` is the position that is marked.
  BufferChart(XlaReportPtr report, int64_t time);

  double height() const override { return 272; }
  void paint(QPainter& painter, const Exposure& exposure) const override;
  QString tipAt(const QPointF& point, double width) const override;

  // Near XLA's peak it is the peak, which in a long schedule is narrower than a pixel.
  std::optional<int64_t> timeAt(const QPointF& point, double width) const;
  QPointF topAt(int64_t time, double width) const;
  QString title() const;

 private:
  QRectF plot(double width) const;
  double yOf(const QRectF& area, int64_t bytes) const;
  QPolygonF curveOf(const QRectF& area, std::span<const int64_t> bytes) const;
  void paintKey(QPainter& painter, double width) const;
  void paintScale(QPainter& painter, const QRectF& area) const;

  XlaReportPtr report_;
  int64_t time_;
  double times_, tickBytes_, topBytes_;
};

}  // namespace hloscope::views
