#pragma once

#include "views/common/sheet.h"
#include "views/kernels/kernel_report.h"

namespace hloscope::views {

struct StepTime {
  size_t index = 0;
  QString pass;
  TimingsPtr timings;  // with a total; null if the run failed
  QString failure;

  bool operator==(const StepTime&) const = default;
};

// The time of a whole run after each step that has been timed, and so the price of each pass.
class StepTimesSheet : public Sheet {
 public:
  StepTimesSheet(std::vector<StepTime> steps, size_t current);

  const std::vector<StepTime>& steps() const { return steps_; }
  QString changeIn(size_t row) const;  // against the nearest row above that has a time
  const StepTime* stepAt(const QPointF& point) const;

  double height() const override;
  void paint(QPainter& painter, const Exposure& exposure) const override;
  QString tipAt(const QPointF& point, double width) const override;

 private:
  const Timings* above(size_t row) const;
  void paintRow(QPainter& painter, const QRectF& line, size_t row) const;

  std::vector<StepTime> steps_;
  size_t current_;
  double slowestUs_ = 0;
  QStringList sources_;  // the devices, each with whose code ran
};

}  // namespace hloscope::views
